"""`mantlet install` and `mantlet uninstall`."""

from collections.abc import Callable
from pathlib import Path

import click

from mantlet.files import project_root
from mantlet.opencode import installing
from mantlet.opencode.config import global_folder, user_folders
from mantlet.printable import printable


def _place_options(command: Callable[..., None]) -> Callable[..., None]:
    folder = click.Path(file_okay=False, path_type=Path)
    command = click.option("--force", is_flag=True, help="Also if plugins/mantlet.js is some other file.")(command)
    command = click.option("--config-dir", type=folder, help="In this OpenCode config folder.")(command)
    return click.option("--global", "everywhere", is_flag=True, help="For all your projects.")(command)


@click.command()
@_place_options
def install(everywhere: bool, config_dir: Path | None, force: bool) -> None:
    """Write plugins/mantlet.js, by default under this project's .opencode."""
    folder = _config_folder(everywhere, config_dir)
    click.echo(printable(f"Installed {installing.install(folder, force)}"))
    if config_dir and folder not in user_folders() and folder.name != ".opencode":
        click.echo(printable(f"OpenCode reads that folder when OPENCODE_CONFIG_DIR={folder} is set."))
    click.echo("Restart OpenCode to load it. `mantlet doctor` proves that it protects you.")


@click.command()
@_place_options
def uninstall(everywhere: bool, config_dir: Path | None, force: bool) -> None:
    """Remove plugins/mantlet.js. Your vault, settings and audit record stay."""
    folder = _config_folder(everywhere, config_dir)
    removed = installing.uninstall(folder, force)
    path = installing.plugin_path(folder)
    click.echo(printable(f"Removed {path}" if removed else f"There is no {path}"))
    for other in installing.installed(Path.cwd()):
        click.echo(printable(f"OpenCode still loads Mantlet from {other}"))


def _config_folder(everywhere: bool, config_dir: Path | None) -> Path:
    if everywhere and config_dir:
        raise click.UsageError("Give --global or --config-dir, not both.")
    if config_dir:
        return config_dir.expanduser().absolute()
    return global_folder() if everywhere else project_root(Path.cwd()) / ".opencode"
