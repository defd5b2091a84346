"""Gets a request answered by some model of the session's route: another key, another try, then another model."""

import random
import time
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache, partial
from itertools import count
from typing import Literal

from django.forms import model_to_dict

from agents.endpoints.connecting import keys_of
from agents.endpoints.models import Endpoint
from agents.events import ModelSwitch, Retry
from agents.journal import Journal
from agents.providers.base import ModelError
from agents.routing import health
from agents.routing.lineup import Choice, line_up
from agents.running.allowance import Allowance
from agents.running.calling import Answered, Caller, Request, Withdrawn
from agents.running.log import RunLog
from agents.running.looking import Sight
from tenants.queue.working import draining

ATTEMPTS = 5
ATTEMPTS_BEFORE_MOVING_ON = 3
FIRST_WAIT = 0.5
LONGEST_WAIT = 60
_OF_THE_KEY = ("model_auth_failed", "model_billing", "model_rate_limited")


@lru_cache(maxsize=4096)
def _turns_of(endpoint_id: str) -> Iterator[int]:
    """Shared by a process's runs, so that short ones do not all begin with the first key."""
    return count()


@dataclass
class _Tries:
    """What has failed of one request."""

    attempts: Counter[str] = field(default_factory=Counter)
    keys: set[tuple[str, str]] = field(default_factory=set)
    given_up: set[str] = field(default_factory=set)


