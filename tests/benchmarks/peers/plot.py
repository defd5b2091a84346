"""The gap after each turn, as an SVG. It has no background, and its colours stand out from white and from black."""

import math
import statistics

WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM = 820, 400, 56, 630, 48, 352
INK = "#77808a"
COLOURS = {"Embedded": "#2b7de9", "Cluster": "#1a9a8f", "Pi": "#d9701a", "OpenHands": "#b060d0"}
NEIGHBOURS = 2
LINE_HEIGHT = 17


def curve(rounds):
    """For each turn, the median over all rounds of it and its neighbours."""
    return [
        statistics.median(gap for gaps in rounds for gap in gaps[max(turn - NEIGHBOURS, 0) : turn + NEIGHBOURS + 1])
        for turn in range(len(rounds[0]))
    ]


def _ticks(values):
    steps = [digit * 10**power for power in range(-2, 6) for digit in (1, 2, 5)]
    low, high = max(step for step in steps if step <= min(values)), min(step for step in steps if step > max(values))
    return [step for step in steps if low <= step <= high]


def _text(x, y, text, anchor="start", colour=INK, weight=400):
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}" fill="{colour}" font-weight="{weight}">{text}</text>'


def plot(gaps):
    """`gaps` has each contender's milliseconds, round by round and turn by turn."""
    curves = {label: curve(rounds) for label, rounds in gaps.items()}
    ticks, turns = _ticks([gap for each in curves.values() for gap in each]), max(map(len, curves.values()))

    def x(turn):
        return LEFT + (RIGHT - LEFT) * (turn - 1) / (turns - 1)

    def y(gap):
        return BOTTOM - (BOTTOM - TOP) * math.log(gap / ticks[0]) / math.log(ticks[-1] / ticks[0])

    title = "Milliseconds from a reply to the next request, on a log scale. Lower is better."
    parts = [f"<title>{title}</title>", _text(LEFT, 24, title, weight=600)]
    for tick in ticks:
        parts.append(f'<path d="M{LEFT} {y(tick):.1f}H{RIGHT}" stroke="{INK}" stroke-opacity="0.3"/>')
        parts.append(_text(LEFT - 10, y(tick) + 4, f"{tick:g}", "end"))
    parts += [_text(x(turn), BOTTOM + 20, turn, "middle") for turn in (1, *range(30, turns + 1, 30))]
    parts.append(_text((LEFT + RIGHT) / 2, BOTTOM + 40, "Turn", "middle"))
    above = 0
    for label, each in sorted(curves.items(), key=lambda item: -item[1][-1]):
        points = " ".join(f"{x(turn):.1f},{y(gap):.1f}" for turn, gap in enumerate(each, 1))
        parts.append(f'<polyline points="{points}" fill="none" stroke="{COLOURS[label]}" stroke-width="2"/>')
        above = max(y(each[-1]) + 4, above + LINE_HEIGHT)
        name = f"Countersign, {label.lower()}" if label in ("Embedded", "Cluster") else label
        parts.append(_text(RIGHT + 10, above, name, colour=COLOURS[label], weight=600))
    head = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{HEIGHT}" viewBox="0 0 {WIDTH} {HEIGHT}" '
        'role="img" font-family="system-ui, sans-serif" font-size="13" stroke-linejoin="round">'
    )
    return "\n".join((head, *parts, "</svg>\n"))
