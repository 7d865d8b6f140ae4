"""Which variables of a `.env` file or an environment hold secrets.

The file is read here and not by python-dotenv, which tells neither how a value is spelled nor what the lines that it
cannot parse hold.
"""

from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from mantlet.detect import shapes
from mantlet.detect.lazy import LazyPattern
from mantlet.detect.naming import Secrecy, context_kind, label_of, read_name
from mantlet.detect.span import SECRET_TYPES, Kind, KnownValue, Span

_ENTRY = LazyPattern(
    r"""(?mx) ^[\ \t\ufeff]* (?P<comment>\#+[\ \t]*)? (?:(?i:export|set|setx|env)[\ \t]+|\$env:|-\ )?
    ["']?(?P<name>[^\s=:\#"']+)["']? [\ \t]* (?:[:?+]?=|:(?=[\ \t])) (?:[\ \t]+(?!\#))?
    (?: (?:"(?P<double>(?:\\[\s\S]|[^"\\])*+)" | '(?P<single>(?:\\'(?![\ \t]*\r?$)|[^'])*+)' | `(?P<backtick>[^`]*+)`)
        (?=[\ \t;,]*(?:\#|\r?$))
      | (?P<bare>(?:[^\s]|[\ \t]++(?=[^\s\#]))*+) )"""
)
_HOST = LazyPattern(r"(?:[a-z][a-z0-9+.-]*://(?:[^/\s]*@)?)?([A-Za-z0-9][\w.-]*)(?:[:/?]|\Z)")
_URL_PIECE = LazyPattern(r"(?<=[/=])[\w%+~-]{20,}")
_DEFAULT = LazyPattern(r"\$\{\w+:?-([^${}]+)\}")
_WHOLE_REFERENCE = LazyPattern(r"\$[A-Z_][A-Z0-9_]*\Z|.*\$\{\w+[^}]*\}|\$\(.*\)\Z|<.*>\Z|\{\{.*\}\}\Z|(?:op|vault)://")
_SWITCHES = frozenset({"true", "false", "yes", "no", "on", "off", "null", "none", "nil", "undefined", "0", "1"})
_HOST_WORDS = frozenset({"host", "hostname", "url", "uri", "endpoint", "server", "domain", "addr", "address"})
_CHECKSUM_WORDS = frozenset({"sha", "commit", "revision", "rev", "digest", "checksum", "version"})
_GENERIC_WORDS = frozenset({"next", "public", "vite", "react", "app", "expo", "nuxt"})
_LONGEST_WORD = 13

Scan = Callable[[str], list[Span]]


class Variable(NamedTuple):
    name: str
    spelling: str
    value: str


def parse_env_file(text: str) -> Iterator[Variable]:
    """Also lines that are commented out: an old secret often still works."""
    for entry in _ENTRY.finditer(text.replace("\r", "\n") if "\n" not in text else text):
        style = entry.lastgroup or "bare"
        spelling = entry[style]
        if style == "double":
            yield Variable(entry["name"], spelling, shapes.unescape(spelling) or spelling)
        elif style == "single":
            yield Variable(entry["name"], spelling, spelling.replace("\\'", "'"))
        elif not (entry["comment"] and " " in spelling):  # That is a sentence.
            is_open_quote = spelling[:1] in ("'", '"') and spelling.count(spelling[0]) == 1
            yield Variable(entry["name"], spelling[is_open_quote:], spelling[is_open_quote:])


