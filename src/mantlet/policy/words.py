"""Patterns over a program's words, such as `git push --force|-f !--dry-run`. docs/rules.md gives the syntax.

No table says which options take a value. The word after an option counts both as its value and as an operand
that a pattern may step over.
"""

from collections.abc import Iterable, Sequence
from functools import lru_cache

from mantlet.policy.effects.model import Run
from mantlet.policy.wildcards import Wildcards

_ANY_OPERANDS = "..."
_SUBCOMMANDS = ".."
_NO_MORE_OPERANDS = "$"

_MOST_SUBCOMMANDS = 6
_HARMLESS_VERBS = Wildcards(
    """get list ls describe show view cat help explain find grep query lookup info status wait echo print create add new
    generate init install set put cp copy upload download test send completion search pub publish
    get-* list-* describe-* create-* put-* *:get *:list *:info *:set *:create *:add""".split()  # noqa: SIM905
)

# As the first word, these say that the rest is about the tool's own files on this machine.
_OWN_AFFAIRS = frozenset({"cache", "config", "alias", "extension", "components", "telemetry", "analytics", "history"})

_REHEARSALS = ("--dry-run", "--dryrun", "--dry_run", "-dry-run", "-whatif", "-WhatIf", "--what-if", "--preview-only")
_FOR_REAL = frozenset({"false", "none", "no", "0", "$false"})
_HELP = frozenset({"--help", "-help", "-?", "/?", "--usage"})
_H_IS_NOT_HELP = frozenset({"shutdown", "halt", "poweroff", "reboot"})


class Words:
    """A run's words, sorted into options and operands."""

    __slots__ = ("every", "maybe_values", "operands", "options")

    def __init__(self, run: Run, ignore_case: bool = False) -> None:
        self.every: Sequence[str] = run.options + run.args
        if ignore_case:
            self.every = [word.lower() for word in self.every]
        self.operands: list[str] = []
        self.maybe_values: set[int] = set()
        """The positions of operands that follow an option."""
        self.options: dict[str, list[str]] = {}
        """Each option with its possible values, in lower case."""
        waiting: Iterable[str] = ()
        for position, word in enumerate(self.every):
            if word == "--":
                self.operands += self.every[position + 1 :]
                break
            if _is_option(word, ignore_case):
                waiting = self._add_option(word, ignore_case)
                continue
            for name in waiting:
                self.options[name].append(word.lower())
                self.maybe_values.add(len(self.operands))
            self.operands.append(word)
            waiting = ()

    def _add_option(self, word: str, ignore_case: bool) -> Iterable[str]:
        """Returns the names whose value the next word may be."""
        separator = ":" if ignore_case and ":" in word.partition("=")[0] else "="
        name, has_value, value = word.partition(separator)
        name = _with_dash(name)
        self.options.setdefault(name, []).extend([value.lower()] if has_value else [])
        waiting = [] if has_value else [name]
        if ignore_case or word[1] == "-" or len(name) <= 2:
            return waiting
        letters = name[1:] if name[1:].isalnum() and len(name) < 12 else name[1]
        for position, letter in enumerate(letters, 2):
            values = self.options.setdefault(f"-{letter}", [])
            if position < len(word):
                values.append(word[position:].lower())
            else:
                waiting.append(f"-{letter}")
        return waiting

    def only_rehearse(self, program: str) -> bool:
        """Whether the program is asked for its help, or for what it would do."""
        if not _HELP.isdisjoint(self.options):
            return True
        if self.every and self.every[-1] == "-h" and "-h" in self.options:
            return program not in _H_IS_NOT_HELP
        if "--no-dry-run" in self.options:
            return False
        return any(name in self.options and _FOR_REAL.isdisjoint(self.options[name]) for name in _REHEARSALS)


def _is_option(word: str, ignore_case: bool) -> bool:
    if len(word) < 2:
        return False
    return word[0] == "-" or (ignore_case and word[0] == "/" and "/" not in word[1:].partition(":")[0])


def _with_dash(option: str) -> str:
    """Windows programs take `/force` and `-force` alike."""
    return "-" + option[1:] if option[:1] == "/" else option


