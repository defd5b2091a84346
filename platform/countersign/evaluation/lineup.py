"""Puts the agents that use a model behind one meter. It needs Django's settings."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

from countersign.evaluation import installation
from countersign.evaluation.attempting import Contestant, Metered
from countersign.evaluation.meter import Meter
from countersign.evaluation.model import Model
from countersign.evaluation.ours import Ours
from countersign.evaluation.pi import Pi
from countersign.evaluation.purse import Purse
from countersign.evaluation.results import Entrant
from countersign.evaluation.workshop import Workshop
from tenants.problems import Invalid

_SHAPE_A_SCORE = ("model", "api", "context_window", "max_output_tokens", "reasoning_effort", "prices", "quirks")


@dataclass(frozen=True)
class Terms:
    model: Mapping[str, Any]
    steps: int
    seconds: float
    shell: bool
    pi: Path | None


@contextmanager
def lined_up(agents: Sequence[str], terms: Terms, purse: Purse, workshop: Workshop) -> Iterator[list[Contestant]]:
    model = Model.of(terms.model)
    if purse.budget is not None and not model.fields["prices"]:
        advice = "Give --prices, which is 0,0 for a free one."
        raise Invalid("model_unpriced", f"A budget needs the prices of {model.fields['name']}. {advice}")
    shared = {name: value for name in _SHAPE_A_SCORE if (value := model.fields.get(name))}
    shared |= {"steps": terms.steps, "seconds": terms.seconds}
    with ExitStack() as stack, closing(Meter(model, purse)) as meter:

        def contestant(agent: str) -> Contestant:
            work: Ours | Pi
            if agent == "pi":
                assert terms.pi
                work = Pi(meter, terms.pi.resolve())
                own: dict[str, object] = {"version": work.version(workshop)}
            else:
                stack.enter_context(installation.worker())
                work, own = Ours(meter, terms.shell), {"version": version("countersign-platform"), "shell": terms.shell}
            entrant = Entrant(agent=agent, model=model.fields["name"], terms=shared | own)
            return Metered(entrant, work, meter, terms.steps, terms.seconds)

        yield [*map(contestant, agents)]
