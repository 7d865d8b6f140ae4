"""The record for other programs: JSON lines and CSV."""

import csv
import json
from collections.abc import Iterable
from typing import TextIO

from mantlet.audit.reading import Entry
from mantlet.audit.wording import describe
from mantlet.printable import printable

_COLUMNS = ("seq", "time", "event", "project", "session", "interface", "tool", "decision")
_FORMULA_SIGNS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")

_encode = json.JSONEncoder(separators=(",", ":")).encode


def write_json_lines(entries: Iterable[Entry], output: TextIO) -> None:
    output.writelines(f"{_encode(entry)}\n" for entry in entries)


def write_csv(entries: Iterable[Entry], output: TextIO) -> None:
    writer = csv.writer(output, lineterminator="\n", quoting=csv.QUOTE_ALL)
    writer.writerow([*_COLUMNS, "rules", "summary", "entry"])
    for entry in entries:
        cells = [*(str(entry.get(name, "")) for name in _COLUMNS), " ".join(entry.get("rules", ())), describe(entry)]
        writer.writerow([*map(_as_text, cells), _encode(entry)])


def _as_text(cell: str) -> str:
    """A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first."""
    cell = printable(cell, keep="")
    return f"'{cell}" if cell.lstrip().startswith(_FORMULA_SIGNS) else cell