class Term:
    """One choice of words that may stand anywhere: an option, an operand or, after `~`, any word."""

    __slots__ = ("choices", "kind", "values")

    def __init__(self, text: str, ignore_case: bool) -> None:
        self.values: Wildcards | None = None
        if text.startswith("~") and len(text) > 1:
            self.kind, text = "word", text[1:]
        elif _is_option(text.partition("|")[0].partition("=")[0], ignore_case):
            self.kind = "option"
            text, _, values = text.partition("=")
            text = "|".join(map(_with_dash, text.split("|")))
            self.values = Wildcards(values.lower().split("|")) if values else None
        else:
            self.kind = "operand"
        self.choices = Wildcards((text.lower() if ignore_case else text).split("|"))

    def found_in(self, words: Words) -> bool:
        if self.kind != "option":
            return self.choices.any_of(words.every if self.kind == "word" else words.operands)
        if self.values is None:
            return self.choices.any_of(words.options)
        return any(name in self.choices and self.values.any_of(values) for name, values in words.options.items())


@lru_cache(maxsize=4096)
def term(text: str, ignore_case: bool) -> Term:
    """Many patterns share a long list of verbs, which is then sorted only once."""
    return Term(text, ignore_case)


def programs_of(pattern: str) -> list[str]:
    return pattern.split(maxsplit=1)[0].lower().split("|")


class Pattern:
    """The terms of a pattern, after its program."""

    __slots__ = ("_absent", "_present", "_steps", "triggers")

    def __init__(self, pattern: str, unless: Iterable[str] = (), ignore_case: bool = False) -> None:
        self._steps: list[Wildcards | str] = []
        self._present: list[Term] = []
        self._absent = [term(text, ignore_case) for text in unless]
        self.triggers: Iterable[str] = ()
        """Unless this is empty, the pattern cannot match without one of these words, in lower case."""
        for text in pattern.split()[1:]:
            if text in (_ANY_OPERANDS, _SUBCOMMANDS, _NO_MORE_OPERANDS):
                self._steps.append(text)
            elif text.startswith("!"):
                self._absent.append(term(text[1:], ignore_case))
            else:
                self._require(term(text, ignore_case))

    def _require(self, required: Term) -> None:
        if required.kind == "operand":
            self._steps.append(required.choices)
        else:
            self._present.append(required)
        if required.kind != "option" and required.choices.only_literals:
            self.triggers = {word.lower() for word in required.choices.literals}

    def matches(self, words: Words) -> bool:
        for required in self._present:
            if not required.found_in(words):
                return False
        return self._operands_follow(words) and not any(absent.found_in(words) for absent in self._absent)

    def _operands_follow(self, words: Words) -> bool:
        operands = words.operands
        positions: Sequence[int] = _past_values([0], words.maybe_values)
        for step in self._steps:
            if not isinstance(step, str):
                matched = [at + 1 for at in positions if at < len(operands) and operands[at] in step]
                positions = _past_values(matched, words.maybe_values)
            elif step == _ANY_OPERANDS:
                positions = range(positions[0], len(operands) + 1)
            elif step == _SUBCOMMANDS:
                positions = _subcommands(positions[0], words)
            else:
                return positions[-1] == len(operands)
            if not positions:
                return False
        return True


def _subcommands(start: int, words: Words) -> list[int]:
    """Where a verb may stand: after the names of groups, and not after another verb, whose object it would be."""
    positions: list[int] = []
    groups = 0
    for at in range(start, len(words.operands)):
        word = words.operands[at]
        is_name = "/" not in word and " " not in word
        if is_name and "." not in word:
            positions.append(at)
        if at not in words.maybe_values:
            groups += 1
            if (
                not is_name
                or word in _HARMLESS_VERBS
                or groups > _MOST_SUBCOMMANDS
                or (not at and word in _OWN_AFFAIRS)
            ):
                break
    return positions


def _past_values(positions: Sequence[int], maybe_values: set[int]) -> Sequence[int]:
    """The positions, and those reached from them by stepping over what may be options' values; in order."""
    if not maybe_values:
        return positions
    reachable: list[int] = []
    for position in positions:
        if reachable and position <= reachable[-1]:
            continue
        reachable.append(position)
        while position in maybe_values:
            position += 1
            reachable.append(position)
    return reachable
