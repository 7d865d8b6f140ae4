"""The peers' plugin options and environment variables, as layers of our settings."""

from collections.abc import Mapping
from pathlib import Path

from mantlet.peers import rehydra
from mantlet.settings.fields import FIELDS, InvalidFieldError, from_variable
from mantlet.settings.layer import Layer

# Not `enabled`: whoever switches opencode-cloakpipe off to move to Mantlet does not mean to switch Mantlet off.
_CLOAKPIPE_OPTIONS = (
    "baseUrl",
    "strict",
    "timeoutMs",
    "healthTimeoutMs",
    "debug",
    "transformSystem",
    "restoreAssistantText",
    "restoreToolArgs",
    "transformToolDefinitions",
    "extraSkipKeys",
)
# Later variables win.
_VARIABLES = {
    "AGT_OPENCODE_AUDIT_PATH": "auditPath",
    "CLOAKPIPE_BASE_URL": "baseUrl",
    **{f"OPENCODE_CLOAKPIPE_{FIELDS[key].name.upper()}": key for key in _CLOAKPIPE_OPTIONS},
}


def variable_layers(environ: Mapping[str, str], folder: Path) -> list[Layer]:
    return [
        Layer(name, {key: from_variable(environ[name], FIELDS[key].type)}, folder)
        for name, key in _VARIABLES.items()
        if environ.get(name)
    ]


def translated(layer: Layer) -> Layer:
    try:
        values = rehydra.translate(layer.values)
    except InvalidFieldError as error:
        raise layer.error(error) from None
    for key in ("skipKeys", "extraSkipKeys"):  # opencode-cloakpipe also takes these separated by commas.
        if isinstance(values.get(key), str):
            values[key] = from_variable(values[key], FIELDS[key].type)
    return layer._replace(values=values)
