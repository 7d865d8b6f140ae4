"""`mantlet mask` and `mantlet restore`."""

import codecs
import json
from collections.abc import Callable
from typing import BinaryIO

import click

from mantlet import limits
from mantlet.cli.context import open_guard
from mantlet.errors import LimitError, MantletError

_file_argument = click.argument("file", type=click.File("rb"), default="-")


@click.command()
@_file_argument
def mask(file: BinaryIO) -> None:
    """Print FILE, or standard input, with a placeholder for each secret and each piece of personal data."""
    _filter(file, open_guard().session("cli").mask)


@click.command()
@_file_argument
def restore(file: BinaryIO) -> None:
    """Print FILE, or standard input, with the real value of each of this project's placeholders."""
    _filter(file, open_guard().session("cli").restore)


def _filter(file: BinaryIO, change: Callable[[str], str]) -> None:
    """Everything that is not changed keeps its bytes: the encoding, its byte order mark and the line ends."""
    data = file.read(limits.TEXT_CHARS + 1)
    if len(data) > limits.TEXT_CHARS:
        raise LimitError(f"The input is larger than the limit of {limits.TEXT_CHARS // limits.MIB} MiB.")
    encoding: str = json.detect_encoding(data)
    if encoding in ("utf-16", "utf-32"):  # These would be written back in this machine's byte order.
        encoding += "-le" if data.startswith(codecs.BOM_LE) else "-be"
    try:
        output = change(data.decode(encoding, "surrogateescape")).encode(encoding, "surrogateescape")
    except UnicodeError:
        raise MantletError(f"The input starts like {encoding.upper()} text, but is not valid as that.") from None
    click.echo(output, nl=False)
