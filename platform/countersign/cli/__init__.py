"""The `countersign` command. Only the subcommand that was asked for is imported, and Django only if that needs it."""

from importlib import import_module

import click

# By heading in the help, each command with its module.
_COMMANDS = {
    "Work with an agent": {
        "run": "remote.running",
        "session": "remote.sessions",
        "approval": "remote.approvals",
        "change": "remote.changes",
        "repo": "remote.repositories",
    },
    "Set up this machine": {
        "login": "remote.logins",
        "logout": "remote.logins",
        "whoami": "remote.logins",
        "completion": "completion",
    },
    "Measure a model": {"eval": "evaluation"},
    "Check the proofs": {"verify-commit": "commits", "audit": "audit"},
    "Serve": {"up": "up", "web": "cluster", "worker": "cluster", "scheduler": "cluster"},
    "Look after a server": {
        "tenant": "tenants",
        "user": "tenants",
        "doctor": "doctor",
        "migrate": "database",
        "backup": "backups",
        "restore": "backups",
        "key": "keys",
    },
}
_MODULES = {name: module for commands in _COMMANDS.values() for name, module in commands.items()}


def _load(name: str) -> click.Command:
    command: click.Command = getattr(import_module(f"{__name__}.{_MODULES[name]}"), name.replace("-", "_"))
    return command


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in _MODULES:
            return _load(cmd_name)
        if not ctx.resilient_parsing and not cmd_name.startswith("-"):
            from difflib import get_close_matches

            hint = "".join(f" Did you mean {each}?" for each in get_close_matches(cmd_name, _MODULES, n=1))
            ctx.fail(f"There is no command {cmd_name!r}.{hint}")
        return None

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except (KeyboardInterrupt, click.Abort):
            click.echo(err=True)
            raise SystemExit(130) from None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, _MODULES))
        for heading, names in _COMMANDS.items():
            with formatter.section(heading):
                formatter.write_dl([(name.ljust(width), _load(name).get_short_help_str(200)) for name in names])


@click.group(
    "countersign",
    cls=_Commands,
    context_settings={"help_option_names": ["-h", "--help"], "show_default": True, "max_content_width": 120},
)
@click.version_option(package_name="countersign-platform")
def app() -> None:
    """A self-hosted platform for coding agents."""
