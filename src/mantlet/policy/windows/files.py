"""Reading, writing and deleting by a Windows path, which may name a share, the registry or the environment."""

import re
from typing import TYPE_CHECKING

from mantlet.policy.effects import paths
from mantlet.policy.effects.data import NOTHING, UNSEEN, Data, as_data, concatenate, join
from mantlet.policy.effects.model import Access, Action, Source
from mantlet.policy.effects.scope import Scope
from mantlet.policy.windows import names

if TYPE_CHECKING:
    from mantlet.policy.effects.walker import Walker

_OTHER_DRIVES = re.compile(r"(?i)(?:env|variable|function|alias|cert|wsman):")


class Files:
    """What one program does to files."""

    def __init__(self, walker: Walker, scope: Scope, program: str) -> None:
        self.walker = walker
        self.scope = scope
        self.program = program

    def read(self, word: str, recursive: bool = False) -> Data:
        if word[:4].lower() == "env:":
            name = word[4:].lstrip("\\/")
            if name and "*" not in name:
                return as_data(names.variable(name, self.scope))
            return Data(None, (Source("environment"),))
        if self._is_no_file("read", word):
            return UNSEEN
        return self.walker.read(names.path(word), self.scope, self.program, recursive)

    def write(self, word: str, data: Data = UNSEEN, replaces: bool = True) -> None:
        if host := names.share_host(word):
            self.walker.contact(host, self.scope, self.program, data)
        elif not self._is_no_file("write", word):
            self.walker.write(names.path(word), self.scope, self.program, data, replaces)

    def delete(self, word: str, recursive: bool = False, pattern: str = "") -> None:
        """With a pattern, what matches it at any depth."""
        if self._is_no_file("delete", word):
            return
        target = str(names.path(word))
        target = re.sub(r"(^|/)\*\.\*$", r"\1*", target.rstrip("/") + paths.BELOW + pattern if pattern else target)
        self.walker.delete(names.respelled(word, target), self.scope, self.program, recursive)

    def copy(self, sources: list[str], target: str, recursive: bool = False) -> Data:
        for source in sources:
            content = self.read(source, recursive)
            if host := names.share_host(source):
                content = concatenate([content, Data(None, (Source("download", source, host),))])
            name = names.path(source).rstrip("/").rpartition("/")[2]
            # Nothing says whether the target is a folder, unless it has an ending.
            if "." in names.path(target).rpartition("/")[2].strip(".") and not target.endswith(".ssh"):
                self.write(target, content)
            else:
                self.write(target, content, replaces=False)
                self.write(join([target, name], "\\"), content)
        return NOTHING

    def move(self, sources: list[str], target: str) -> None:
        self.walker.note_run("mv", [names.path(word) for word in (*sources, target)], self.scope)
        self.copy(sources, target, recursive=True)

    def enter(self, word: str) -> None:
        if names.is_registry(word):
            self.scope.cwd = names.registry_path(word)
        else:
            self.scope.change_folder(names.path(word))

    def load(self, word: str) -> None:
        """The program runs this file, which matters if it is on a share or the call has just fetched it."""
        if host := names.share_host(word):
            self.walker.flow((Source("download", word, host),), "code", self.program, self.program)
        elif self.walker.files and word and (written := self.walker.files.get(self.locate(word))):
            foreign = tuple(source for source in written.sources if source.kind in ("download", "decoded"))
            self.walker.flow(foreign, "code", self.program, self.program)

    def locate(self, word: str) -> str:
        return self.walker.locate(names.path(word), self.scope)

    def registry(self, action: Action, key: str, value_name: str = "", content: str | None = None) -> None:
        """However the registry is reached, rules see a path below `registry:`."""
        self.walker.spend(1)
        path = names.registry_path(key, value_name)
        self.walker.effects.accesses.append(
            Access(action, path, path, self.program, False, self.scope.place, content=content)
        )

    def _is_no_file(self, action: Action, word: str) -> bool:
        if names.is_registry(word):
            self.registry(action, word)
            return True
        return _OTHER_DRIVES.match(word) is not None
