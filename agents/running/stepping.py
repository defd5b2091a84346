"""The loop's model: it keeps the history within the window of whichever model is next, and logs the reply."""

import json
from collections.abc import Callable, Sequence
from typing import cast

from agents.billing.models import ModelCall
from agents.endpoints.connecting import provider_for
from agents.endpoints.models import Endpoint
from agents.engine.messages import Reply
from agents.engine.weights import weigh, weigh_image, weigh_text
from agents.events import LONGEST_TEXT, Fill, Said, TurnEnd, clip
from agents.goals.setting import put_to_test
from agents.history import Count, Private
from agents.journal import Journal
from agents.providers.base import Effort, ModelError, Provider, ToolSpec
from agents.running.allowance import Allowance
from agents.running.calling import Answered, Caller, Request
from agents.running.compacting import Compactor, Plan
from agents.running.gauge import Gauge, is_cut_short, scale_among
from agents.running.log import RunLog
from agents.running.routing import Router
from agents.running.window import Window

LEAST_ROOM = 4000  # tokens. An overflow with less than this in the conversation says nothing of the window.
_TYPICAL_ROOM = 100_000


class _Overfull(Exception):
    def __init__(self, plan: Plan, endpoint: Endpoint) -> None:
        self.plan, self.endpoint = plan, endpoint


