import click
from click.shell_completion import BashComplete, FishComplete, ZshComplete

_SHELLS = {"bash": BashComplete, "zsh": ZshComplete, "fish": FishComplete}


@click.command()
@click.argument("shell", type=click.Choice(list(_SHELLS)))
@click.pass_context
def completion(context: click.Context, shell: str) -> None:
    """Print the script that completes commands, options, names and ids in a shell.

    \b
    bash, in ~/.bashrc:   eval "$(countersign completion bash)"
    zsh, in ~/.zshrc:     eval "$(countersign completion zsh)"
    fish, in config.fish: countersign completion fish | source
    """
    click.echo(_SHELLS[shell](context.find_root().command, {}, "countersign", "_COUNTERSIGN_COMPLETE").source())
