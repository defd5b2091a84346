import json
from collections.abc import Iterator
from dataclasses import asdict

import click

from countersign.cli.database import load_django
from countersign.doctor.findings import Finding

_COLOURS = {"ok": "green", "warning": "yellow", "failed": "red"}


def _findings() -> Iterator[tuple[str, Finding]]:
    from django.core.exceptions import ImproperlyConfigured

    try:
        load_django(may_create=False)
    except ImproperlyConfigured as error:
        yield "settings", Finding("failed", str(error), "Correct it, and run this again for the other checks.")
        return
    from countersign.doctor.examination import examine

    yield from examine()


@click.command()
@click.option("--json", "as_json", is_flag=True, help="Print the findings as JSON.")
def doctor(as_json: bool) -> None:
    """Check this installation, changing nothing, and say how to mend each fault. Exit 1 if a check fails."""
    checks = []
    for name, finding in _findings():
        checks.append({"name": name, **asdict(finding)})
        if not as_json:
            status = click.style(f"{finding.status:8}", fg=_COLOURS.get(finding.status))
            click.echo(f"{status} {name:12} {finding.detail}" + (f"\n{'':22}{finding.mend}" if finding.mend else ""))
    ok = all(check["status"] != "failed" for check in checks)
    if as_json:
        click.echo(json.dumps({"ok": ok, "checks": checks}))
    raise SystemExit(0 if ok else 1)
