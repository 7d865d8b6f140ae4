"""The settings model as a JSON Schema, for editors."""

from collections.abc import Mapping
from typing import Any, Literal, get_args, get_origin

from mantlet.settings.fields import FIELDS, Field, to_json, without_none
from mantlet.settings.model import Settings

_JSON_TYPES = {bool: "boolean", int: "integer", float: "number", str: "string"}


def json_schema(more_properties: Mapping[str, Any]) -> dict[str, Any]:
    properties = {key: _field_schema(field) for key, field in FIELDS.items()}
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "Mantlet settings",
        "type": "object",
        "properties": {"$schema": {"type": "string"}, **properties, **more_properties},
        "additionalProperties": False,
    }


def _field_schema(field: Field) -> dict[str, Any]:
    schema = {"description": field.about.text, **_type_schema(field.type)}
    if field.about.least is not None:
        schema["minimum"] = field.about.least
    return schema | {"default": to_json(Settings._field_defaults[field.name])}


def _type_schema(hint: Any) -> dict[str, Any]:
    origin, arguments = get_origin(hint), get_args(hint)
    if hint is Any:
        return {}
    if without_none(hint) is not hint:
        return {"anyOf": [_type_schema(without_none(hint)), {"type": "null"}]}
    if hint in _JSON_TYPES:
        return {"type": _JSON_TYPES[hint]}
    if origin is Literal:
        return {"enum": list(arguments)}
    if origin is tuple:
        return {"type": "array", "items": _type_schema(arguments[0])}
    if origin is Mapping:
        return {"type": "object", "additionalProperties": _type_schema(arguments[1])}
    return {
        "type": "object",
        "properties": {name: _type_schema(item) for name, item in hint.__annotations__.items()},
        "required": [name for name in hint._fields if name not in hint._field_defaults],
        "additionalProperties": False,
    }
