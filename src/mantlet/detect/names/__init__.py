"""Names, organisations, places and addresses, in prose. It needs the `ner` extra."""

from mantlet.detect.names.finder import NameFinder

__all__ = ["NameFinder"]
