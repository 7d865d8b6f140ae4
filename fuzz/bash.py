"""Fuzz the bash parser against real bash: `python -m fuzz.bash SECONDS`. The scripts name no real program."""

import random
import sys
import time

from mantlet.errors import MantletError
from tests.shell.scripts import bash_accepts, missed, random_script


def main() -> None:
    deadline = time.monotonic() + float(sys.argv[1])
    rng = random.Random()
    tried = 0
    while time.monotonic() < deadline:
        script = random_script(rng, rng.randrange(5))
        tried += 1
        try:
            if hidden := missed(script):
                print("hides", sorted(hidden), repr(script))
        except MantletError as error:
            # Bash reads these only when it runs them, so `bash -n` says nothing of their insides.
            if not any(late in script for late in ("`", "<<", "((", "${", "$[", "=~")) and bash_accepts(script):
                print("refuses", repr(script), error)
    print(f"{tried} scripts")


if __name__ == "__main__":
    main()
