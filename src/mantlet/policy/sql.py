"""SQL as rules see it: one statement at a time, without comments and without the text of its strings."""

import re
from collections.abc import Iterable, Iterator

_COMMENT_OR_STRING = r"--[^\n]*|/\*(?!!)(?s:.*?)(?:\*/|\Z)|'[^']*'?"
_OPTION = r"\A(?:--[\w-]+=|-[ceQq](?=[A-Za-z]{4}))"


def statements(texts: Iterable[str]) -> Iterator[str]:
    for text in texts:
        bare = re.sub(_COMMENT_OR_STRING, _blank, re.sub(_OPTION, "", text))
        for statement in bare.split(";"):
            yield " ".join(statement.split())


def _blank(found: re.Match[str]) -> str:
    return "''" if found[0].startswith("'") else " "
