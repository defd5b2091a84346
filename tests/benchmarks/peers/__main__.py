"""`make bench-peers`: Countersign, Pi and OpenHands do the same work on one scripted model, taking turns.

    python -m tests.benchmarks.peers
    python -m tests.benchmarks.peers --contenders embedded pi --rows early late --rounds 1
    make bench-peers ARGS="--contenders embedded --rows crowd memory"

The peers are installed in .peers/ when they are first needed, which takes micromamba. It runs on Linux.
"""

import argparse
import os
import platform
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

from tests.benchmarks.peers import measuring, work
from tests.benchmarks.peers.model import Model, Refused
from tests.benchmarks.peers.openhands import OpenHands
from tests.benchmarks.peers.ours import Clustered, Embedded
from tests.benchmarks.peers.pi import Pi
from tests.benchmarks.peers.plot import plot
from tests.benchmarks.peers.table import ROWS, tables
from tests.support.origins import Origin

CONTENDERS = {"embedded": Embedded, "cluster": Clustered, "pi": Pi, "openhands": OpenHands}
MANUALS_PLOT = Path(__file__).parents[3] / "docs/images/turns.svg"


def parse_options():
    rows = "\n".join(f"  {name:<8}{row.label}" for name, row in ROWS.items())
    parser = argparse.ArgumentParser(
        "python -m tests.benchmarks.peers",
        description=__doc__,
        epilog=f"rows:\n{rows}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--contenders", nargs="+", choices=CONTENDERS, default=CONTENDERS, help="By default, all.")
    parser.add_argument("--rows", nargs="+", choices=ROWS, default=ROWS, metavar="ROW", help="By default, all.")
    parser.add_argument("--rounds", type=int, default=3, help="By default, 3.")
    parser.add_argument(
        "--thorough",
        action="store_true",
        help="Time OpenHands's 20 sessions in every round, not only the first. They take over a minute.",
    )
    parser.add_argument(
        "--plot",
        type=Path,
        help="Where to write the SVG. A run of all contenders and rows writes docs/images/turns.svg.",
    )
    options = parser.parse_args()
    if not options.plot and {*options.contenders, *options.rows} == {*CONTENDERS, *ROWS}:
        options.plot = MANUALS_PLOT
    if options.plot and not ("late" in options.rows and options.plot.parent.is_dir()):
        parser.error("--plot needs the row `late`, and a folder that exists.")
    if options.rounds < 1:
        parser.error("--rounds must be at least 1.")
    return options


def measure(kinds, rows, rounds, thorough):
    with ExitStack() as stack:
        folder, model = Path(stack.enter_context(tempfile.TemporaryDirectory())), stack.enter_context(Model())
        origin, contenders = Origin(folder / "repos/bench", work.all_files(), checkout=True), []
        for kind in kinds:
            (folder / kind.label).mkdir()
            contenders.append(kind(folder / kind.label, model, origin, stack))
        results = {contender.label: [] for contender in contenders}
        try:
            for contender in contenders:
                measuring.prepare(contender)
            for number in range(rounds):
                first = number % len(contenders)  # so that none always follows the same other
                for contender in contenders[first:] + contenders[:first]:
                    started = time.monotonic()
                    # No target rests on that figure, which would take a third of the whole run.
                    spared = {"crowd"} if isinstance(contender, OpenHands) and number and not thorough else set()
                    results[contender.label].append(measuring.one_round(contender, model, rows - spared))
                    print(f"Round {number + 1}, {contender.label}: {time.monotonic() - started:.0f} s", file=sys.stderr)
        except Refused as refusal:
            sys.exit(f"{contender.label} could not be measured. {refusal}")
    return results


def main():
    options = parse_options()
    kinds = [kind for name, kind in CONTENDERS.items() if name in options.contenders]
    results = measure(kinds, set(options.rows), options.rounds, options.thorough)
    print(f"{os.cpu_count()} cores, Python {platform.python_version()}. Rounds: {options.rounds}. Median (range).\n")
    print(tables(results, options.rows))
    if options.plot:
        options.plot.write_text(plot({label: [each["gaps"] for each in rounds] for label, rounds in results.items()}))
        print(f"\nThe plot is in {options.plot}")


if __name__ == "__main__":
    main()
