"""What doctor checks, and what it makes of each result."""

import os
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple

from mantlet.detect.remote import Remote
from mantlet.guard import Guard
from mantlet.opencode import installing
from mantlet.opencode.trial import OpenCode, Outcome, Trial

_SKIPS_PLUGINS = ("OPENCODE_PURE", "OPENCODE_DISABLE_PROJECT_CONFIG", "OPENCODE_CONFIG_PROJECT_DISABLE")
_NO_PLUGIN = "Not installed. Run `mantlet install`, or `mantlet install --global` for all your projects."
_NO_OPENCODE = (
    "Not found, so this trial runs through the engine alone. Install it (`npm install -g opencode-ai` for 1.x, "
    "`npm install -g @opencode/cli` for 2.x) and run `mantlet doctor` again."
)
_OUTPUT_CHARS = 1000

Status = Literal["ok", "note", "failed"]


class Check(NamedTuple):
    name: str
    status: Status
    detail: str


def examine(guard: Guard, opencode: OpenCode | None) -> Iterator[Check]:
    """The quick checks come first, because OpenCode takes seconds to start."""
    yield from _state(guard)
    yield from _plugins()
    with tempfile.TemporaryDirectory(prefix="doctor-") as folder:
        trial = Trial(guard, Path(folder))
        expected = trial.through_engine()
        if opencode is None:
            yield Check("OpenCode", "note", _NO_OPENCODE)
            yield from _judged(expected, expected)
            return
        yield Check("OpenCode", "ok", f"{opencode.version} at {opencode.program}")
        outcome = trial.through(opencode)
    if not outcome.provider_saw:
        yield Check("Trial", "failed", f"No request arrived. OpenCode said: {outcome.output[-_OUTPUT_CHARS:]}")
        return
    yield from _judged(outcome, expected)
    if outcome.leaked and not expected.leaked:
        causes = [f" {name} is set, which makes it skip plugins." for name in _SKIPS_PLUGINS if os.environ.get(name)]
        yield Check("Plugin", "failed", f"OpenCode ran without Mantlet.{''.join(causes)}")


def _state(guard: Guard) -> Iterator[Check]:
    settings = guard.settings
    if not settings.enabled:
        yield Check("Settings", "failed", "`enabled` is false. `mantlet print-config` says where it is set.")
    elif settings.mode != "enforce":
        yield Check("Settings", "failed", "`mode` is advisory, so rules stop nothing.")
    elif not settings.strict:
        yield Check("Settings", "note", "`strict` is false, so OpenCode goes on unprotected if the engine fails.")
    else:
        yield Check("Settings", "ok", f"{settings.sensitivity} sensitivity, in {guard.project}")
    health = guard.audit.health()
    yield Check("Audit record", "ok" if health["ok"] else "note", health["problem"] or health["path"])
    if settings.base_url:
        problem = Remote(settings).health()
        yield Check("CloakPipe", ("failed" if settings.strict else "note") if problem else "ok", problem or "Healthy.")


def _plugins() -> Iterator[Check]:
    """The trial decides, because a plugin file of the user's own may load Mantlet in ways that only it shows."""
    places = installing.installed(Path.cwd())
    if not places:
        yield Check("Plugin", "note", _NO_PLUGIN)
    for place in places:
        problem = installing.problem_of(place)
        yield Check("Plugin", "note" if problem else "ok", f"{place} {problem}".strip())


def _judged(outcome: Outcome, expected: Outcome) -> Iterator[Check]:
    """`expected` is what the engine does under the user's settings."""
    yield Check("You typed", "ok", outcome.typed)
    yield Check("Provider saw", "failed" if outcome.leaked else "ok", outcome.provider_saw)
    if outcome.tool_received == outcome.canary:
        yield Check("Tool received", "ok", outcome.tool_received)
    elif outcome.tool_received == expected.tool_received:
        yield Check("Tool received", "note", f"{outcome.tool_received or 'Nothing'}, as your settings have it.")
    else:
        yield Check("Tool received", "failed", outcome.tool_received or "Nothing.")
    if outcome.refused:
        yield Check("Denied call", "ok", "Refused, and did not run.")
    else:
        yield Check("Denied call", "failed", "Mantlet did not stop it.")
