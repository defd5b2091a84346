from pathlib import Path
from textwrap import fill

import click

from countersign.cli.evaluation.options import FOLDER, explaining
from countersign.cli.remote.printing import note, out, out_json, out_table

MOST_LISTED = 10
json_option = click.option("--json", "as_json", is_flag=True, help="Print only JSON on standard output.")


@click.command()
@click.argument("results", type=FOLDER)
@json_option
def report(results: Path, as_json: bool) -> None:
    """Compare the models and agents in RESULTS, here and as a page."""
    with explaining():
        show_report(results, as_json=as_json)


def show_report(folder: Path, *, as_json: bool) -> None:
    from countersign.evaluation.page import draw
    from countersign.evaluation.results import Results
    from countersign.evaluation.scores import HEADS, LEGEND, Report

    found = Report.of(results := Results(folder))
    if as_json:
        out_json(found.as_json())
    else:
        rows = [[*each.cells, each.not_counted or "-"] for each in found.scores]
        out_table([*HEADS, "Not counted"], rows, "No agent has begun.")
        out(fill(LEGEND, 100), "dim")
        if found.spending:
            out(found.spending)
        for check in found.set_aside[:MOST_LISTED]:
            out(f"{check.instance_id} is {check.status}. {check.detail}", "yellow")
        if rest := found.set_aside[MOST_LISTED:]:
            out(f"The page lists {len(rest):,} more.", "yellow")
    results.write("report.html", draw(found))
    note(f"Page: {folder / 'report.html'}")
