"""Many patterns over UTF-8 text in one Hyperscan pass."""

from collections.abc import Sequence

import hyperscan

from mantlet.detect.scanner import Scanner, compile_expressions


def compile_patterns(patterns: Sequence[bytes], once: bool = False) -> bytes:
    """A database that can be cached. `^` and `$` match at each line. With `once`, a pattern matches once at most."""
    flags = hyperscan.HS_FLAG_MULTILINE | (hyperscan.HS_FLAG_SINGLEMATCH if once else 0)
    return compile_expressions(patterns, range(len(patterns)), flags=flags)


class PatternSet(Scanner):
    def ends(self, data: bytes) -> list[tuple[int, int]]:
        """The end offset and the pattern's index for each match, in the order of the text."""
        return sorted((end, index) for index, end in self.hits(data))
