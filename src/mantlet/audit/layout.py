"""Which files make up a log: the live file, and the rotated parts beside it."""

import os
import re
from hashlib import blake2b
from pathlib import Path

from mantlet.audit.chain import FIELDS_BYTES, OPENING

FILE_SUFFIXES = (".json", ".jsonl", ".log")
TAIL_BYTES = 8 * FIELDS_BYTES


class Layout:
    def __init__(self, path: Path, head_folder: Path) -> None:
        names_a_file = path.suffix.lower() in FILE_SUFFIXES and not path.is_dir()
        self._chosen = (path if names_a_file else path / "audit.jsonl").resolve()
        self._beside = self._chosen.with_suffix(".mantlet.jsonl")
        self.folder = self._chosen.parent
        self.head = head_folder / _head_name(self._chosen, head_folder.resolve().parent)

    def live(self) -> Path:
        """The file that takes new entries. Another program's file is left alone, and the log lies beside it."""
        return self._beside if self._beside.exists() or _is_foreign(self._chosen) else self._chosen

    def parts(self) -> list[Path]:
        """The rotated files, oldest first."""
        if not self.folder.is_dir():
            return []
        stem, suffix = re.escape(self._chosen.stem), re.escape(self._chosen.suffix)
        pattern = re.compile(rf"{stem}-\d{{4}}-\d\d-\d\d-(\d{{12}}){suffix}")
        numbered = [(found[1], path) for path in self.folder.iterdir() if (found := pattern.fullmatch(path.name))]
        return [path for _, path in sorted(numbered)]

    def new_part(self, date: str, last_seq: int) -> Path:
        while True:
            part = self.folder / f"{self._chosen.stem}-{date}-{last_seq:012d}{self._chosen.suffix}"
            if not part.exists():
                return part
            last_seq += 1


def _head_name(log: Path, state: Path) -> str:
    """A log inside the state folder keeps its head when that folder is moved or restored elsewhere."""
    known_as = log.relative_to(state) if log.is_relative_to(state) else log
    return f"audit-{blake2b(os.fsencode(known_as.as_posix()), digest_size=8).hexdigest()}.head"


def _is_foreign(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            start = file.read(TAIL_BYTES)
    except FileNotFoundError:
        return False
    return not OPENING.startswith(start[: len(OPENING)]) and b"\n" + OPENING not in start


def size_of(path: Path) -> int:
    try:
        return path.stat().st_size
    except FileNotFoundError:
        return 0


def lines_from(path: Path, offset: int) -> list[bytes]:
    try:
        with path.open("rb") as file:
            file.seek(offset)
            return file.readlines()
    except FileNotFoundError:
        return []


def last_lines(path: Path) -> list[bytes]:
    offset = size_of(path) - TAIL_BYTES
    return lines_from(path, offset)[1:] if offset > 0 else lines_from(path, 0)
