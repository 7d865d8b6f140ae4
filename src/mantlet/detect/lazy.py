"""Regular expressions that are compiled on first use: compiling all of them would double the engine's start."""

import re
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:

    def LazyPattern(source: str) -> re.Pattern[str]: ...  # noqa: N802 - to the type checker it is the pattern

else:

    class LazyPattern:
        def __init__(self, source: str) -> None:
            self._source = source

        def __getattr__(self, name: str) -> Any:
            method = getattr(re.compile(self._source, re.ASCII), name)
            setattr(self, name, method)  # From now on a call goes straight to the compiled pattern.
            return method
