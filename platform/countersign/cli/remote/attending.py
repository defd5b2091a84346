"""Stays with one run until it ends: shows its events, passes on what is typed, and stops it when interrupted."""

import os
import re
import signal
import sys
import threading
from collections.abc import Callable, Iterable
from contextlib import closing, suppress
from functools import partial
from typing import TYPE_CHECKING
from unicodedata import normalize

from countersign.cli.remote.narrating import Narrator
from countersign.cli.remote.printing import Line, is_terminal, note
from countersign.cli.remote.waiting import Waiter
from countersign.client import ApiError, Client, ClientError, Event, Run

if TYPE_CHECKING:
    from countersign.cli.remote.screen import Screen


def can_type() -> bool:
    """A job in the background would be suspended for touching its terminal."""
    return is_terminal(sys.stdin) and _is_live()


def _is_live() -> bool:
    if not is_terminal(sys.stderr):
        return False
    with suppress(AttributeError, OSError):  # it is not the process's own terminal, or this is Windows
        return os.tcgetpgrp(sys.stderr.fileno()) == os.getpgrp()
    return True


def _refuse_command() -> None:
    raise ClientError("The commands are /now TEXT, /approve and /deny REASON.")


class Attendant:
    def __init__(self, client: Client, waiter: Waiter, run: Run) -> None:
        self._client, self._waiter, self._run = client, waiter, run
        self.narrator = Narrator(typing=can_type())
        self._screen: Screen | None = None
        self._sending: threading.Thread | None = None
        self._trouble = ""

    def attend(self, *, after: int, stops: bool) -> Run:
        """Returns the run as it ended. Without `stops`, an interruption leaves it going."""
        self._client.report_retries(lambda cause, _: self._waiter.post(self._report_trouble, cause))
        if _is_live() and not self._run.ended_at:
            from countersign.cli.remote.screen import Screen

            typed = partial(self._waiter.post, self._take) if can_type() else None
            hint = f"{'Type to steer. ' * can_type()}Ctrl-C {'stops the run' if stops else 'leaves'}."
            self._screen = Screen(hint, typed, partial(self._waiter.signalled, signal.SIGINT))
        try:
            return self._waiter.wait_for(partial(self._follow, after), self._stop if stops else None)
        finally:
            if self._screen and (unsent := self._screen.close()):
                note(f"Not sent: {unsent}", "yellow")

    def _follow(self, after: int) -> Run:
        for event in self._client.follow_run(self._run, after=after):
            self._pass_on(event)
            if event.type == "subagent" and event.data["status"] == "running":
                self._waiter.spawn(partial(self._follow_approvals, event.data["subagent_session_id"]))
        if self._sending:
            self._sending.join()
        return self._client.run(self._run.id)

    def _follow_approvals(self, session_id: str) -> None:
        """A subagent's are in its own session, and the run would seem to hang."""
        with suppress(ClientError), closing(self._client.follow(session_id)) as events:
            for event in events:
                if event.type == "session_end":
                    return
                if event.type.startswith("approval_"):
                    self._pass_on(event)

    def _pass_on(self, event: Event) -> None:
        if event.type == "approval_requested":
            with suppress(ApiError):  # the event's arguments are clipped, and those are all that a guest gets
                event.data |= self._client.approval(event.data["approval_id"]).raw
        self._waiter.post(self._hear, event)

    def _hear(self, event: Event) -> None:
        self._trouble = ""
        self._show(self.narrator.tell(event))

    def _report_trouble(self, cause: str) -> None:
        if cause != self._trouble:
            self._trouble = cause
            self._show([Line(f"{cause} Trying again.", "yellow")])

    def _show(self, lines: Iterable[Line]) -> None:
        if self._screen:
            told = list(lines)
            activity = "Stopping" if self._waiter.interruption else self.narrator.activity
            self._screen.show(told, activity, self.narrator.draft or self.narrator.untold)
        else:
            for line in lines:
                note(*line)

    def _stop(self) -> None:
        self._show([Line(f"{self._waiter.interruption} Stopping the run. Its staged work is kept.", "yellow")])
        self._waiter.spawn(partial(self._client.stop, self._run.session_id))

    def _take(self, text: str) -> None:
        request, earlier = self._request_for(text), self._sending

        def send() -> None:
            if earlier:
                earlier.join()
            try:
                request()
            except ClientError as error:
                self._waiter.post(self._show, [Line(f"{error.detail}\nNot sent: {text}", "yellow")])

        self._sending = self._waiter.spawn(send)

    def _request_for(self, text: str) -> Callable[[], object]:
        client, session_id, question = self._client, self._run.session_id, self.narrator.question
        word, _, rest = text.partition(" ")
        if word in ("/approve", "/deny"):
            return partial(self._decide, word == "/approve", rest.strip(), list(self.narrator.approvals))
        if word == "/now" and rest.strip():
            return partial(client.steer, session_id, rest.strip(), when="now", run_id=self._run.id)
        if re.fullmatch("/[a-z]+", word):
            return _refuse_command
        if question:
            choices = {str(number): choice for number, choice in enumerate(question["choices"], 1)}
            answer = choices.get(normalize("NFKC", text), text)
            return partial(client.answer, session_id, question["question_id"], answer)
        return partial(client.steer, session_id, text, run_id=self._run.id)

    def _decide(self, approved: bool, words: str, waiting: list[str]) -> None:
        id, _, comment = words.partition(" ")
        if id not in waiting:
            if len(waiting) != 1:
                raise ClientError(f"Say which: {', '.join(waiting)}." if waiting else "No call waits for approval.")
            id, comment = waiting[0], words
        (self._client.approve if approved else self._client.deny)(id, comment=comment)
