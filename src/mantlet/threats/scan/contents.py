"""Judges the contents of one target: its code, its package.json and its guides."""

import re
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from mantlet.settings import Settings
from mantlet.threats.documents import parse_manifest, table
from mantlet.threats.scan import rules
from mantlet.threats.scan.matching import rules_broken, signals_in
from mantlet.threats.scan.model import Mark
lazy from mantlet.threats.injection import inspect

if TYPE_CHECKING:
    from mantlet.threats.feeds import Feeds

_INSTALL_HOOKS = ("preinstall", "install", "postinstall", "prepare", "preuninstall", "uninstall", "postuninstall")
_TESTS = r"(?:^|/)(?:tests?|__tests__|spec|fixtures|__fixtures__)/|[._](?:test|spec)\.\w+$|(?:^|/)test[_-][^/]*$"
_URL = rb"(?i)https?://[^\s\"'`<>\\)\]]{4,2000}"
_FOLLOWED_BYTES = 300_000


def marks_in_files(files: Mapping[str, bytes], single_name: str, feeds: Feeds | None) -> list[Mark]:
    """`single_name` is the file's name, if the target is one file."""
    places = {name: _place_of(name or single_name) for name in files}
    signals = {name: signals_in(data, places[name]) for name, data in files.items() if not re.search(_TESTS, name)}
    # Tests are full of harmful-looking strings, and count only when something else would run them.
    loaders = [name for name, found in signals.items() if "loads_tests" in found]
    for loader in loaders:
        lines = b" ".join(
            files[loader][end - 1 : end + 80].partition(b"\n")[0] for end in signals[loader]["loads_tests"]
        )
        words = set(re.findall(r"[\w-]+", lines.decode(errors="replace"))) | {"index"}
        for name in files.keys() - signals.keys():
            if name.rpartition("/")[2].partition(".")[0] in words:
                signals[name] = signals_in(files[name], places[name])
                loaders += [name] if "loads_tests" in signals[name] else []
    code = [files[name] for name in signals if places[name] == "code"]
    is_small = sum(map(len, code)) <= _FOLLOWED_BYTES

    marks: list[Mark] = []
    for name, found in signals.items():
        data, place = files[name], places[name]
        if place == "manifest":
            marks += _in_manifest(name, data)
        else:
            others = code if is_small else [data] if len(data) <= _FOLLOWED_BYTES else []
            broken = rules_broken(data, place, found, others)
            marks += [_mark(rule, name, _line(data, offset)) for rule, offset in broken.items()]
        if place == "guide":
            marks += _in_guide(name, data)
        marks += _listed_urls(name, data, feeds)
    return marks


def marks_in_command(command: str, feeds: Feeds | None) -> list[Mark]:
    data = command.encode(errors="replace")
    broken = rules_broken(data, "command", signals_in(data, "command"), [data])
    return [*(_mark(rule, "", 0) for rule in broken), *_listed_urls("", data, feeds)]


def _place_of(name: str) -> str:
    return "manifest" if name.endswith("package.json") else "guide" if name.lower().endswith(".md") else "code"


def _in_manifest(name: str, data: bytes) -> Iterator[Mark]:
    scripts = table(parse_manifest(data.decode(errors="replace")), "scripts")
    for hook in _INSTALL_HOOKS:
        command = str(scripts.get(hook, ""))
        called = re.findall(r"(?:npm|pnpm|yarn|bun) (?:run )?([\w:-]+)", command)
        command = "\n".join([command, *(str(scripts.get(other, "")) for other in dict.fromkeys(called))])
        script = command.encode(errors="replace")
        found = signals_in(script, "command")
        for rule in rules_broken(script, "command", found, [script]) or rules_broken(script, "install", found, []):
            reason = f'Its "{hook}" script runs on installation. {rules.load().rules[rule].reason}'
            yield Mark("scan.install-script", reason, name, _line(data, data.find(b'"%b"' % hook.encode()) + 1))


def _in_guide(name: str, data: bytes) -> Iterator[Mark]:
    findings = inspect(data.decode(errors="replace"), Settings())
    return (Mark(finding.rule, finding.reason, name, 0) for finding in findings)


def _listed_urls(name: str, data: bytes, feeds: Feeds | None) -> Iterator[Mark]:
    for url in dict.fromkeys(re.findall(_URL, data)) if feeds else ():
        if feeds and (feed := feeds.listing(url.decode(errors="replace").rstrip(".,;"))):
            reason = f"It holds an address that the feed {feed} lists as malicious."
            yield Mark("scan.listed-url", reason, name, _line(data, data.find(url) + 1))
            return


def _mark(rule: str, name: str, line: int) -> Mark:
    return Mark(rule, rules.load().rules[rule].reason, name, line)


def _line(data: bytes, end: int) -> int:
    return data.count(b"\n", 0, max(0, end - 1)) + 1
