"""A line for each attempt as it ends, with what has been spent and how long the rest may take."""

import time
from typing import TYPE_CHECKING

from countersign.cli.remote.escaping import one_line
from countersign.cli.remote.printing import Style, counted, note

if TYPE_CHECKING:
    from countersign.evaluation.purse import Purse
    from countersign.evaluation.results import Attempt, Check, Entrant

_STYLES: dict[str, Style] = {"passed": "green", "failed": "", "ungraded": "dim"}


class Progress:
    def __init__(self, total: int, remaining: int, purse: "Purse") -> None:
        self.errors, self._total, self._remaining, self._purse = 0, total, remaining, purse
        self._started, self._done = time.monotonic(), 0
        earlier = f" {total - remaining:,} were made before." * (remaining < total)
        note(f"{counted(remaining, 'attempt')} to make.{earlier}")

    def tell(self, entrant: "Entrant", check: "Check", attempt: "Attempt | None") -> None:
        from countersign.evaluation.scores import dollars, standing

        word = standing(check, attempt)
        self.errors += word in ("error", "unfinished")
        self._done += 1
        left = self._remaining - self._done
        facts = [f"{attempt.seconds:,.0f} s", counted(attempt.steps, "step")] if attempt and entrant.model else []
        facts += [attempt.ending] if attempt and attempt.ending not in ("", "finished") else []
        facts += [f"try {attempt.tries}"] if attempt and attempt.tries > 1 else []
        facts += [f"{dollars(self._purse.spent)} spent"] if self._purse.spent else []
        minutes = round((time.monotonic() - self._started) / self._done * left / 60)
        facts += [f"about {minutes:,} min left"] if minutes else []
        place = f"[{self._total - left:>{len(str(self._total))}}/{self._total}]"
        line = f"{place} {word:<8} {entrant.agent:<11} {check.instance_id}  {', '.join(facts)}".rstrip()
        cause = "" if word in _STYLES else f"\n  {one_line((attempt or check).detail, 400)}"
        note(line + cause, _STYLES.get(word, "yellow"))