class VariableJudge:
    def __init__(self, scan: Scan, least_strong: int) -> None:
        self._scan = scan
        self._least_strong = least_strong

    def in_env_file(self, text: str) -> list[KnownValue]:
        variables = list(parse_env_file(text))
        values = self._secrets(variables, "env-file", any_name=True)
        spellings = {known.spelling for known in values}
        for span in self._scan(text):  # Whatever stands in comments and in lines that are no assignment.
            spelling = text[span.start : span.end]
            if span.type in SECRET_TYPES and span.reach != "here" and spelling not in spellings:
                values.append(KnownValue(spelling, span.kind, span.decoded))
        return values

    def in_environment(self, environ: Mapping[str, str]) -> list[KnownValue]:
        variables = [Variable(name, value, value) for name, value in environ.items() if name not in ("PWD", "OLDPWD")]
        return self._secrets(variables, "environment", any_name=False)

    def _secrets(self, variables: list[Variable], rule: str, any_name: bool) -> list[KnownValue]:
        hosts = _hosts_by_prefix(variables)
        plain = {each.value for each in variables if not read_name(each.name).secrecy}
        values = []
        for variable in variables:
            for known in self._secrets_of(variable, rule, any_name):
                kind = known.kind
                if not kind.nearby_hosts:
                    kind = kind._replace(nearby_hosts=tuple(hosts.get(_prefix(variable.name), ())))
                # A password that is also the name of the user or the database cannot be hidden everywhere.
                is_common = known.spelling in plain and not shapes.looks_random(known.spelling)
                values.append(known._replace(kind=kind, name=variable.name, strong=known.strong and not is_common))
        return values

    def _secrets_of(self, variable: Variable, rule: str, any_name: bool) -> list[KnownValue]:
        name, spelling, value = variable
        if default := _DEFAULT.fullmatch(value):
            spelling = value = default[1]
        secrecy = read_name(name).secrecy
        if not value.strip() or value.lower() in _SWITCHES or not (secrecy or any_name or "://" in value):
            return []
        decoded = value if value != spelling else None
        inner = [span for span in self._scan(spelling) if span.type in SECRET_TYPES]
        if inner and (inner[0].start, inner[0].end) == (0, len(spelling)):
            return [KnownValue(spelling, inner[0].kind, decoded)]
        is_compound = value.startswith("{") or "-----BEGIN" in value or "://" in value or value.count("=") > 2
        if not (inner and is_compound) and self._is_secret(name, value, any_name):
            return [KnownValue(spelling, _kind(rule, name), decoded, strong=self._is_strong(value))]
        parts = [
            KnownValue(spelling[span.start : span.end], span.kind, span.decoded, strong=span.reach != "here")
            for span in inner
        ]
        if not parts and any_name and "://" in value:  # A webhook's address is its own password.
            pieces = filter(shapes.looks_random, _URL_PIECE.findall(spelling.partition("://")[2]))
            host = _HOST.match(value)
            kind = _kind(rule, name)._replace(nearby_hosts=(host[1].lower(),) if host else ())
            return [KnownValue(piece, kind) for piece in pieces]
        return parts

    def _is_secret(self, name: str, value: str, any_name: bool) -> bool:
        secrecy = read_name(name).secrecy
        if _WHOLE_REFERENCE.match(value) or shapes.PLACEHOLDER.search(value) or shapes.is_filler(value):
            return False
        if secrecy > Secrecy.TOKEN:
            return not (shapes.is_setting(value) and ("/" in value or "\\" in value))
        if shapes.is_setting(value) and not (secrecy and value.isdigit() and len(value) >= self._least_strong):
            return False
        if shapes.looks_random(value) and value.count(" ") * 10 < len(value):
            is_checksum = _CHECKSUM_WORDS.intersection(shapes.words_of(name)[-1:])
            return bool(secrecy) or (
                any_name and not is_checksum and not _HOST_WORDS.intersection(shapes.words_of(name))
            )
        if not secrecy or shapes.is_stand_in(value) or len(value) < self._least_strong:
            return False
        is_last_word = shapes.words_of(name)[-1].endswith(("key", "token", "salt"))
        return any(map(str.isdigit, value)) or (is_last_word and secrecy is Secrecy.TOKEN)

    def _is_strong(self, value: str) -> bool:
        if len(value) < self._least_strong:
            return False
        is_word = value.isalpha() and value.isascii() and len(value) <= _LONGEST_WORD and value[1:].islower()
        is_counting = value in "01234567890"
        return shapes.looks_random(value) or not (is_word or is_counting or shapes.is_stand_in(value))


def _kind(rule: str, name: str) -> Kind:
    kind = context_kind(rule, name, read_name(name).vendor)
    return kind._replace(type="ENV_VAR_SECRET", rule=rule, label=label_of(name))


def _prefix(name: str) -> str:
    """What variables of one service share: `DB` in `DB_HOST` and `DB_PASSWORD`, `PG` in `PGHOST`."""
    words = [word for word in shapes.words_of(name) if word not in _GENERIC_WORDS]
    if len(words) == 1:
        return words[0].removesuffix("password").removesuffix("host") if words[0].startswith("pg") else ""
    return words[0] if words else ""


def _hosts_by_prefix(variables: list[Variable]) -> dict[str, dict[str, None]]:
    hosts: dict[str, dict[str, None]] = {}
    for name, _, value in variables:
        names_host = _HOST_WORDS.intersection(shapes.words_of(name)[-1:]) or name == "PGHOST"
        if names_host and (prefix := _prefix(name)) and (host := _HOST.match(value)):
            hosts.setdefault(prefix, {})[host[1].lower()] = None
    return hosts
