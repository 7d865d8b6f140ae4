"""`mantlet completion`."""

import click
from click.shell_completion import BashComplete, FishComplete, ZshComplete

_SHELLS = {"bash": BashComplete, "zsh": ZshComplete, "fish": FishComplete}


@click.command()
@click.argument("shell", type=click.Choice(list(_SHELLS)))
@click.pass_context
def completion(ctx: click.Context, shell: str) -> None:
    """Print a completion script.

    \b
    bash: eval "$(mantlet completion bash)"    in ~/.bashrc
    zsh:  eval "$(mantlet completion zsh)"     in ~/.zshrc
    fish: mantlet completion fish | source     in ~/.config/fish/config.fish
    """
    click.echo(_SHELLS[shell](ctx.find_root().command, {}, "mantlet", "_MANTLET_COMPLETE").source())
