"""One self-contained HTML page about the record. It has no script: its filters are CSS."""

from collections import deque
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from mantlet.audit.reading import Entry
from mantlet.audit.report.tally import ROUTINE, Tally, series_of
from mantlet.audit.verify import Verification
from mantlet.audit.wording import describe, local_time, outcome
from mantlet.printable import printable

_PERIODS = {"Everything": None, "Last 7 days": timedelta(days=7), "Last 24 hours": timedelta(days=1)}
_NOTABLE_ROWS = 1500
_ROUTINE_ROWS = 500


def render_report(entries: Iterable[Entry], verification: Verification) -> str:
    now = datetime.now(UTC)
    tallies = [Tally(title, now - length if length else None) for title, length in _PERIODS.items()]
    # Two queues, so that a flood of allowed calls does not push out the one that was stopped.
    notable: deque[Entry] = deque(maxlen=_NOTABLE_ROWS)
    routine: deque[Entry] = deque(maxlen=_ROUTINE_ROWS)
    for entry in entries:
        series = series_of(entry)
        (routine if series in ROUTINE else notable).append(entry)
        for tally in tallies:
            tally.add(entry, series)
    rows = sorted([*notable, *routine], key=lambda entry: entry["seq"], reverse=True)

    templates = Environment(
        loader=PackageLoader(__name__, "."),
        autoescape=True,
        finalize=_shown,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters.update(describe=describe, outcome=outcome, series=series_of, local=local_time)
    return templates.get_template("page.html").render(
        built=now.astimezone().strftime("%Y-%m-%d %H:%M %Z"),
        verification=verification,
        tallies=tallies,
        rows=rows,
        choices={
            "kind": _numbered(map(outcome, rows)),
            "session": _numbered(entry.get("session", "") for entry in rows),
            "project": _numbered(entry.get("project", "") for entry in rows),
            "rule": _numbered(rule for entry in rows for rule in entry.get("rules", ())),
        },
    )


def _numbered(values: Iterable[str]) -> dict[str, int]:
    """Selectors name a choice by its number, so that no text from a call reaches the style sheet."""
    return {value: number for number, value in enumerate(sorted(set(values) - {""}))}


def _shown(value: object) -> object:
    return printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value
