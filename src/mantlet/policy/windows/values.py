"""What PowerShell's expressions give, as far as it can be known, and the operators that disguise a command."""

import re
from collections.abc import Iterable

from mantlet.errors import LimitError
from mantlet.policy.effects.data import (
    UNKNOWN,
    Data,
    Sources,
    Traced,
    as_data,
    is_known,
    join,
    merge,
    sources_of,
    traced,
)
from mantlet.shell.powershell_tree import Block

Item = str | Block | dict[str, "Value"]
Value = list[Item]
"""Everything is a list, as it is in a pipeline. An object is an unknown string that remembers its sources."""

MOST_ITEMS = 20_000
MOST_CHARACTERS = 4_000_000


def unknown(sources: Sources = ()) -> Value:
    return [Traced(UNKNOWN, sources, known=False)]


def words(value: Iterable[Item]) -> list[str]:
    return [_word(item) for item in value]


def _word(item: Item) -> str:
    if isinstance(item, dict):
        return join([join([key, text(value)], "=") for key, value in item.items()], "; ")
    return "{" + item.source + "}" if isinstance(item, Block) else item


def text(value: Value, separator: str = " ") -> str:
    pieces = words(value)
    check_size(sum(map(len, pieces)) + len(separator) * len(pieces))
    return pieces[0] if len(pieces) == 1 else join(pieces, separator)


def check_size(characters: int, items: int = 0) -> None:
    if characters > MOST_CHARACTERS or items > MOST_ITEMS:
        raise LimitError("it builds more text than can be judged")


def sources(*values: Value) -> Sources:
    return merge(sources_of(*words(value)) for value in values)


def as_stream(value: Value) -> Data:
    whole = text(value, "\n")
    return Data(None, sources_of(whole)) if whole == UNKNOWN else as_data(whole)


def from_stream(data: Data) -> Value:
    if data.text is None:
        return unknown(data.sources)
    return [traced(data.text.rstrip("\n"), data.sources, is_known(data.text))] if data.text else []


def number(word: str) -> int | None:
    return int(word, 16 if "x" in word else 10) if re.fullmatch(r"-?\d{1,9}|0x[0-9A-Fa-f]{1,8}", word) else None


def operate(left: Value, operator: str, right: Value) -> Value:
    check_size(0, len(left) + len(right))
    if operator == ",":
        return left + right
    if operator == "+":
        return left + right if len(left) != 1 or not isinstance(left[0], str) else [text([left[0], text(right)], "")]
    if operator == "-join":
        return [text(left, text(right))]
    if operator == "[" and len(left) == 1 and isinstance(left[0], dict):
        return left[0].get(text(right).lower(), [])
    origin, subject, operands = sources(left, right), words(left), words(right)
    result = _computed(subject, operator, operands) if subject and operands else None
    if result is None or (operator != "-f" and not all(map(is_known, subject + operands))):
        return unknown(origin)
    return [traced(each, origin, all(map(is_known, subject + operands))) for each in result]


def _computed(subject: list[str], operator: str, operands: list[str]) -> list[str] | None:
    numbers = [found for found in map(number, operands) if found is not None]
    if operator == "-f":
        check_size(subject[0].count("{") * max(map(len, operands)))
        return [re.sub(r"\{(\d{1,3})\}", lambda slot: "".join(operands[int(slot[1]) :][:1]), subject[0])]
    if operator in ("-replace", "-creplace", "-ireplace", "replace", "-split", "split"):
        old = operands[0]
        if operator[0] == "-":
            # A pattern could take any time, so only one that spells out its text is followed.
            if re.search(r"(?<!\\)[][.*+?(){}|^$]|\\\w", old):
                return None
            old = re.sub(r"\\(.)", r"\1", old)
        new = "".join(operands[1:2])
        check_size(sum(map(len, subject)) * (1 + len(new)))
        if "split" in operator:
            return [part for each in subject for part in (each.split(old) if old else each)]
        return [each.replace(old, new) if old else each for each in subject]
    if operator == ".." and numbers and (first := number(subject[0])) is not None and abs(numbers[0] - first) < 1000:
        step = 1 if numbers[0] >= first else -1
        return [str(each) for each in range(first, numbers[0] + step, step)]
    if operator == "[" and len(numbers) == len(operands):
        # A list of one cannot be told from a string. Its first or last is taken for the whole.
        items = subject if len(subject) > 1 or numbers in ([0], [-1]) else subject[0]
        return [items[index] for index in numbers if -len(items) <= index < len(items)]
    return None


def cast(type_name: str, value: Value) -> Value:
    if type_name not in ("char", "char[]"):
        return value
    codes = [(word, number(word) if is_known(word) else None) for word in words(value)]
    return [word if code is None or not 0 <= code < 0x110000 else chr(code) for word, code in codes]
