"""Scripts that the agent wrote earlier. Unlike the project's own, they are read before they get a secret."""

from collections import Counter

from mantlet.errors import LimitError
from mantlet.policy.destinations.knowledge import Knowledge
from mantlet.policy.destinations.repository import stored_text
from mantlet.policy.effects import paths
from mantlet.policy.effects.data import Data
from mantlet.policy.effects.hosts import is_loopback
from mantlet.policy.effects.model import Contact, Effects, Script, Source
from mantlet.policy.effects.programs.interpreters import language_of
from mantlet.policy.effects.scope import Scope
from mantlet.policy.effects.walker import Walker

MOST_SCRIPTS = 16


def effects_of_written_scripts(effects: Effects, cwd: str, knowledge: Knowledge) -> list[Effects]:
    found: list[Effects] = []
    waiting = list(effects.scripts)
    seen: set[Script] = set()
    while waiting and len(found) < MOST_SCRIPTS:
        script = waiting.pop()
        if script.code is None and script not in seen and knowledge.written_by_agent(script.path):
            seen.add(script)
            found.append(inner := _added_by_agent(script, cwd))
            waiting += [each._replace(given=(*each.given, *script.given)) for each in inner.scripts]
    return found


def _added_by_agent(script: Script, cwd: str) -> Effects:
    """What a script of the project did before the agent edited it is the project's own doing."""
    effects = _walk(script, paths.text_of(script.path), cwd)
    if any(flow.sink == "network" for flow in effects.flows) and (text := _as_shared(script.path)):
        earlier = _walk(script, text, cwd)
        if Counter(effects.contacts) <= Counter(earlier.contacts):
            flows = {flow for flow in earlier.flows if flow.source.kind != "file"}
            effects.flows = [flow for flow in effects.flows if flow not in flows]
    return effects


def _as_shared(path: str) -> str:
    """As the remote has it. The agent can move HEAD with a commit."""
    return stored_text(path, "@{upstream}") or stored_text(path, "origin/HEAD")


def _walk(script: Script, text: str, cwd: str) -> Effects:
    name = script.path.rpartition("/")[2]
    walker = Walker(Effects(name, "bash"))
    language = script.language or language_of(script.path, text)
    given = (*script.given, Source("file", script.path)) if text else script.given
    try:
        output = walker.execute(Data(text), Scope(cwd), name, language, given=given)
        if language != "shell":
            walker.show(Data(None, tuple(source for source in output.sources if source.name != script.path)))
        else:
            walker.show(output)
            walker.walk_uncalled_functions()
    except LimitError, RecursionError:
        walker.hide("limit", "the script is too large to follow")
    # A script may be written by a call that runs beside this one. A `.env` file need not be valid bash.
    if (walker.effects.hidden and not paths.is_env_file(script.path)) or not paths.is_file(script.path):
        walker.effects.contacts.append(Contact("", name, sends=True))
    for contact in walker.effects.contacts:
        if not is_loopback(contact.host):
            walker.flow(given, "network", contact.host, name, "code")
    return walker.effects
