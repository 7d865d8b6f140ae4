"""`mantlet feeds`."""

from pathlib import Path
from typing import Any

import click

from mantlet.cli.context import open_guard
from mantlet.cli.output import json_option, print_json
from mantlet.errors import MantletError
from mantlet.printable import printable
from mantlet.threats.feeds import FeedError, Feeds
from mantlet.threats.packages.osv import OsvExport
from mantlet.threats.web import UncheckedError, is_web_address

_OSV = "osv"


@click.group()
def feeds() -> None:
    """Keep the lists of bad URLs that the setting "urlFeeds" names."""


@feeds.command()
@click.argument("names", nargs=-1)
@json_option
def update(names: tuple[str, ...], as_json: bool) -> None:
    """Fetch all feeds, or those NAMES, and index a downloaded OSV export.

    A feed that fails keeps its earlier copy, and the exit status is then 2.
    """
    guard = open_guard()
    settings = guard.settings
    lists = Feeds(settings.url_feeds, guard.home, guard.project)
    export = OsvExport(Path(settings.osv), guard.home) if settings.osv and not is_web_address(settings.osv) else None
    known = [feed.name for feed in settings.url_feeds] + ([_OSV] if export else [])
    if unknown := [name for name in names if name not in known]:
        raise MantletError(f'No feed is named "{unknown[0]}". The settings name: {", ".join(known) or "none"}.')

    rows: list[dict[str, Any]] = []
    for name, feed in zip(known, [*settings.url_feeds, None], strict=False):
        if not names or name in names:
            try:
                rows.append({"name": name, "entries": lists.update(feed) if feed else export and export.update()})
            except (FeedError, UncheckedError) as error:
                rows.append({"name": name, "error": str(error)})
    _print(rows, as_json)
    if any("error" in row for row in rows):
        raise SystemExit(2)


@feeds.command("list")
@json_option
def list_feeds(as_json: bool) -> None:
    """Show each feed's size and age."""
    guard = open_guard()
    lists = Feeds(guard.settings.url_feeds, guard.home, guard.project)
    problems = lists.prepare()
    rows = [
        {"name": feed.name, **({"error": problems[feed.name]} if feed.name in problems else lists.describe(feed))}
        for feed in guard.settings.url_feeds
    ]
    _print(rows, as_json)


def _print(rows: list[dict[str, Any]], as_json: bool) -> None:
    if as_json:
        print_json(rows)
        return
    for row in rows:
        noun = "entry" if row.get("entries") == 1 else "entries"
        state = f"could not be read: {row['error']}" if "error" in row else f"{row['entries']:,} {noun}"
        age = f", updated {row['updated']}" if "updated" in row else ""
        click.echo(printable(f"{row['name']}: {state}{age}", keep=""))
    if not rows:
        click.echo('No feed is set. Name yours in the setting "urlFeeds".')
