"""A worker's hold on one run: it writes under its lease, and hears when a person interrupts."""

import json
import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import Literal

from django.db import IntegrityError

from agents import inbox
from agents.engine.messages import Ending, Reply, Text, unanswered
from agents.events import Caution, Note, clip
from agents.history import History, Private
from agents.journal import Journal, writing
from agents.models import Event, InboxItem, Run, Session
from agents.running.billing import bill_lost_call
from agents.running.looking import Lookout, Sight
from agents.running.resuming import has_call_in_flight, last_step, open_turn
from agents.running.turns import in_turn
from agents.runs import end_run
from changes.git.mirror import Mirror
from changes.models import Change
from changes.staging import lock_open_change
from tenants.outages import database_up, release_connection
from tenants.paths import PathPolicy
from tenants.problems import NotFound
from tenants.queue.leases import Lease, LeaseLost, Postponed
from tenants.queue.working import draining

Write = Callable[[Journal], None]
Kind, When = InboxItem.Kind, InboxItem.When
MOMENT_SECONDS = 0.1
LONGEST_RESULT = 15_000


class RunLog:
    def __init__(self, session: Session, lease: Lease) -> None:
        """`session` is as it stood when the run was taken up."""
        self.session, self.member, self.run_id = session, session.member, lease.job.subject_id
        self.mirror = Mirror(session.repository)
        self.history = History.load(session.id)
        self.last_seq = session.last_seq
        call, is_open = last_step(session)
        left = open_turn(call, self.history.messages) if call and is_open else None
        self.iteration = call.iteration if call else 0
        self.unfinished = left.reply if left else None
        self.answered = left.answered if left else deque()  # results that an earlier worker stored for that reply
        self.turn = left.ending if left else None  # set by a reply, and written after its tool results
        self.call_in_flight = bool(unanswered(self.history.messages)) and has_call_in_flight(session)
        self.window = session.context_window  # of the model that answered last
        self.awaited_reply: Future[Reply] | None = None  # a stop cancels it without waiting for the run's thread
        self._lease = lease
        self._held: list[tuple[int, Write]] = []
        self._owed = lease.owed
        self._lookout = Lookout(session.id)
        self._seen: Sight | None = None
        self._policy: PathPolicy | None = None
        self._woken, self._urgent, self._steered = True, False, False

    @property
    def longest_result(self) -> int:
        """The tokens that one tool result may add."""
        return min(self.window // 5, LONGEST_RESULT) if self.window else LONGEST_RESULT

    @contextmanager
    def writing(self, first: Write | None = None, last: Write | None = None) -> Iterator[Journal]:
        """`first` comes before the held writes, which take the audit chain's lock. `last` shares their turn at it."""
        database_up.wait()
        try:
            with in_turn(), writing(self.session.id) as journal:
                self._lease.check()
                if sight := self._recent():
                    journal.redactor = sight.redactor
                if first:
                    first(journal)
                with journal.recording_together():
                    for journal.iteration, write in self._held:
                        write(journal)
                    journal.told.clear()
                    journal.iteration = self.iteration
                    if last:
                        last(journal)
                for pay in self._owed:
                    pay()
                yield journal
        except NotFound:  # the repository was disconnected
            raise LeaseLost from None
        self.last_seq, self._held, self._seen = journal.session.last_seq, [], None
        self._owed.clear()
        for told in journal.told:
            self.history.add(told, self._policy)
        release_connection()

    @contextmanager
    def changing(self) -> Iterator[tuple[Journal, Change]]:
        """With the open change locked before the audit chain, as a check, a comment and a waiver lock them."""
        locked = list[Change]()
        with self.writing(lambda journal: locked.append(lock_open_change(journal.session.change_id))) as journal:
            yield journal, locked[0]

    def park(self, cause: Run.Wait, seconds: float) -> None:
        """Gives the run up with the write under way, until its job is hastened or the time is over."""
        status = Run.Status.RUNNING if cause == Run.Wait.SUBAGENTS else Run.Status.WAITING  # which is for a person
        Run.objects.filter(pk=self.run_id).update(status=status, parked_on=cause)
        self._lease.give_back(seconds)

    def hold(self, write: Write, told: Private | None = None) -> None:
        """The write joins the next transaction, so that a whole step can cost one commit to disk.

        Nobody may see what it stores before then, the model included, and nothing slow may come between. `told` is
        what it adds to the history.
        """
        self._held.append((self.iteration, write))
        if told:
            self.history.add(told, self._policy)

    def owe(self, pay: Callable[[], object]) -> None:
        """A payment joins the next transaction too, under the audit chain's lock."""
        self._owed.append(pay)

    def pay_up(self) -> None:
        """By itself, where the step's transaction has failed or will not come."""
        while self._owed:
            database_up.wait()
            self._owed[-1]()
            self._owed.pop()

    def caution(self, code: str, detail: str) -> None:
        """Tells the member, once in a run."""
        if (code, detail := clip(detail, 2000)) not in self._cautioned:
            self._cautioned.add((code, detail))
            self.hold(lambda journal: journal.add(Caution(code=code, detail=detail)))

    @cached_property
    def _cautioned(self) -> set[tuple[str, str]]:
        """A run that parks is taken up many times."""
        given = Event.objects.filter(session=self.session.id, run_id=self.run_id, type=Caution.type)
        return {(each["code"], each["detail"]) for each in map(json.loads, given.values_list("data", flat=True))}

    def flush(self) -> None:
        if self._held or self._owed:
            with self.writing():
                pass

    def salvage(self) -> None:
        """After a fault: stores the held writes as far as one is refused, and forgets the rest."""
        held = self._held
        with suppress(IntegrityError):
            for each in held:
                self._held = [each]
                self.flush()
        self._held, self.history = [], History.load(self.session.id)

    def look(self) -> Sight:
        """How things stand now. Each step begins here, so a drain ends here."""
        self._seen = None
        return self.recall()

    def recall(self) -> Sight:
        """The same, but a look of a moment ago will do if nothing was written since."""
        if draining.is_set():
            self.flush()
            raise Postponed
        return self._sight()

    def _sight(self) -> Sight:
        if (sight := self._recent()) is None:
            database_up.wait()
            sight = self._seen = self._lookout.look()
            self._policy = sight.rights.policy
        return sight

    def _recent(self) -> Sight | None:
        return self._seen if self._seen and time.monotonic() - self._seen.taken_at < MOMENT_SECONDS else None

    def wake(self, stopped_run_id: str | None = None) -> None:
        """From any thread: the inbox may hold something urgent. A stop is never withdrawn, so it needs no look."""
        self._woken = True
        if stopped_run_id == self.run_id:
            self._urgent = True
            if reply := self.awaited_reply:
                reply.cancel()
        self.stir()

    def stir(self) -> None:
        """From any thread: what `wait` waits for may have happened."""
        self._lease.stirred.set()

    def interrupted(self) -> bool:
        if self._lease.lost:
            raise LeaseLost
        if self._woken and not self._urgent and database_up.is_set():
            self._woken = False
            self._urgent = any(item.when == When.NOW for item in inbox.waiting(self.session.id))
            release_connection()
        return self._urgent

    def wait(self, done: Callable[[], bool], seconds: float | None = None) -> bool:
        """False if a person interrupted first. `done` is asked when the log is stirred, and after `seconds`."""
        deadline = None if seconds is None else time.monotonic() + seconds
        while not done():
            if self.interrupted():
                return False
            if not self._lease.stirred.wait(deadline and deadline - time.monotonic()):
                break
            self._lease.stirred.clear()
        return True

    def take_inbox(self) -> Literal["stop", "steered", "nothing"]:
        due = self._due() if self._urgent or self._sight().inbox_filled else []
        self._urgent = False
        if any(item.kind == Kind.STOP for item in due):
            return "stop"
        if due:
            with self.writing() as journal:
                self._deliver(journal, self._due())  # read again under the lock: a steer can be edited until now
        steered, self._steered = self._steered, False
        return "steered" if steered else "nothing"

    def _due(self) -> list[InboxItem]:
        return [item for item in inbox.waiting(self.session.id) if item.when != When.AFTER_RUN]

    def _deliver(self, journal: Journal, items: list[InboxItem]) -> None:
        self._policy = None  # review notes are read under rights of their own
        self._steered |= any(item.kind == Kind.STEER for item in items)
        if self._steered and (run := self.session.last_run) and run.only_compacts:
            Run.objects.filter(pk=run.pk).update(only_compacts=False)
        journal.iteration += 1  # the step that they enter
        inbox.deliver(journal, [item for item in items if item.kind != Kind.STOP])

    def end_turn(self) -> None:
        if turn := self.turn:
            self.hold(lambda journal: journal.add(turn))
            self.turn = None
            if self.unfinished is None:  # a turn that only reports a crash does not show that the next will pass
                self._lease.note_progress()
            self.unfinished = None

    def nudge(self, text: str) -> None:
        with self.writing() as journal:
            journal.add(Note(kind="nudge", text=text), Private(Text("user", text)))

    def finish(self, ending: Ending, *, unless_steered: bool = False) -> bool:
        with self.writing() as journal:
            due = self._due() if unless_steered else []
            if any(item.kind == Kind.STEER for item in due):
                self._deliver(journal, due)  # at once: withdrawn later, it would leave the model nothing to answer
                return False
            bill_lost_call(journal)
            end_run(journal, ending)
            return True
