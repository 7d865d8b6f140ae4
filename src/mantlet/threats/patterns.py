"""Many patterns in one Hyperscan pass, for threads to share."""

import threading
from collections.abc import Sequence

import hyperscan


def compile_patterns(patterns: Sequence[bytes], once: bool = False) -> bytes:
    """A database that can be cached. `^` and `$` match at each line. With `once`, a pattern matches once at most."""
    flags = hyperscan.HS_FLAG_MULTILINE | (hyperscan.HS_FLAG_SINGLEMATCH if once else 0)
    database = hyperscan.Database()
    database.compile(list(patterns), ids=list(range(len(patterns))), flags=flags)
    return hyperscan.dumpb(database)


class PatternSet:
    def __init__(self, compiled: bytes) -> None:
        self._database = hyperscan.loadb(compiled, hyperscan.HS_MODE_BLOCK)
        self._local = threading.local()

    def ends(self, data: bytes) -> list[tuple[int, int]]:
        """The end offset and the pattern's index for each match, in the order of the text."""
        if not hasattr(self._local, "scratch"):
            self._local.scratch = hyperscan.Scratch(self._database)
        hits: list[tuple[int, int]] = []
        self._database.scan(
            data, lambda index, _start, end, _flags, _context: hits.append((end, index)), scratch=self._local.scratch
        )
        hits.sort()
        return hits
