"""What well-known programs read, write, delete, contact, run and print. Each module holds one family."""

from mantlet.policy.effects.programs import (
    builtins,
    containers,
    databases,
    editing,
    encoding,
    files,
    filters,
    finding,
    git,
    interpreters,
    printing,
    remote,
    services,
    web,
    wrappers,
)
from mantlet.policy.effects.programs.call import Call, Handler
from mantlet.policy.effects.programs.interpreters import run_file
from mantlet.policy.effects.programs.spelling import canonical_name, split_global_options
from mantlet.policy.effects.programs.unknown import run_unknown

__all__ = ["HANDLERS", "Call", "canonical_name", "run_file", "run_unknown", "split_global_options"]

_ON_THIS_MACHINE = (builtins, printing, wrappers, interpreters, finding, filters, editing, encoding, files)
_BEYOND_IT = (web, remote, git, containers, databases, services)

HANDLERS: dict[str, Handler] = {
    name: handler for family in (*_ON_THIS_MACHINE, *_BEYOND_IT) for name, handler in family.HANDLERS.items()
}
