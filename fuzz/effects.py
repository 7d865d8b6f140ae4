"""Fuzz a whole verdict for faults and slow calls: `python -m fuzz.effects SECONDS`. No call is run."""

import random
import sys
import time

from benchmarks.common import throwaway_home
from mantlet import Guard
from mantlet.json_walk import map_strings
from tests.destinations.conftest import ENV_FILE
from tests.effects.calls import random_call

AWKWARD = "Tr0ub$dor'x 9"
SLOW_SECONDS = 0.25


def main() -> None:
    deadline = time.monotonic() + float(sys.argv[1])
    rng = random.Random()
    faults: dict[str, object] = {}
    tried = 0
    with throwaway_home() as project:
        (project / ".env").write_text(ENV_FILE)
        with Guard(project, {"redactValues": [AWKWARD]}) as guard:
            session = guard.session("fuzz")
            placeholder = session.mask(AWKWARD)
            while time.monotonic() < deadline:
                tool, args = random_call(rng)
                args = map_strings(args, lambda text: text.replace("@@", placeholder))
                tried += 1
                start = time.process_time()
                verdict = session.check(tool, args, dry_run=True)
                problems = [finding.reason for finding in verdict.findings if finding.rule == "mantlet.error"]
                for problem in problems + [f"slow {tried}"] * (time.process_time() - start > SLOW_SECONDS):
                    if faults.setdefault(problem, args) is args:
                        print(problem, tool, ascii(args).replace("9" * 5000, "9...")[:300], flush=True)
    print(f"{tried} calls")


if __name__ == "__main__":
    main()
