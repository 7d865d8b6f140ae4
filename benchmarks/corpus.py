"""Ordinary text that others wrote: the code, docs, lock files and logs that are installed on this machine."""

import gzip
import os
import random
import shutil
import sysconfig
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from benchmarks.common import ROOT

MB = 1_000_000

_LONGEST_PIECE = 200_000
"""Of a longer file only the start is taken, so that no single file sets a figure."""
_SUFFIXES = {
    "Python": ".py .pyi",
    "JavaScript": ".js .mjs .cjs .ts .mts",
    "Other code": ".h .hpp .c .pm .pl .sh .go .rs .rb .java",
    "Docs": ".md .rst .txt .html .pod .gz METADATA README",
    "Settings": ".json .yaml .yml .toml .ini .cfg .conf .xml",
    "Lock files": ".lock .sum .md5sums RECORD package-lock.json .package-lock.json pnpm-lock.yaml",
    "Logs": ".log",
}
_SORT_BY_SUFFIX = {suffix: sort for sort, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}
_SYSTEM_FOLDERS = ("/usr/share/doc", "/usr/share/perl", "/usr/include", "/var/lib/dpkg/info", "/var/log")


class Document(NamedTuple):
    sort: str
    path: Path
    text: str


def documents(megabytes: float, seed: int = 0) -> list[Document]:
    """A seeded sample. The sorts take turns, so each has an equal share until it runs out."""
    readers = {sort: _read(sort, paths, random.Random(seed)) for sort, paths in _paths().items()}
    sizes = dict.fromkeys(readers, 0)
    chosen = []
    while readers and sum(sizes.values()) < megabytes * MB:
        sort = min(readers, key=sizes.__getitem__)
        if document := next(readers[sort], None):
            chosen.append(document)
            sizes[sort] += len(document.text)
        else:
            del readers[sort]
    return chosen


def messages(texts: list[str], size: int) -> list[str]:
    joined = "\n".join(texts)
    return [joined[start : start + size] for start in range(0, len(joined) - size + 1, size)]


@cache
def _paths() -> dict[str, list[Path]]:
    roots = {sysconfig.get_path("purelib"), sysconfig.get_path("stdlib"), *_SYSTEM_FOLDERS}
    roots.update(map(str, [*ROOT.glob(".tools/*/node_modules"), ROOT / "node_modules"]))
    if npm := shutil.which("npm"):
        roots.add(str(Path(npm).resolve().parent.parent))
    found: dict[str, set[Path]] = {sort: set() for sort in _SUFFIXES}
    for root in roots:
        for folder, subfolders, names in os.walk(root):
            # A scanner's own files are full of sample secrets.
            subfolders[:] = [name for name in subfolders if not name.startswith(("kingfisher", "mantlet"))]
            for path in (Path(folder, name) for name in names):
                if sort := _SORT_BY_SUFFIX.get(path.name) or _SORT_BY_SUFFIX.get(path.suffix):
                    found[sort].add(path)
    return {sort: sorted(paths) for sort, paths in found.items()}


def _read(sort: str, paths: list[Path], rng: random.Random) -> Iterator[Document]:
    for path in rng.sample(paths, len(paths)):
        try:
            with (
                gzip.open(path, "rt", encoding="utf-8") if path.suffix == ".gz" else path.open(encoding="utf-8") as file
            ):
                text = file.read(_LONGEST_PIECE)
        except OSError, EOFError, UnicodeDecodeError:
            continue
        if text and "\0" not in text:
            yield Document(sort, path, text)
