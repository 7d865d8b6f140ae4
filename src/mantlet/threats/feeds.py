"""Lists of bad URLs that the user names. They are matched here: no URL is ever sent anywhere."""

import csv
import os
import re
import sqlite3
import time
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from urllib.parse import unquote

import ada_url

from mantlet.errors import MantletError
from mantlet.files import decode, stamp
from mantlet.home import Home
from mantlet.settings.model import Feed
from mantlet.threats.index import Index
from mantlet.threats.web import UncheckedError, fetch, is_web_address

_DOWNLOAD_SECONDS = 120
_HOST_LABELS = 8


class FeedError(MantletError):
    """A feed cannot be read. The message never shows a web source, whose address can hold a key."""


class Feeds:
    def __init__(self, feeds: Sequence[Feed], home: Home, project: Path) -> None:
        self._project = project
        self._indexes = {feed: Index(home.cache / "feeds", f"{feed.format} {self._source(feed)}") for feed in feeds}
        self._ready: list[Feed] = []

    def prepare(self) -> dict[str, str]:
        """Read local feeds that have changed. Returns the names of the feeds that cannot be used, and why."""
        problems = {}
        self._ready = []
        for feed, index in self._indexes.items():
            source, edition = self._source(feed), index.edition()
            try:
                if not is_web_address(source) and edition != repr(stamp(source)):
                    self.update(feed)
                elif edition is None:
                    raise FeedError("it has not been downloaded; run `mantlet feeds update`")
                self._ready.append(feed)
            except FeedError as error:
                problems[feed.name] = str(error)
        return problems

    def editions(self) -> str:
        """Changes whenever a feed does."""
        return repr([(feed.name, stamp(self._indexes[feed].path)) for feed in self._ready])

    def describe(self, feed: Feed) -> dict[str, object]:
        """The size and age of a prepared feed."""
        index = self._indexes[feed]
        updated = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(index.path.stat().st_mtime))
        return {"entries": index.count(), "updated": updated}

    def listing(self, url: str) -> str | None:
        """The name of a prepared feed that lists the URL or its host."""
        keys = _keys_of(url)
        return next((feed.name for feed in self._ready if keys and self._indexes[feed].values(keys)), None)

    def update(self, feed: Feed) -> int:
        """Read the feed again, and return its number of entries. On failure the earlier copy stays in use."""
        source = self._source(feed)
        edition = repr(stamp(source))
        try:
            data = _download(source) if is_web_address(source) else Path(source).read_bytes()
            entries = _entries(decode(data, "replace"), feed.format)
            return self._indexes[feed].build(((entry, "") for entry in entries), edition)
        except OSError as error:
            raise FeedError(f"{error.filename}: {error.strerror}") from None
        except (csv.Error, sqlite3.Error) as error:
            raise FeedError(str(error)) from None

    def _source(self, feed: Feed) -> str:
        source = os.path.expandvars(feed.source)
        return source if is_web_address(source) else str(self._project / Path(source).expanduser())


def _download(url: str) -> bytes:
    try:
        data = fetch(url, time.monotonic() + _DOWNLOAD_SECONDS)
    except UncheckedError as error:
        raise FeedError(str(error)) from None
    if not data.strip():
        raise FeedError("the answer is empty")
    return data


def _entries(text: str, feed_format: str) -> set[str]:
    lines = [line for line in map(str.strip, text.splitlines()) if line and not line.startswith(("#", "!", ";"))]
    # An error page that arrives with status 200 must not replace a good list.
    is_page = bool(lines) and lines[0].startswith(("<", "{"))
    if feed_format == "list":
        keys = {key for line in lines for key in _list_keys(line)}
    else:
        urls = _csv_urls(lines) if feed_format == "urlhaus" else lines
        keys = {location[1] for url in urls if is_web_address(url) and (location := _locate(url))}
    if is_page or (lines and not keys):
        raise FeedError(f'it is not a list in the format "{feed_format}"')
    return keys


def _csv_urls(lines: Iterable[str]) -> Iterator[str]:
    """URLhaus's CSV has the URL in its third column, and its text export has nothing else."""
    for line in lines:
        yield from [line] if is_web_address(line) else next(csv.reader([line]))[2:3]


def _list_keys(line: str) -> Iterator[str]:
    """A line holds a URL, a host (also as `||host^`), or an address and hosts as in a hosts file."""
    words = re.split(r"\s#", line)[0].split()
    is_hosts_line = len(words) > 1 and words[0] in ("0.0.0.0", "127.0.0.1", "::", "::1")
    for word in words[1:] if is_hosts_line else words[:1]:
        entry = word.strip('"|^').removeprefix("*.").replace("[.]", ".").replace("hxxp", "http", 1)
        location = _locate(entry)
        if location and "." in location[0]:
            yield location[1] if "/" in entry else location[0]


def _keys_of(url: str) -> list[str]:
    """The URL with and without its query, its host, and the domains above that."""
    location = _locate(url)
    if location is None:
        return []
    host, address = location
    labels = host.split(".")[-_HOST_LABELS:]
    return [address, address.partition("?")[0], host, *(".".join(labels[start:]) for start in range(len(labels) - 1))]


def _locate(url: str) -> tuple[str, str] | None:
    """The host, and the URL in one spelling: without scheme, login or fragment."""
    try:
        parts = ada_url.URL(url if "://" in url else f"http://{url}")
    except ValueError:
        return None
    host = parts.hostname.rstrip(".")
    port = f":{parts.port}" if parts.port else ""
    return host, host + port + unquote(parts.pathname + parts.search)
