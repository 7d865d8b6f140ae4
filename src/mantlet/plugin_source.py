"""The text of the OpenCode plugin. Its modules are the npm package, and joined they are the one file to install."""

import json
import re
from functools import cache
from pathlib import Path

FOLDER = Path(__file__).parent / "opencode" / "plugin"
FIRST_WORDS = "// Mantlet for OpenCode"

_MODULES = ("engine.js", "trees.js", "body.js", "guard.js", "dialog1.js", "version1.js", "version2.js", "mantlet.js")
"""Each imports only from those before it."""
_HEADING = f"{FIRST_WORDS} 1.x and 2.x, written by `mantlet install`. The Python engine makes every decision.\n"
_PYTHON_LINE = r'(?m)^const PYTHON = ("(?:[^"\\\n]|\\["\\]|\\u[0-9a-f]{4})*");$'
# OpenCode looks for the default export, and for those that are called `create…`.
_BETWEEN_MODULES = r'(?m)^.*import \{.*\} from "\./.*\n|^export (?!default |function create)'


def plugin_text(python: str) -> str:
    """The one file, which starts its engine with this Python."""
    joined = "\n".join([_HEADING, *(re.sub(_BETWEEN_MODULES, "", module) for module in _modules())])
    return re.sub(_PYTHON_LINE, lambda _: f"const PYTHON = {json.dumps(python)};", joined, count=1)


def python_of(text: str) -> str:
    line = re.search(_PYTHON_LINE, text.replace("\r\n", "\n"))
    return json.loads(line[1]) if line else ""


def is_own_code(text: str) -> bool:
    """Whether this is the installed file of this version, or a module of its npm package."""
    text = text.replace("\r\n", "\n")
    return text == plugin_text(python_of(text)) if text.startswith(FIRST_WORDS) else text in _modules()


@cache
def _modules() -> list[str]:
    return [(FOLDER / name).read_text(encoding="utf-8") for name in _MODULES]