class Stepper:
    def __init__(self, log: RunLog, allowance: Allowance, offered: Callable[[], Sequence[ToolSpec]]) -> None:
        self._log, self._offered = log, offered
        self._caller = Caller(log, allowance)
        self._router = Router(log, allowance, self._caller)
        self._compactor = Compactor(log, self._router, self._window_of)
        self._take_tools()
        self._tools_size = 0
        self._earlier_counts = list(log.history.counts.values())
        self._found_windows: dict[str, int] = {}
        self._asked: Request | None = None
        self._compacted_for: set[str] = set()  # in this step

    def _take_tools(self) -> None:
        self._tools = self._offered()
        self._tools_weight = weigh_text(json.dumps([vars(tool) for tool in self._tools]))
        self._provider: tuple[Endpoint, int, Provider] | None = None  # with the compactions before it was made

    def window(self) -> int | None:
        return self._router.first().context_window

    def reply(self) -> Reply | None:
        self._log.iteration += 1
        if self._offered() != self._tools:
            self._take_tools()
        overflowed, self._compacted_for = False, set()
        if not self.compact_if_wanted():
            return None
        while True:
            try:
                answered = self._router.ask(self._put_to)
                return self._keep(answered) if answered else None
            except _Overfull as overfull:
                plan = overfull.plan
                self._compacted_for.add(overfull.endpoint.id)
            except ModelError as error:
                if error.code != "context_overflow" or overflowed or not (found := self._plan_after_overflow()):
                    raise
                plan, overflowed = found, True
            if not self._compactor.carry_out(plan):
                return None

    def compact_if_wanted(self) -> bool:
        """False if a person interrupted."""
        if (focus := self._log.recall().compaction_wanted) is None:
            return True
        gauge = self._gauge(endpoint := self._router.first())
        window = self._window_of(endpoint)
        room = self._room_in(window, gauge) if window else _TYPICAL_ROOM
        if plan := self._compactor.plan("requested", gauge, max(room, LEAST_ROOM), focus):
            return self._compactor.carry_out(plan)
        self._caller.caution("nothing_to_compact", "The conversation is as short as compacting can make it.")
        with self._log.writing() as journal:
            journal.session.compaction_wanted = None
        return True

    def _put_to(self, endpoint: Endpoint) -> Request:
        gauge, history = self._gauge(endpoint), self._log.history
        if (window := self._window_of(endpoint)) and gauge.likely > window.limit:
            if (room := self._room_in(window, gauge)) <= 0:
                raise ModelError(
                    "window_too_small",
                    f"The instructions and tools take about {self._fixed_weight():,} tokens, which leaves no room in "
                    f"the window of {endpoint.name} ({window.tokens:,}). Choose a larger model, or correct its window.",
                )
            if endpoint.id not in self._compacted_for and (plan := self._compactor.plan("full", gauge, room)):
                raise _Overfull(plan, endpoint)
        effort = cast(Effort | None, self._log.recall().effort or endpoint.reasoning_effort or None)
        provider = self._provider_for(endpoint)
        self._asked = Request(ModelCall.Purpose.STEP, endpoint, provider, history.messages, gauge, effort)
        return self._asked

    def _plan_after_overflow(self) -> Plan | None:
        assert self._asked
        gauge = self._asked.gauge
        self._compacted_for.add(self._asked.endpoint.id)
        said = gauge.weight - self._fixed_weight()
        if said > 2 * LEAST_ROOM:
            self._found_windows[self._asked.endpoint.id] = gauge.likely
        window = self._window_of(self._asked.endpoint)
        room = min(said, self._room_in(window, gauge)) if window else said
        return self._compactor.plan("overflow", gauge, max(room, LEAST_ROOM))

    def _window_of(self, endpoint: Endpoint) -> Window | None:
        return Window.of(endpoint, self._found_windows.get(endpoint.id))

    def _fixed_weight(self) -> int:
        return self._tools_weight + sum(map(weigh, self._log.history.messages[:1]))

    def _room_in(self, window: Window, gauge: Gauge) -> int:
        """For the conversation, by our own weights."""
        return int(window.limit / gauge.scale) - self._fixed_weight()

    def _provider_for(self, endpoint: Endpoint) -> Provider:
        """One is kept, since it holds the whole request."""
        held, compactions = self._provider, self._log.history.compactions
        if not held or held[1] != compactions or held[0] is not endpoint:
            held = self._provider = endpoint, compactions, provider_for(endpoint, self._tools)
            self._tools_size = held[2].size([])
        return held[2]

    def _gauge(self, endpoint: Endpoint) -> Gauge:
        history, provider = self._log.history, self._provider_for(endpoint)
        count, size = history.counts.get(_name_of(endpoint)), provider.size(history.messages)
        if count in self._earlier_counts:  # the tools may have changed since, so they count as new
            size += self._tools_size
        unseen = provider.unseen(history.messages)
        extends = bool(count and (count.compactions, count.unseen) == (history.compactions, len(unseen)))
        window = self._window_of(endpoint)
        weight, usual_scale = history.weight + self._tools_weight, scale_among(history.counts.values())
        weight -= sum(map(weigh_image, unseen))
        return Gauge(size, weight, count, extends, window.tokens if window else None, usual_scale)

    def _keep(self, answered: Answered) -> Reply:
        log, request = self._log, answered.request
        reply = put_to_test(answered.reply, log.session.last_run.goal if log.session.last_run else None)
        endpoint, answer, gauge = request.endpoint, reply.answer, request.gauge
        count = None
        if not reply.estimated and not endpoint.scripted:
            size, unseen = request.provider.size(request.messages), len(request.provider.unseen(request.messages))
            count = Count(_name_of(endpoint), reply.usage, size, gauge.weight, log.history.compactions, unseen)
            gauge = Gauge(size, gauge.weight + weigh(answer), count, True, gauge.window)
            if is_cut_short(count):
                self._caller.caution(
                    "prompt_cut_short",
                    f"{endpoint.name} counted {reply.usage.asked:,} tokens of about {count.weight:,} that were sent, "
                    "so it may have dropped the rest. Raise the server's window, and enter it for this model.",
                )
        log.window = gauge.window
        fill = Fill(tokens=gauge.likely, window=gauge.window)
        said = Said(
            text=clip(answer.text, LONGEST_TEXT),
            reasoning=clip(answer.reasoning, LONGEST_TEXT),
            model_name=endpoint.name,
            scripted=endpoint.scripted,
            milliseconds=answered.milliseconds,
            context=fill,
        )
        told = Private(answer, count=count)

        def write(journal: Journal) -> None:
            journal.add(said, told)
            journal.session.context_tokens, journal.session.context_window = fill.tokens, fill.window

        log.hold(write, told)
        log.turn = TurnEnd(usage=reply.usage, cost=answered.cost)
        return reply


def _name_of(endpoint: Endpoint) -> str:
    return f"{endpoint.id}/{endpoint.model}"