class Router:
    def __init__(self, log: RunLog, allowance: Allowance, caller: Caller) -> None:
        self._log, self._allowance, self._caller = log, allowance, caller
        self._read_under: object = None
        self._choice: Choice | None = None
        self._line: list[Endpoint] = []
        self._keys: dict[str, list[str]] = {}
        self._refused_keys: set[tuple[str, str]] = set()
        self._avoided: dict[str, float] = {}  # by this run alone, until then
        self._resting: set[str] = set()
        self._current: Endpoint | None = None

    def first(self) -> Endpoint:
        return self._waiting(_Tries())[0]

    def ask(self, put_to: Callable[[Endpoint], Request]) -> Answered | None:
        """None if a person interrupted. An overflow is left to the caller, who can make the request smaller."""
        tries, error = _Tries(), None
        while line := self._waiting(tries):  # read again each time: an admin may have barred a model meanwhile
            endpoint = line[0]
            self._turn_to(endpoint, error)
            key = self._key_for(endpoint, tries)
            number = tries.attempts.total() + len(tries.keys) + 1
            try:
                answered = self._caller.attempt(put_to(endpoint), key, number, partial(self._stands, endpoint, tries))
            except Withdrawn:
                continue
            except ModelError as failure:
                if failure.code == "context_overflow":
                    raise
                error = failure
                if not self._recover(endpoint, key, error, tries, is_last=len(line) == 1):
                    return None
            else:
                if answered and endpoint.id in self._resting:
                    self._wake(endpoint)
                return answered
        assert error
        raise error

    def _stands(self, endpoint: Endpoint, tries: _Tries) -> bool:
        return self._read_under is self._log.recall().rights or any(each is endpoint for each in self._waiting(tries))

    def _wake(self, endpoint: Endpoint) -> None:
        self._resting.discard(endpoint.id)
        self._avoided.pop(endpoint.id, None)
        self._log.hold(lambda _: health.wake(endpoint.id))

    def _waiting(self, tries: _Tries) -> list[Endpoint]:
        """In the order to try them in. Those that rest come last."""
        is_new = self._keep_up(self._log.recall())
        line = [endpoint for endpoint in self._line if endpoint.id not in tries.given_up]
        if len(line) > 1 or is_new:  # one that is alone is called anyway, and only has to be woken
            avoided = (id for id, until in self._avoided.items() if until > time.monotonic())
            self._resting = {*health.rests(), *avoided}
            line.sort(key=lambda endpoint: endpoint.id in self._resting)
        return line

    def _keep_up(self, sight: Sight) -> bool:
        """Whether the models had to be read again."""
        if self._read_under is sight.rights and self._choice == sight.choice:
            return False
        same = self._choice == sight.choice
        line = line_up(sight.choice, sight.rights.repository.id, before=self._line if same else ())
        held = {endpoint.id: endpoint for endpoint in self._line}  # one that has not changed keeps its provider
        line = [old if (old := held.get(new.id)) and model_to_dict(old) == model_to_dict(new) else new for new in line]
        deleted = not same and self._current and not Endpoint.objects.filter(pk=self._current.id).exists()
        if not same and not deleted:  # the member's own change is in the log already
            self._current, self._avoided = line[0], {}
        self._read_under, self._choice, self._line, self._keys = sight.rights, sight.choice, line, {}
        return True

    def _turn_to(self, endpoint: Endpoint, error: ModelError | None) -> None:
        left, self._current = self._current, endpoint
        if left is None or left.id == endpoint.id:
            return
        places = {each.id: place for place, each in enumerate(self._line)}
        cause: Literal["failed", "resting", "recovered", "removed"] = (
            "removed" if left.id not in places else "failed" if error else "resting"
        )
        if cause == "resting" and places[endpoint.id] < places[left.id]:
            cause = "recovered"
        failure = {"code": error.code, "detail": error.detail} if error else None
        switch = ModelSwitch.model_validate(
            {"old_model_name": left.name, "model_name": endpoint.name, "cause": cause, "error": failure}
        )
        detail = {"left_model_id": left.id, "model_id": endpoint.id, "name": endpoint.name, "cause": cause}

        def write(journal: Journal) -> None:
            journal.add(switch)
            journal.record("model:switch", detail, actor=self._log.member)

        self._log.hold(write)

    def _untried_keys(self, endpoint: Endpoint, tries: _Tries) -> list[str]:
        if endpoint.id not in self._keys:
            self._keys[endpoint.id] = keys_of(endpoint)
        keys = self._keys[endpoint.id]
        good = [key for key in keys if (endpoint.id, key) not in self._refused_keys] or keys
        return [key for key in good if (endpoint.id, key) not in tries.keys]

    def _key_for(self, endpoint: Endpoint, tries: _Tries) -> str:
        keys = self._untried_keys(endpoint, tries) or self._untried_keys(endpoint, _Tries())
        return keys[next(_turns_of(endpoint.id)) % len(keys)]

    def _recover(self, endpoint: Endpoint, key: str, error: ModelError, tries: _Tries, *, is_last: bool) -> bool:
        """Prepares the next attempt, or gives the model up. False if a person interrupted the wait."""
        if error.code in _OF_THE_KEY and any(other != key for other in self._untried_keys(endpoint, tries)):
            tries.keys.add((endpoint.id, key))
            if not error.retry:
                self._refused_keys.add((endpoint.id, key))
            return self._retry(endpoint, error, tries, 0)
        tries.attempts[endpoint.id] += 1
        if (wait := _backoff(tries.attempts[endpoint.id], error, is_last=is_last)) is not None:
            return self._retry(endpoint, error, tries, wait)
        tries.given_up.add(endpoint.id)
        if is_last:
            return True
        seconds = health.rest_for(error)
        self._avoided[endpoint.id] = time.monotonic() + seconds
        if health.is_the_endpoints_own(error):
            self._log.hold(lambda _: health.rest(endpoint.id, error.code, seconds))
        return True

    def _retry(self, endpoint: Endpoint, error: ModelError, tries: _Tries, wait: float) -> bool:
        retry = Retry(
            attempt=tries.attempts.total() + len(tries.keys),
            model_name=endpoint.name,
            milliseconds=self._caller.took,
            wait_seconds=round(wait, 1),
            code=error.code,
            detail=error.detail,
        )
        with self._log.writing() as journal:
            journal.add(retry)
        return self._log.wait(draining.is_set, max(min(wait, self._allowance.seconds_left() or wait), 0.001))


def _backoff(attempt: int, error: ModelError, *, is_last: bool) -> float | None:
    """None if the model is not to be asked again."""
    if not error.retry or attempt >= (ATTEMPTS if is_last else ATTEMPTS_BEFORE_MOVING_ON):
        return None
    if not is_last and (error.code == "model_timeout" or (error.wait or 0) > LONGEST_WAIT):
        return None
    doubling = FIRST_WAIT * 2.0 ** (attempt - 1) * random.uniform(1, 1.25)
    return min(max(doubling, error.wait or 0), LONGEST_WAIT)
