"""The results as Markdown, with the embedded size judged against its targets."""

import statistics
from typing import NamedTuple

JUDGED = "Embedded"


class Row(NamedTuple):
    label: str
    unit: str
    peer: str | None = None  # whose figure the target and the goal are multiples of
    target: float = 1
    goal: float = 0.5
    beside: tuple = ()  # figures that explain it, and have no target


ROWS = {
    "early": Row("Reply to next request, turns 1-50", "ms", "Pi"),
    "late": Row("The same, turns 191-210", "ms", "Pi"),
    "crowd": Row(
        "Turns a second, 20 sessions",
        "",
        "Pi",
        goal=3,
        beside=(
            ("processor", "Processor time for a turn, 20 sessions", "ms"),
            ("own", "The same, of the model server and the watchers", "ms"),
        ),
    ),
    "prompt": Row("Prompt to first request", "ms", "Pi", beside=(("prompt again", "A session's second prompt", "ms"),)),
    "stop": Row("Stop to aborted model call", "ms", "Pi", beside=(("stop again", "A session's second stop", "ms"),)),
    "memory": Row(
        "Memory for each extra session", "MB", "OpenHands", beside=(("whole", "Memory with 20 sessions", "MB"),)
    ),
    "start": Row("Start to ready", "s", None, 3, 1.5, beside=(("cold", "The first prompt after a start", "ms"),)),
}


def _number(value):
    return f"{value:.{0 if abs(value) >= 100 else 1 if abs(value) >= 3 else 2}f}"


def _values(rounds, name):
    return [figures[name] for figures in rounds if name in figures]


def _cells(results, name, unit):
    for rounds in results.values():
        values = _values(rounds, name)
        spread = f" ({_number(min(values))}-{_number(max(values))})" if len(values) > 1 else ""
        yield f"{_number(statistics.median(values))} {unit}".strip() + spread


def _verdicts(results, name, row):
    medians = {label: statistics.median(_values(rounds, name)) for label, rounds in results.items()}
    base = medians.get(row.peer, 0) if row.peer else 1
    if JUDGED not in medians or base <= 0:
        return "", "", ""
    ratio, more_is_better = medians[JUDGED] / base, row.goal > row.target
    unit = "x" if row.peer else f" {row.unit}"

    def verdict(bound):
        return f"{bound:g}{unit}: {'met' if (ratio >= bound if more_is_better else ratio <= bound) else 'missed'}"

    return f"{ratio:.2f}x {row.peer}'s" if row.peer else "", verdict(row.target), verdict(row.goal)


def _markdown(lines):
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    lines = [lines[0], ["-" * width for width in widths], *lines[1:]]
    return "\n".join(f"| {' | '.join(map(str.ljust, line, widths))} |" for line in lines)


def tables(results, names):
    """`results` has each contender's figures, round by round."""
    judged, beside = [["", *results, f"{JUDGED} is", "Target", "Goal"]], [["With no target", *results]]
    for name, row in ROWS.items():
        if name in names:
            judged.append([row.label, *_cells(results, name, row.unit), *_verdicts(results, name, row)])
            beside += [[label, *_cells(results, figure, unit)] for figure, label, unit in row.beside]
    return "\n\n".join(_markdown(lines) for lines in (judged, beside) if len(lines) > 1)
