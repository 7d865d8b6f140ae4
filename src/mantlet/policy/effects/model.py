"""What a call would do. Rules match these effects, never the text of the call.

A part of a word that cannot be known stays as it was written: `$NAME`, or `$(…)` for a command's output.
"""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

Place = Literal["local", "remote", "container"]
Action = Literal["read", "list", "write", "delete"]
"""`list` sees only the names in a folder."""

SourceKind = Literal[
    "file", "download", "socket", "decoded", "variable", "setting", "environment", "output", "placeholder"
]
SinkKind = Literal["code", "network", "file", "program", "printed", "tool", "repository"]
Role = Literal["", "credential", "address", "name", "body", "proxy", "code"]
"""How data travels to a host: to log in, in the URL or the DNS name, as a message, by proxy, or as code sees fit."""

Selection = Literal["all", "unignored", "tracked", "staged"]
Edits = tuple[tuple[str, str], ...]
"""Each old text that an edit or a patch replaces, with its new text."""

_KEEP_LINES_WHOLE = ("pick", "within", "assigned")

NO_VARIABLES: Mapping[str, str] = frozendict()


class Run(NamedTuple):
    """A program with its words. A wrapper such as `sudo` is a run, and so is the command inside it."""

    program: str
    """Its name in lower case, without folder or `.exe`."""
    args: tuple[str, ...]
    """Its words, less the global options before a subcommand: `git -C app push` has `("push",)`."""
    cwd: str
    place: Place = "local"
    options: tuple[str, ...] = ()
    """The global options that `args` leaves out."""
    stdin: str | None = None
    """Its standard input, where the call spells that out."""
    wrappers: tuple[str, ...] = ()
    """The programs that it runs under, outermost first."""
    variables: Mapping[str, str] = NO_VARIABLES
    """The assignments in front of it."""

    def __str__(self) -> str:
        return " ".join((self.program, *self.options, *self.args))


class Access(NamedTuple):
    action: Action
    path: str
    """Absolute, with `/` between its parts and symbolic links followed, unless it is not `known`."""
    named: str
    """The same, before links were followed."""
    program: str
    """The program or tool that does it."""
    recursive: bool = False
    place: Place = "local"
    known: bool = True
    """False when a part of the path is out of sight, as in `$DIR/cache`."""
    pattern: str = ""
    """Set when only what matches this below `path` is meant, as with `find . -name '*.pyc' -delete`."""
    content: str | None = None
    """The text that a write puts there, where the call spells that out."""
    replaces: bool = False
    """The write discards what the file held, as `>` does and `>>` or an edit does not."""
    edits: Edits = ()


class Contact(NamedTuple):
    host: str
    """Lower case, with addresses in their usual spelling and no brackets. Empty when it is out of sight."""
    program: str
    url: str = ""
    sends: bool = False
    """It carries more than an address: a body, an upload or an open connection."""
    place: Place = "local"
    implied: bool = False
    """The call does not name the host: it is the program's own service."""


class Step(NamedTuple):
    """A filter that lines pass through. `replay` knows each kind and its words."""

    program: str
    kind: Literal["pick", "extract", "within", "assigned", "without", "cut", "awk", "sed", "trim"]
    words: tuple[str, ...]
    suspect: bool = False
    """If it cannot be replayed, it is taken to disguise what it gets."""

    @property
    def alters(self) -> bool:
        return self.kind not in _KEEP_LINES_WHOLE


class Source(NamedTuple):
    """Where data comes from."""

    kind: SourceKind
    name: str = ""
    """file: the path. download: the URL. socket: the host. variable: its name. placeholder: its token.
    setting: the file that a variable may have been loaded from.
    decoded: the decoder. output: the command that printed it, for programs that are not plain filters."""
    host: str = ""
    """The host of a download or socket."""
    disguised_by: str = ""
    """The program that changed it on the way, so that masking would no longer recognise a secret in it."""
    steps: tuple[Step, ...] = ()
    """The filters that its lines went through first."""

    @property
    def may_be_disguised(self) -> bool:
        for step in self.steps:
            if step.kind not in _KEEP_LINES_WHOLE:
                return True
        return bool(self.disguised_by)


class Flow(NamedTuple):
    """Data that reaches a sink, however many pipes, variables and files lie between."""

    source: Source
    sink: SinkKind
    target: str
    """code, program: the program. network: the host, or nothing if unknown. file: the path. tool: its name.
    repository: the folder that git runs in."""
    program: str = ""
    """The program or tool that delivers it."""
    role: Role = ""


class Hidden(NamedTuple):
    """Something that would run, and cannot be judged."""

    kind: Literal["unparsed", "dynamic", "limit"]
    reason: str
    subject: str = ""


class Script(NamedTuple):
    """Code that would run: a file, or text that the call holds."""

    language: str
    """`shell`, `python`, `node`, `perl`, `ruby`, `php`, or nothing when a file is run by its own name."""
    path: str = ""
    code: str | None = None
    given: tuple[Source, ...] = ()
    """What it is handed in its words, variables and standard input."""


class Staging(NamedTuple):
    """Files that git would take into the repository."""

    cwd: str
    files: Selection
    pathspecs: tuple[str, ...]


class Effects:
    __slots__ = ("accesses", "contacts", "flows", "hidden", "kind", "runs", "scripts", "shown", "stagings", "tool")

    def __init__(self, tool: str, kind: str) -> None:
        self.tool = tool
        self.kind = kind
        """The tool's name in OpenCode 1.x, whichever host it came from; or `mcp`, or `unknown`."""
        self.runs: list[Run] = []
        self.accesses: list[Access] = []
        self.contacts: list[Contact] = []
        self.flows: list[Flow] = []
        self.scripts: list[Script] = []
        self.hidden: list[Hidden] = []
        self.stagings: list[Staging] = []
        self.shown: list[Source] = []
        """The files whose text reaches the model as it is."""

    def describe(self) -> list[dict[str, Any]]:
        """Each effect once, for people and for JSON. It can hold secrets: mask it before it is shown."""
        lines = [("run", _placed(str(run), run.place)) for run in self.runs]
        lines += [(access.action, _placed(_extent(access), access.place)) for access in self.accesses]
        lines += [("contact", contact.host or "an unknown host") for contact in self.contacts]
        lines += [("flow", _route(flow)) for flow in self.flows if _is_telling(flow)]
        lines += [("hidden", hidden.reason) for hidden in self.hidden]
        return [{"effect": effect, "subject": subject} for effect, subject in dict.fromkeys(lines)]


def _placed(text: str, place: Place) -> str:
    return text if place == "local" else f"{text} ({place})"


def _extent(access: Access) -> str:
    if access.pattern:
        return f"{access.pattern} below {access.path}"
    return f"{access.path} and all below it" if access.recursive else access.path


def _is_telling(flow: Flow) -> bool:
    return flow.sink != "program" and flow.source.kind != "setting"


def _route(flow: Flow) -> str:
    return " ".join(filter(None, (flow.source.kind, flow.source.name, "->", flow.sink, flow.target)))
