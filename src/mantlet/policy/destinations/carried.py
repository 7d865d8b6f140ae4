"""Which secrets a source holds."""

import re
from collections.abc import Mapping, Sequence

from mantlet.errors import MantletError
from mantlet.policy.destinations.presumed import presumed_in
from mantlet.policy.effects import paths
from mantlet.policy.effects.model import Source
from mantlet.policy.knowledge import Knowledge, Sensitive
from mantlet.user_regex import UserRegex

DISGUISED = "/(disguised)"
"""After a path, the name under which a file is remembered to hold a secret in a form that masking would miss."""


class Carried:
    def __init__(self, knowledge: Knowledge, held: Mapping[str, Sensitive]) -> None:
        """`held` has the values whose tokens stand in the call."""
        self._knowledge = knowledge
        self._held = held
        self._found: dict[Source, Sequence[Sensitive]] = {}

    def known(self, source: Source) -> Sequence[Sensitive]:
        found = self._found.get(source)
        if found is None:
            found = self._look_up(source)
            if found and source.matching and source.kind in ("file", "environment"):
                found = _on_matching_lines(found, source)
            self._found[source] = found
        return found

    def known_or_presumed(self, source: Source) -> Sequence[Sensitive]:
        """The agent's shell has variables that Mantlet never saw, and a file may be made just before it is sent."""
        return self.known(source) or presumed_in(source)

    def _look_up(self, source: Source) -> Sequence[Sensitive]:
        if source.kind == "placeholder":
            return [self._held[source.name]]
        if source.kind == "variable":
            return self._knowledge.in_variable(source.name)
        if source.kind == "environment":
            return self._knowledge.in_environment()
        if source.kind != "file":
            return ()
        folder, below, pattern = source.name.partition(paths.BELOW)
        # Below the folders that a glob was tried in, only its name tells whether it can pick a `.env` file.
        return self._knowledge.in_file(folder if below and ".env" in pattern else source.name)


def _on_matching_lines(secrets: Sequence[Sensitive], source: Source) -> Sequence[Sensitive]:
    lines = paths.text_of(source.name).splitlines() if source.kind == "file" else []
    pattern = source.matching.replace("\\|", "|")
    if re.search(r"\[:|\\[(){}<>+?]", pattern):  # grep would read these in another way.
        return secrets
    try:
        matches = UserRegex(pattern, "i", where="grep").matches
        return [
            secret
            for secret in secrets
            if any(map(matches, [line for line in lines if secret.value in line] or _likely_lines(secret, source)))
        ]
    except MantletError:
        return secrets


def _likely_lines(secret: Sensitive, source: Source) -> list[str]:
    """Where the line itself is not at hand, a pattern that is the name of a variable may be this one's."""
    name = source.matching.strip("^=")
    return [
        f"{secret.label}={secret.value}",
        *[f"{name}="] * (name.isupper() and "_" in name and source.kind != "file"),
    ]
