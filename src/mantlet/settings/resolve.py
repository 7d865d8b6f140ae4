"""Folding layers into the settings in force. Later layers win, but a repository only tightens until it is trusted."""

import json
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple, get_args

from mantlet.findings import STRICTNESS
from mantlet.settings.about import Merge, Tighter
from mantlet.settings.fields import FIELDS, Field, to_json
from mantlet.settings.layer import Layer
from mantlet.settings.model import Settings

Trusted = Callable[[str, str], bool]
"""Whether a person has trusted this content from this source."""


class Resolved(NamedTuple):
    settings: Settings
    origins: Mapping[str, tuple[str, ...]]
    """For each key that is not at its default, the layers that set it."""
    ignored: Mapping[str, tuple[str, ...]]
    """For each untrusted layer, the keys with which it would loosen."""


def resolve(defaults: Settings, layers: Iterable[Layer], trusted: Trusted) -> Resolved:
    values = defaults._asdict()
    origins: dict[str, tuple[str, ...]] = {}
    ignored: dict[str, tuple[str, ...]] = {}
    for layer in layers:
        changes = {key: _merged(FIELDS[key], values, value) for key, value in layer.typed().items()}
        if layer.from_repository:
            tightened = {key: _tightened(FIELDS[key], values, value) for key, value in changes.items()}
            loosening = tuple(key for key in changes if tightened[key] != changes[key])
            if loosening and not trusted(layer.name, _content(layer)):
                ignored[layer.name] = loosening
                changes = {key: value for key, value in tightened.items() if value != values[FIELDS[key].name]}
        for key, value in changes.items():
            values[FIELDS[key].name] = value
            earlier = origins.get(key, ()) if FIELDS[key].about.merge is Merge.ADD else ()
            origins[key] = (*earlier, layer.name)
    return Resolved(Settings(**values), origins, ignored)


def _content(layer: Layer) -> str:
    """What trust is bound to. Comments and layout are no part of it, and lists of secrets only ever tighten."""
    shown = {key: to_json(value) for key, value in layer.typed().items() if not FIELDS[key].about.secret}
    return json.dumps(shown, indent=2, sort_keys=True, default=str)


def _merged(field: Field, values: Mapping[str, Any], new: Any) -> Any:
    if field.about.merge is Merge.REPLACE:
        return new
    current = values[field.name]
    return {**current, **new} if isinstance(new, Mapping) else current + new


def _tightened(field: Field, values: Mapping[str, Any], wanted: Any) -> Any:
    """As much of a change as takes nothing from the user."""
    current = values[field.name]
    match field.about.tighter:
        case Tighter.ANY:
            return wanted
        case Tighter.TRUE | Tighter.HIGHER:
            return max(current, wanted)
        case Tighter.FALSE | Tighter.LOWER:
            return min(current, wanted)
        case Tighter.LATER:
            return max(current, wanted, key=get_args(field.type).index)
        case Tighter.MORE:
            return wanted + tuple(item for item in current if item not in wanted)
        case Tighter.FEWER if all(item in current for item in wanted):
            return wanted
        case Tighter.SWITCH_ON if current is None and wanted == type(wanted)():
            return wanted
        case Tighter.NO_HOSTS:
            return tuple(pattern if pattern in current else pattern._replace(hosts=()) for pattern in wanted)
        case Tighter.VERDICTS:
            # An exact name may outrank a wildcard, so a new entry must be as strict as anything that it could hide.
            hidden = [values["default_verdict"], *(verdict for tool, verdict in current.items() if "*" in tool)]
            floor = max(STRICTNESS[verdict] for verdict in hidden)
            return dict(current) | {
                tool: verdict
                for tool, verdict in wanted.items()
                if STRICTNESS[verdict] >= (STRICTNESS[current[tool]] if tool in current else floor)
            }
        case _:
            return current
