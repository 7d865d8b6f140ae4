"""What well-known programs read, write, delete, contact, run and print. Each module holds one family."""

from mantlet.policy.effects.programs import interpreters
from mantlet.policy.effects.programs.call import Call, Handler
from mantlet.policy.effects.programs.interpreters import run_file
from mantlet.policy.effects.programs.spelling import canonical_name, split_global_options
from mantlet.policy.effects.programs.unknown import run_unknown

__all__ = ["HANDLERS", "Call", "canonical_name", "run_file", "run_unknown", "split_global_options"]

HANDLERS: dict[str, Handler] = {**interpreters.HANDLERS}
