"""Programs that change a file where it lies."""

from collections.abc import Sequence

from mantlet.policy.effects.data import Data, sources_of
from mantlet.policy.effects.programs.call import Call


def edit_in_place(call: Call, files: Sequence[str], script: str) -> None:
    for word in files:
        call.write(word, Data(None, sources_of(script)), replaces=False)
