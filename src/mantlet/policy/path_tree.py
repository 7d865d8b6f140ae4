"""Many path globs in one tree, so that a path is walked once however many there are."""

import re
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from functools import lru_cache

from mantlet.policy.places import Places, comparable
from mantlet.policy.wildcards import Wildcards, is_wild

_BRACES = r"\{([^{}]*)\}"
_HOME = "~"


class _Node[T]:
    __slots__ = ("any_depth", "any_wild", "literal", "repeats", "values", "wild")

    def __init__(self, repeats: bool = False) -> None:
        self.literal: dict[str, _Node[T]] = {}
        self.wild: dict[str, tuple[Wildcards, _Node[T]]] = {}
        self.any_wild: Wildcards | None = None
        self.any_depth: _Node[T] | None = None
        self.repeats = repeats
        self.values: list[T] = []

    def child(self, part: str, literally: bool = False) -> _Node[T]:
        if literally or not is_wild(part):
            return self.literal.get(part) or self.literal.setdefault(part, _Node())
        if part == "**":
            self.any_depth = self.any_depth or _Node(repeats=True)
            return self.any_depth
        if part not in self.wild:
            self.wild[part] = Wildcards([part]), _Node()
        return self.wild[part][1]

    def wild_children(self, part: str) -> list[_Node[T]]:
        self.any_wild = self.any_wild or Wildcards(self.wild)
        if part not in self.any_wild:
            return []
        return [node for wildcard, node in self.wild.values() if part in wildcard]


class PathTree[T]:
    """`*` stays within a name, `**` is any number of folders or none, and `{a,b}` is either.

    A glob starts with `/`, a drive, `~`, `**` or a name from `Places.named`. Any other starts at the project.
    """

    def __init__(self, globs: Iterable[tuple[str, T]], places: Places) -> None:
        self._places = places
        self._root: _Node[T] = _Node()
        self._home: _Node[T] = _Node()
        # Most paths lie in a few folders, so only their last name is new.
        self._in_folder = lru_cache(maxsize=1024)(self._walk_folder)
        for glob, value in globs:
            for spelled_out in _without_braces(glob):
                self._add(comparable(spelled_out).split("/"), value)

    def _add(self, parts: list[str], value: T) -> None:
        first = parts[0]
        if first == _HOME:
            starts, parts = [self._home], parts[1:]
        elif first in ("", "**") or first.endswith(":"):
            starts = [self._root]
        elif first in self._places.named:
            starts, parts = [self._folder(folder) for folder in self._places.named[first]], parts[1:]
        else:
            starts = [self._folder(folder) for folder in self._places.projects]
        for node in starts:
            for part in parts:
                node = node if part == "." else node.child(part)
            node.values.append(value)

    def _folder(self, path: str) -> _Node[T]:
        node = self._root
        for part in path.split("/"):
            node = node.child(part, literally=True)
        return node

    def find(self, path: str) -> list[T]:
        """The values of the globs that a path matches. Wildcards in the path stand for the names that globs spell."""
        path = comparable(path)
        folder, slash, name = path.rpartition("/")
        nodes = _walk(self._in_folder(folder) if slash else _with_any_depth(self._root), [name])
        if self._places.below_home(path) == "":
            nodes = nodes + _with_any_depth(self._home)
        return [value for node in nodes for value in node.values]

    def _walk_folder(self, folder: str) -> list[_Node[T]]:
        nodes = _walk(_with_any_depth(self._root), folder.split("/"))
        below_home = self._places.below_home(folder)
        if below_home is not None:
            nodes = nodes + _walk(_with_any_depth(self._home), below_home.split("/")[1:])
        return nodes


def _with_any_depth[T](node: _Node[T]) -> list[_Node[T]]:
    return [node, node.any_depth] if node.any_depth else [node]


def _walk[T](nodes: list[_Node[T]], parts: list[str]) -> list[_Node[T]]:
    for part in parts:
        has_wildcards = is_wild(part)
        reached = []
        for node in nodes:
            if part in node.literal:
                reached.append(node.literal[part])
            elif has_wildcards and not node.repeats:
                reached += [child for name, child in node.literal.items() if _shell_would_expand(part, name)]
            if node.wild:
                reached += node.wild_children(part)
            if node.repeats:
                reached.append(node)
        if not reached:
            return []
        for node in reached:
            if node.any_depth and node.any_depth not in reached:
                reached.append(node.any_depth)
        nodes = list(dict.fromkeys(reached)) if len(reached) > 2 else reached
    return nodes


def _shell_would_expand(wildcard: str, name: str) -> bool:
    return (wildcard[0] == "." or not name.startswith(".")) and fnmatchcase(name, wildcard)


def _without_braces(glob: str) -> Iterator[str]:
    group = re.search(_BRACES, glob) if "{" in glob else None
    if group is None:
        yield glob
        return
    for choice in group[1].split(","):
        yield from _without_braces(glob[: group.start()] + choice + glob[group.end() :])
