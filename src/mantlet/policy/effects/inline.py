"""Code in other languages."""

from typing import TYPE_CHECKING

from mantlet.policy.effects.data import Data
from mantlet.policy.effects.model import Script
from mantlet.policy.effects.scope import Scope

if TYPE_CHECKING:
    from mantlet.policy.effects.walker import Walker


def walk_code(walker: "Walker", script: Script, scope: Scope, program: str) -> Data:
    return Data(None, script.given)
