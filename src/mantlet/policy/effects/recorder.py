"""Writes down the files and hosts that a call touches, and follows data through them."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from fnmatch import fnmatchcase
from typing import Literal

from mantlet.errors import LimitError
from mantlet.policy.effects import paths
from mantlet.policy.effects.addresses import carried_in_url, spell_out
from mantlet.policy.effects.data import (
    NOTHING,
    UNSEEN,
    Data,
    Sources,
    Traced,
    concatenate,
    is_known,
    merge,
    piece,
    sources_of,
)
from mantlet.policy.effects.hosts import hosts_of_url
from mantlet.policy.effects.model import (
    Access,
    Action,
    Contact,
    Edits,
    Effects,
    Flow,
    Hidden,
    Role,
    SinkKind,
    Source,
    Step,
)
from mantlet.policy.effects.remotes import remote_urls
from mantlet.policy.effects.scope import Scope

MOST_STEPS = 100_000
"""Commands, words and effects in one call, with loops and functions unrolled."""
CHARACTERS_PER_STEP = 256
GLOB_STEPS = 500
PROCESS_STEPS = 1000

_SCREEN = ("/dev/stdout", "/dev/stderr", "/dev/tty", "/dev/fd/1", "/dev/fd/2")
_SOCKETS = ("/dev/tcp/", "/dev/udp/")


class Recorder:
    def __init__(self, effects: Effects, placeholders: Mapping[str, str]) -> None:
        self.effects = effects
        self.placeholders = placeholders
        """The tokens to follow, each with the address that it stands for, if it is one."""
        self.files: dict[str, Data] = {}
        """What the call itself has put into files so far."""
        self.links: dict[str, str] = {}
        self.folders: set[str] = set()
        """The folders that the call makes."""
        self.readers: dict[str, Callable[[Data], object]] = {}
        """What takes up the data that is written to a named pipe or to `>(...)`."""
        self.env_files: list[str] = []
        """The files that the call loads variables from."""
        self.pipes: set[str] = set()
        """The named pipes that the call makes. What is written to one reaches a reader that started earlier."""
        self.unpacked: dict[str, Sources] = {}
        """The folders that the call fills from an archive or another folder, whose files it cannot name."""
        self._remotes: dict[str, dict[str, list[str]]] = {}
        self._steps = 0

    def spend(self, steps: int) -> None:
        self._steps += steps
        if self._steps > MOST_STEPS:
            raise LimitError("it expands to more commands and words than can be judged")

    def hide(self, kind: Literal["unparsed", "dynamic", "limit"], reason: str, subject: str = "") -> None:
        self.effects.hidden.append(Hidden(kind, reason, subject[:200]))

    def mark(self, word: str) -> str:
        """The word, with the placeholders that stand in it among its sources."""
        if not self.placeholders:
            return word
        found = tuple(Source("placeholder", token) for token in self.placeholders if token in word)
        return Traced(word, merge((sources_of(word), found)), is_known(word)) if found else word

    def flow(self, sources: Sources, sink: SinkKind, target: str, program: str, role: Role = "") -> None:
        self.spend(len(sources))
        self.effects.flows += [Flow(source, sink, target, program, role) for source in sources]

    def show(self, data: Data) -> None:
        """Data reaches the model. Masking takes care of it, unless it is disguised."""
        for source in data.sources:
            if source.may_be_disguised:
                self.flow((source,), "printed", "", source.disguised_by)
            if source.kind == "file":
                self.effects.shown.append(source)

    def show_in_error(self, word: str) -> None:
        """A program repeats the name of a file that it cannot find."""
        self.show(Data(None, tuple(source for source in sources_of(word) if source.disguised_by)))

    def variable(self, name: str, scope: Scope) -> Sources:
        """Where the value comes from that a program finds in its environment."""
        value = scope.prefix.get(name, scope.variables.get(name))
        return sources_of(self.inherited(name) if value is None else value)

    def inherited(self, name: str) -> str:
        """A variable that the call does not set, unless by loading a file."""
        loaded = (Source("setting", path, steps=(Step("source", "assigned", (name,)),)) for path in self.env_files[-8:])
        return Traced(f"${name}", (Source("variable", name), *loaded), known=False)

    def whole_environment(self) -> Sources:
        return (Source("environment"), *(Source("file", path) for path in self.env_files))

    def text_of(self, path: str) -> str:
        """What a file holds, as far as the call or the disk tells."""
        self.spend(GLOB_STEPS)
        return self.files[path].text or "" if path in self.files else paths.text_of(path)

    def remotes(self, cwd: str) -> dict[str, list[str]]:
        if cwd not in self._remotes:
            self.spend(PROCESS_STEPS)
            self._remotes[cwd] = remote_urls(cwd)
        return self._remotes[cwd]

    def unpacked_into(self, path: str) -> Sources:
        """Where a file that does not exist yet would come from."""
        if not self.unpacked or paths.is_file(path):
            return ()
        self.spend(len(self.unpacked))
        return merge(sources for folder, sources in self.unpacked.items() if paths.is_within(path, folder))

    def locate(self, word: str, scope: Scope) -> str:
        return self._access("read", word, scope, "", recursive=False).path

    def read(self, word: str, scope: Scope, program: str, recursive: bool = False) -> Data:
        if word.startswith(_SOCKETS):
            return self.connect(piece(word, word.split("/")[3]), scope, program)
        if word == "/dev/null":
            return NOTHING
        if word.startswith("/dev/fd/"):
            return self.files.get(word, UNSEEN)
        accesses = self.touch("read", word, scope, program, recursive)
        return self._content(accesses[0]) if len(accesses) == 1 else concatenate(list(map(self._content, accesses)))

    def write(
        self, word: str, scope: Scope, program: str, data: Data = NOTHING, replaces: bool = False, edits: Edits = ()
    ) -> None:
        if word == "/dev/null":
            return
        if word in _SCREEN:
            self.show(data)
        elif word.startswith(_SOCKETS):
            self.connect(piece(word, word.split("/")[3]), scope, program, data)
        elif word.startswith("/dev/fd/"):
            self.readers.get(word, self.show)(data)
        else:
            for access in self._expand(self._access("write", word, scope, program, recursive=False)):
                self._store(access._replace(content=data.text, replaces=replaces, edits=edits), data)

    def delete(self, word: str, scope: Scope, program: str, recursive: bool = False) -> None:
        self.touch("delete", word, scope, program, recursive)

    def touch(self, action: Action, word: str, scope: Scope, program: str, recursive: bool = False) -> list[Access]:
        accesses = self._expand(self._access(action, word, scope, program, recursive))
        self.effects.accesses += accesses
        return accesses

    def _access(self, action: Action, word: str, scope: Scope, program: str, recursive: bool) -> Access:
        self.spend(1)
        known = True
        if type(word) is Traced:
            self.show_in_error(word)
            known = word.known
        path, place = paths.anchor(word, scope.cwd), scope.place
        for inside, outside in scope.mounts:
            if paths.is_within(paths.tidy(path), inside):
                path, place = f"{outside}/{paths.tidy(path)[len(inside) :]}", "local"
                break
        pattern = ""
        if "*" in path:
            path, pattern = _split_pattern(path, action)
        named = paths.tidy(path)
        known = known and path[0] != "$" and ("$" not in scope.cwd or word[:1] in "/~")
        if self.links and action != "delete":
            path = self._through_new_links(named)
        on_disk = place == "local" and known
        real = paths.follow(path, last=action != "delete") if on_disk else named
        return Access(action, real, named, program, recursive or bool(pattern), place, known, pattern)

    def _through_new_links(self, path: str) -> str:
        self.spend(len(self.links))
        for link, target in reversed(self.links.items()):
            if paths.is_within(path, link):
                path = target + path[len(link) :]
        return path

    def _expand(self, access: Access) -> list[Access]:
        """The access itself, and one for each file that its glob matches."""
        if not paths.has_glob(access.named) or access.place != "local" or not access.known:
            return [access]
        self.spend(GLOB_STEPS + len(self.files))
        found = paths.matches(access.named)
        if paths.BELOW in access.named:
            found += paths.matches(access.named.replace(paths.BELOW, "/"))
        found += [path for path in self.files if fnmatchcase(path, access.path[: paths.LONGEST_PATH])]
        last = access.action != "delete"
        return [access, *(access._replace(path=paths.follow(path, last=last), named=path) for path in found)]

    def _content(self, access: Access) -> Data:
        path = access.path
        if path.startswith("/proc/") and path.endswith("/environ"):
            return Data(None, self.whole_environment())
        own = (Source("file", path),) if access.place == "local" else ()
        if not self.files:
            return Data(None, own, lined=True)
        if written := self.files.get(path):
            return Data(written.text, merge((written.sources, own)))
        if not access.recursive:
            return Data(None, own, lined=True)
        self.spend(len(self.files))
        below = [data.sources for name, data in self.files.items() if paths.is_within(name, path)]
        return Data(None, merge((*below, own)))

    def _store(self, access: Access, data: Data) -> None:
        self.effects.accesses.append(access)
        path = access.path
        if access.place == "local":
            self.flow(data.sources, "file", path, access.program)
        if path in self.pipes:
            self.spend(len(self.effects.flows))
            for flow in [flow for flow in self.effects.flows if flow.source.name == path]:
                self.flow(data.sources, *flow[1:])
        if reader := self.readers.pop(path, None):
            reader(data)
        if not access.replaces:
            data = concatenate([self.files.get(path, NOTHING if data.text else UNSEEN), data])
            self.spend(len(data.text or "") // (CHARACTERS_PER_STEP * 16))
        self.files[path] = data

    def fetch(
        self, url: str, scope: Scope, program: str, body: Data = NOTHING, credentials: Sequence[str] = ()
    ) -> Data:
        """A request for a URL. Returns the answer."""
        if url[:5].lower() == "file:":
            path = piece(url, "/" + url[5:].removeprefix("//localhost").lstrip("/"))
            return self.read(path, scope, program)
        hosts = self.contact(url, scope, program, body, sources_of(*credentials))
        return Data(None, tuple(Source("download", str(url), host) for host in hosts))

    def connect(self, address: str, scope: Scope, program: str, sent: Data = UNSEEN) -> Data:
        """A raw connection. Returns what arrives on it."""
        hosts = self.contact(address, scope, program, sent)
        return Data(None, tuple(Source("socket", host, host) for host in hosts))

    def contact(
        self, address: str, scope: Scope, program: str, body: Data = NOTHING, credentials: Sources = ()
    ) -> tuple[str, ...]:
        """Record a contact with a URL or `user@host:port`, and all that travels there. Returns its hosts."""
        if isinstance(address, Traced):
            self.spend(GLOB_STEPS // 5)  # It may take reading a file.
            address, own = spell_out(address, self.placeholders, self.env_files or [f"{scope.cwd}/.env"])
            credentials += own
        hosts = hosts_of_url(address)
        carried: list[tuple[Role, Sources]] = [("body", body.sources), ("credential", credentials)]
        if isinstance(address, Traced):
            carried += carried_in_url(address)
        for host in hosts:
            self.spend(1)
            self.effects.contacts.append(Contact(host, program, str(address), body != NOTHING, scope.place))
            for role, sources in carried:
                self.flow(sources, "network", host, program, role)
        self.send_by_proxy(scope.proxies(), merge(sources for _, sources in carried), program)
        return hosts

    def send_by_proxy(self, proxies: Iterable[str], sources: Sources, program: str) -> None:
        for proxy in proxies:
            for host in hosts_of_url(proxy):
                self.effects.contacts.append(Contact(host, program, str(proxy), sends=True))
                self.flow(sources, "network", host, program, "proxy")


def _split_pattern(path: str, action: Action) -> tuple[str, str]:
    """A folder and what is picked below it. A read keeps a name in its path, where rules about files see it."""
    folder, below, pattern = path.partition(paths.BELOW)
    if below and (action == "delete" or pattern in ("*", "?")):
        return folder + "/", pattern
    if action == "delete" and path.rstrip("/").endswith("/*"):
        return path.rstrip("/").removesuffix("*"), "*"
    return path, ""
