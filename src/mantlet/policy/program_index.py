"""The `run` patterns of all rules, by program and then by a word that each needs."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from mantlet.policy.effects.model import Run
from mantlet.policy.rule import Rule
from mantlet.policy.wildcards import Wildcards, any_case, is_wild
from mantlet.policy.words import Pattern, Words, programs_of


class _Entry(NamedTuple):
    rule: Rule
    pattern: Pattern


class _Table(NamedTuple):
    always: list[_Entry]
    by_word: dict[str, list[_Entry]]


class ProgramIndex:
    def __init__(self, rules: Sequence[Rule]) -> None:
        self._named: dict[str, list[tuple[Rule, str]]] = {}
        self._wild: list[tuple[Wildcards, Rule, str]] = []
        for rule in rules:
            for pattern in rule.run:
                programs = programs_of(pattern)
                if is_wild("".join(programs)):
                    self._wild.append((Wildcards(programs), rule, pattern))
                    continue
                for program in programs:
                    self._named.setdefault(program, []).append((rule, pattern))
        self._table = lru_cache(maxsize=1024)(self._build_table)

    def rules_for(self, run: Run) -> Sequence[Rule]:
        entries, by_word = self._table(run.program)
        if by_word:
            for word in dict.fromkeys(map(str.lower, run.options + run.args)):
                if word in by_word:
                    entries = entries + by_word[word]
        if not entries:
            return ()
        sorted_words: dict[bool, Words] = {}
        found: list[Rule] = []
        for rule, pattern in entries:
            if rule.ignore_case not in sorted_words:
                sorted_words[rule.ignore_case] = Words(run, rule.ignore_case)
            words = sorted_words[rule.ignore_case]
            # A program that is handed code runs it, whatever options follow.
            if pattern.matches(words) and (rule.text or not words.only_rehearse(run.program)) and rule not in found:
                found.append(rule)
        return found

    def _build_table(self, program: str) -> _Table:
        table = _Table([], {})
        wild = [(rule, text) for programs, rule, text in self._wild if program in programs]
        for rule, text in self._named.get(program, []) + wild:
            if program in any_case(rule.not_by):
                continue
            entry = _Entry(rule, _pattern(text, rule.unless, rule.ignore_case))
            for word in entry.pattern.triggers:
                table.by_word.setdefault(word, []).append(entry)
            if not entry.pattern.triggers:
                table.always.append(entry)
        return table


_pattern = lru_cache(maxsize=4096)(Pattern)
