"""JSON as it crosses the wire. Only the standard library takes the lone surrogates that JavaScript clients send."""

import json
from typing import Any

from mantlet import limits
from mantlet.errors import LimitError, MantletError

Json = dict[str, Any]

_TOO_DEEP = f"The JSON is nested deeper than the limit of {limits.JSON_NESTING} levels."
_LONG_PARSE_BYTES = limits.MIB
_ENCODER = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), check_circular=False)


class FormatError(MantletError):
    """A body is not what its format says, so Mantlet cannot tell where its text stands."""


def parse_object(data: bytes) -> Json:
    # The parser keeps other threads waiting until it calls back into Python.
    let_threads_run = (lambda value: value) if len(data) > _LONG_PARSE_BYTES else None
    try:
        value = json.loads(data, object_hook=let_threads_run)
    except RecursionError:
        raise LimitError(_TOO_DEEP) from None
    except json.JSONDecodeError as error:
        raise FormatError(f"The body is not JSON: {error}.") from None
    except ValueError:
        raise FormatError("The body is not JSON: it is not UTF-8 text, or holds an overlong number.") from None
    if not isinstance(value, dict):
        raise FormatError("The body is not a JSON object.")
    return value


def parse_arguments(text: str) -> Json | None:
    """A tool call's arguments; None unless every parser would read them as this same object."""
    try:
        value = json.loads(text if text.strip() else "{}", object_pairs_hook=_without_repeats)
    except ValueError, RecursionError:
        return None
    return value if isinstance(value, dict) else None


def check_nesting(value: object) -> None:
    level = [value]
    for _ in range(limits.JSON_NESTING + 1):
        containers = [item for item in level if isinstance(item, (dict, list))]
        if not containers:
            return
        level = [child for item in containers for child in (item.values() if isinstance(item, dict) else item)]
    raise LimitError(_TOO_DEEP)


def to_bytes(value: object) -> bytes:
    # For a lone surrogate, Python's escape is JSON's too.
    return _ENCODER.encode(value).encode(errors="backslashreplace")


def to_text(value: object) -> str:
    return to_bytes(value).decode()


def error_body(message: str, kind: str = "invalid_request_error") -> Json:
    """An error that the clients of all three formats show."""
    return {"type": "error", "error": {"type": kind, "message": message}, "message": message}


def _without_repeats(pairs: list[tuple[str, Any]]) -> Json:
    value = dict(pairs)
    if len(value) < len(pairs):
        raise ValueError("A key is repeated.")
    return value
