"""`countersign eval`. Its commands load their work only when they run, so that the help stays quick."""

import click

from countersign.cli.evaluation.making import make
from countersign.cli.evaluation.reporting import report
from countersign.cli.evaluation.running import run

eval = click.Group("eval", [make, run, report], help="Measure models and agents on tasks in SWE-bench's format.")
