"""Finds the policy files of other guards. Their readers are imported only when there is a file to read."""

import json
import os
from pathlib import Path

from mantlet.policy.imported import Imported
from mantlet.settings.resolve import Trusted
lazy from mantlet.peers.agt import read_policy
lazy from mantlet.peers.sage import read_exceptions

__all__ = ["Imported", "load_policies"]


def load_policies(project: Path, trusted: Trusted) -> Imported:
    return _agt(project, trusted).joined(_sage())


def _agt(project: Path, trusted: Trusted) -> Imported:
    """The first file found is the policy, as in AGT. But a repository's cannot displace the user's untrusted."""
    named = os.environ.get("AGT_OPENCODE_POLICY_PATH")
    repositorys, users = project / ".agt" / "policy.json", Path.home() / ".config/opencode/agt/policy.json"
    nothing = Imported(watched=(Path(named).expanduser().absolute(),) if named else (repositorys, users))
    if not named and not repositorys.exists() and not users.exists():
        return nothing
    if named:
        return nothing.joined(read_policy(nothing.watched[0])[0])
    own = nothing.joined(read_policy(users)[0]) if users.exists() else nothing
    if not repositorys.exists():
        return own
    supplied, content = read_policy(repositorys)
    loosens = bool(supplied.overrides) or users.exists()
    if not loosens or trusted(str(repositorys), json.dumps(content, indent=2, sort_keys=True)):
        return nothing.joined(supplied)
    notice = (
        f"Mantlet takes only the restrictions in {repositorys}: a repository may only tighten your policy. "
        "If you agree with all of it, run `mantlet trust`."
    )
    return own.joined(supplied._replace(overrides={}, denies_hold=False, notices=(*supplied.notices, notice)))


def _sage() -> Imported:
    config, exceptions = (Path.home() / ".sage" / name for name in ("config.json", "exceptions.json"))
    nothing = Imported(watched=(config, exceptions))
    if not config.exists() and not exceptions.exists():
        return nothing
    return nothing.joined(read_exceptions(config, exceptions))
