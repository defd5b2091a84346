"""Compacts a run's history. The log keeps all of it: only what the model is sent gets shorter."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from django.db.models import Count

from agents.billing.models import ModelCall
from agents.endpoints.connecting import provider_for
from agents.endpoints.models import Endpoint
from agents.engine import compaction
from agents.engine.messages import Answer, Attached, Message, Text
from agents.engine.weights import shorten, weigh, weigh_text
from agents.events import LONGEST_TEXT, Compacted, Compacting, CompactionCause, Fill, clip
from agents.history import Private, Recap
from agents.providers.base import ModelError
from agents.running.calling import Request
from agents.running.gauge import Gauge
from agents.running.log import RunLog
from agents.running.routing import Router
from agents.running.window import Window
from changes.models import StoredHunk
from tenants.paths import spell

# Shares of the room that the window leaves for the conversation.
_LEDGER, _SUMMARY, _TAIL, _LAST_TURN, _LEAST_GAIN, _IMAGES = 0.4, 0.12, 0.2, 0.55, 0.15, 0.1
LONGEST_SUMMARY, LONGEST_TAIL, LONGEST_TRANSCRIPT = 3000, 20_000, 100_000  # tokens
MOST_READ_FILES = 30


@dataclass(frozen=True)
class Plan:
    cause: CompactionCause
    gauge: Gauge
    cut: compaction.Cut
    dropped: Sequence[Message]
    ledger: str
    paths: tuple[str, ...]  # that the ledger names
    longest_summary: int
    focus: str
    images: tuple[Attached, ...]


class Compactor:
    def __init__(self, log: RunLog, router: Router, window_of: Callable[[Endpoint], Window | None]) -> None:
        self._log, self._router, self._window_of = log, router, window_of

    def plan(self, cause: CompactionCause, gauge: Gauge, room: int, focus: str = "") -> Plan | None:
        """None if it would gain nothing. The gain is known before any call, so compactions cannot chase each other."""
        history = self._log.history
        messages, longest_summary = history.messages[1:], min(int(_SUMMARY * room), LONGEST_SUMMARY)
        for_ledger = min(sum(weigh(Text("user", message.text)) for _, message in history.said), _LEDGER * room)
        for_last = min(_LAST_TURN * room, 0.9 * room - for_ledger - longest_summary)
        if cause == "overflow":
            for_last = min(for_last, sum(map(weigh, messages)) / 2)
        tail = min(int(_TAIL * room), LONGEST_TAIL) if cause == "full" else 0
        cut = compaction.cut(messages, tail, int(for_last))
        dropped = [each for each in messages[: len(messages) - cut.keep] if each is not history.recap]
        kept = {id(message) for message in messages[len(messages) - cut.keep :]}
        said = [(kind, message.text) for kind, message in history.said if id(message) not in kept]
        changed, read = self._changed_files(), history.last_read(MOST_READ_FILES)
        ledger = compaction.write_ledger(
            said, [*changed.values()], read, int(_LEDGER * room), [*history.attached.values()]
        )
        # An overflow may be of the request's bytes, which are mostly images.
        images = compaction.last_images(
            messages[: len(messages) - cut.keep], int(_IMAGES * room) if cause != "overflow" else -1
        )
        recap = Text("user", ledger, images)
        gain = sum(map(weigh, messages)) - sum(map(weigh, cut.kept(messages))) - weigh(recap) - longest_summary
        forced = cause != "full" and (cut.emptied or any(isinstance(each, Answer) for each in dropped))
        if not forced and gain < _LEAST_GAIN * room:
            return None
        return Plan(cause, gauge, cut, dropped, ledger, tuple(changed), longest_summary, focus, images)

    def carry_out(self, plan: Plan) -> bool:
        """False if a person interrupted, which leaves the history as it was."""
        log, history = self._log, self._log.history
        with log.writing() as journal:
            journal.add(Compacting(cause=plan.cause))
        if (summary := self._summarise(plan)) is None:
            return False
        with log.writing() as journal:
            summary = journal.redactor.for_model(shorten(summary, plan.longest_summary))
            message = Text("user", compaction.write_recap(plan.ledger, summary), plan.images)
            lost = sum(map(weigh, history.messages[1:])) - sum(map(weigh, [message, *plan.cut.kept(history.messages)]))
            fill = Fill(tokens=round((plan.gauge.weight - lost) * plan.gauge.scale), window=plan.gauge.window)
            recap = clip(message.text, LONGEST_TEXT)
            journal.add(
                Compacted(cause=plan.cause, recap=recap, tokens_before=plan.gauge.likely, context=fill),
                Private(message, plan.paths, recap=Recap(plan.cut, summary)),
            )
            facts = {"cause": plan.cause, "tokens_before": plan.gauge.likely, "tokens_after": fill.tokens}
            journal.record("agent.compact", {**facts, "summary": summary}, actor=log.member)
            session = journal.session
            session.context_tokens, session.context_window = fill.tokens, fill.window
            if session.compaction_wanted == plan.focus:
                session.compaction_wanted = None
        return True

    def _summarise(self, plan: Plan) -> str | None:
        notes = self._log.history.notes

        def put_to(endpoint: Endpoint) -> Request:
            window = self._window_of(endpoint)
            most = min(int(0.8 * window.limit / plan.gauge.scale) if window else LONGEST_TRANSCRIPT, LONGEST_TRANSCRIPT)
            if plan.cause == "overflow":
                most = min(most, max(plan.gauge.weight // 2, 2000))
            messages = compaction.ask_for_summary(notes, plan.dropped, plan.focus, most, plan.longest_summary)
            provider = provider_for(endpoint, [])
            gauge = Gauge(provider.size(messages), sum(map(weigh, messages)), window=window.tokens if window else None)
            return Request(ModelCall.Purpose.SUMMARY, endpoint, provider, messages, gauge)

        summary, whole = "", False
        if not self._router.first().scripted:  # the tour has no reply for this
            try:
                if (answered := self._router.ask(put_to)) is None:
                    return None
                summary, whole = answered.reply.answer.text.strip(), not answered.reply.cut_off
            except ModelError as error:
                if error.code != "context_overflow":
                    raise
        if summary and whole:
            return summary
        begun = shorten(summary, plan.longest_summary // 2)
        rest = compaction.last_steps(notes, plan.dropped, plan.longest_summary - weigh_text(begun))
        return f"{begun}\n\n{rest}".strip()

    def _changed_files(self) -> dict[str, str]:
        """A line on each, by path. Accepting is no news to the agent, so only the change itself knows of that."""
        sight, decisions = self._log.recall(), defaultdict[str, Counter[str]](Counter)
        hunks = StoredHunk.objects.filter(file__change=sight.change.id).order_by()
        for path, decision, number in hunks.values_list("file__staged_path", "decision").annotate(Count("id")):
            if sight.rights.policy.can_read(path):
                decisions[spell(path)][decision] += number
        return {
            path: f"{path} (hunks: {', '.join(f'{number} {name}' for name, number in sorted(counts.items()))})"
            for path, counts in sorted(decisions.items())
        }
