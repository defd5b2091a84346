"""Tools whose calls park their run. It then holds no worker and no place among the runs that are going."""

from abc import abstractmethod
from dataclasses import dataclass

from agents.journal import Journal
from agents.models import Run
from agents.tools.base import Output, Surroundings, Tool


@dataclass(frozen=True)
class Park:
    """Until the run's job is hastened, or for at most this long."""

    cause: Run.Wait
    seconds: float


class WaitingTool(Tool):
    """All that it waits on is in the database, so any worker may look in. `run` gives the result once it is there."""

    def prepare(self, around: Surroundings) -> Output:
        """Whatever `begin` needs that is slow, or that may refuse the call."""
        return Output("")

    @abstractmethod
    def begin(self, journal: Journal, prepared: Output) -> None:
        """In the transaction that records the call."""

    @classmethod
    @abstractmethod
    def look_in(cls, journal: Journal) -> Park | None:
        """Under the session's lock, each time that the run is woken. None once the wait is over."""
