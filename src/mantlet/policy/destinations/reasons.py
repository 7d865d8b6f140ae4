"""What a person is told when a secret would go where it does not belong."""

from collections.abc import Sequence
from typing import NamedTuple

from mantlet.findings import Finding
from mantlet.policy.destinations.knowledge import Sensitive

_NAMED = 3


class Concern(NamedTuple):
    rule: str
    reason: str
    safer: str

    def finding(self, secrets: Sequence[Sensitive], where: str, binding: tuple[str, str] | None = None) -> Finding:
        labels = list(dict.fromkeys(secret.label for secret in secrets))
        what = ", ".join(labels[:_NAMED]) + (f" and {len(labels) - _NAMED} more" if labels[_NAMED:] else "")
        return Finding(self.rule, self.reason.format(what=what, where=where), "ask", self.safer, where, binding=binding)


FOREIGN_HOST = Concern(
    "secret.destination",
    "This would send {what} to {where}, which is not a host that it belongs to.",
    'If it does belong there, the user can approve with "always", or list the host under "bindings".',
)
UNKNOWN_HOST = Concern(
    "secret.destination",
    "This would send {what} to {where}.",
    "Spell the host out in the call, so that it can be checked.",
)
PROXY = Concern("secret.destination", "This would send {what} through the proxy {where}.", "Connect directly.")
NAME = Concern(
    "secret.destination",
    "This would put {what} into the host name {where}, which name servers see.",
    "Pass a credential in a header.",
)
MESSAGE = Concern(
    "secret.message",
    "This would send {what} to {where} as content, where others may read it, and not as a credential.",
    "Leave the value out of the message. To log in, pass it in a header or a variable.",
)
CODE = Concern(
    "secret.code",
    "This would give {what} to code that uses the network ({where}).",
    "Call the service with curl or its own client, so that the destination can be checked.",
)
TOOL = Concern(
    "secret.tool", "This would give {what} to the tool {where}, which can send it anywhere.", "Leave it out."
)
TRACKED_FILE = Concern(
    "secret.tracked-file",
    "This would write {what} into {where}, which git tracks.",
    "Keep the value in an untracked file such as .env, and refer to it by name.",
)
COMMIT = Concern(
    "secret.commit",
    "This would commit {what} with {where}.",
    "Take the value out, or add the file to .gitignore.",
)
DISGUISED = Concern(
    "secret.disguised",
    "This would print {what} through {where}, in a form that masking would not recognise.",
    "Print it unchanged: it is then masked, and its placeholder works in later calls.",
)
PERSONAL = Concern("personal.web", "This would send personal data ({what}) to {where}.", "Leave it out of the request.")
