"""The parts of `countersign up`, one a process."""

import socket

import click

from audit import rule_set
from countersign.cli.database import database, fail

_PORT = click.IntRange(0, 65535)
host_option = click.option("--host", default="127.0.0.1", help="The address to listen on.")
port_option = click.option("--port", type=_PORT, default=8000, help="0 takes any free port.")
_metrics_host = click.option("--metrics-host", default="127.0.0.1", help="The address of the metrics port.")
_metrics_port = click.option("--metrics-port", type=_PORT, help="Serve /metrics and /health on this port.")


def listen(host: str, port: int, options: str = "--host or --port") -> tuple[socket.socket, str]:
    """Also gives the address that it is reached at here."""
    from countersign.web import server

    try:
        listener = server.listen(host, port)
    except OSError as error:
        fail(f"Cannot listen on {host}:{port} ({error.strerror}). Choose another {options}.")
    return listener, f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"


def _serve_metrics(host: str, port: int | None) -> str:
    """Returns what to tell the operator."""
    from countersign.monitoring.port import serve_on

    if port is None:
        return ""
    listener, url = listen(host, port, "--metrics-host or --metrics-port")
    serve_on(listener)
    return f" Its metrics port is at {url}"


@click.command()
@host_option
@port_option
def web(host: str, port: int) -> None:
    """Serve the workbench, the API and live events until SIGTERM."""
    rule_set.load_meanwhile()
    with database(cluster_only="web"):
        from countersign.roles import Process

        listener, url = listen(host, port)
        Process(listener).serve(lambda: click.echo(f"The web server is running at {url}"))


@click.command()
@_metrics_host
@_metrics_port
def worker(metrics_host: str, metrics_port: int | None) -> None:
    """Work on runs, checks and fetches until SIGTERM, and then hand them over."""
    rule_set.load_meanwhile()
    with database(cluster_only="worker"):
        from countersign.roles import Process
        from sandbox.commands import sandbox_fault

        where = _serve_metrics(metrics_host, metrics_port)
        refusal = f" Commands will be refused: {fault}" if (fault := sandbox_fault()) else ""
        Process(works=True).serve(lambda: click.echo(f"The worker is running.{refusal}{where}"))


@click.command()
@_metrics_host
@_metrics_port
def scheduler(metrics_host: str, metrics_port: int | None) -> None:
    """Queue again what dead workers held, and clear away what has expired, until SIGTERM."""
    with database(cluster_only="scheduler"):
        from countersign.roles import Process

        where = _serve_metrics(metrics_host, metrics_port)
        Process(schedules=True).serve(lambda: click.echo(f"The scheduler is running.{where}"))
