import random
import subprocess
from typing import NamedTuple

from mantlet.policy.restoring import restore_call

TOKEN = "PII_SECRET_k3x9a2mq7d"
# No slash in front and no letters that spell a program, so that a value which did become syntax would do no harm.
_PIECES = [
    *"'\"$`\\ \n\t!#%&()*+,-.:;<=>?@[]^_{|}~é✓",
    *["\\\\", "\\n", "$(q)", "${q}", "$q", "`q`", "''", "\\'", '\\"', "%s", "%20", "{q,z}", " #", ": ", "&&", "q/z"],
    *["q", "Z", "7", "qz9"] * 4,
]
AWKWARD = ["Tr0ub$dor'x 9", 'q"z', "q\\", "\\q", "'", "$", "q\nz", "q z", "q*", "~q", "#q", "q&z", "q/z+7==", "q@z.7"]


class Value(NamedTuple):
    value: str
    spelling: str


def values(count, seed, without=""):
    """Awkward values, then random ones. None starts like an option or ends in a line break, which `$(...)` drops."""
    rng = random.Random(seed)
    made = ["".join(rng.choices(_PIECES, k=rng.randint(1, 8))) for _ in range(count)]
    usable = (value.lstrip("-").rstrip("\n") or "q" for value in (*AWKWARD, *made))
    return [value for value in usable if not set(without).intersection(value)]


def restored(tool, args, value, cwd=".", spelling=None):
    """`@@` stands for the value's placeholder."""
    marked = {key: text.replace("@@", TOKEN) for key, text in args.items()}
    return restore_call(tool, marked, str(cwd), {TOKEN: Value(value, spelling or value)})


def command(template, value, cwd="."):
    return restored("bash", {"command": template}, value, cwd)["command"]


def run_each(commands, folder):
    """What each command prints in real bash. `ssh` is a stand-in that joins its words for a local shell."""
    script = 'ssh() { shift; bash -c "$*"; }; export -f ssh; '
    script += 'for each; do (eval "$each") </dev/null 2>&1; printf "\\0"; done'
    done = subprocess.run(["bash", "-c", script, "bash", *commands], cwd=folder, capture_output=True, check=True)
    return done.stdout.decode().split("\0")[:-1]
