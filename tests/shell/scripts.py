"""Random harmless bash, and what real bash runs of it. Every program is a marker such as `m7`, which does not exist."""

import contextlib
import itertools
import os
import re
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

from mantlet.shell import parse
from mantlet.shell.tree import Simple
from mantlet.shell.walk import all_commands

# No slash, dot or tilde anywhere, so that a redirection can only reach the scratch folder.
_COMMANDS = [
    *["<M> <W>"] * 6,
    *[
        "<M> <W> <W>",
        "v=<W> <M>",
        "v=(<W> <W>)",
        "v[<W>]=1",
        "<M> <<<<W>",
        "<M> 2>&1 <W>",
        "><W> <M>",
        "declare -a v=(<W>)",
    ],
    *["<C>; <C>", "<C>\n<C>", "<C> | <C>", "<C> && <C>", "! <C> || <C>", "<C> |& <C>", "time <C>", "<C> # <W>\n<C>"],
    *["(<C>)", "{ <C>; }", "if <C>; then <C>; fi", "until <M>; do <C>; done", "for v in <W>; do <C>; done"],
    *["case <W> in <W>) <C>;& (*|a) <C>;; esac", "[[ <W> == <W> ]]", "[[ a =~ (<W>|b) ]]", "((<W>))", "((<C>); <C>)"],
    *[
        "<M> <<E\n<W>\nE\n<C>",
        "<M> <<'E'\n<W>\nE\n<C>",
        "<M> <<-E; <C>\n\t<W>\n\tE\n<C>",
        "<M> <<E <<F\nE\n<W>\nF\n<C>",
    ],
]
_WORDS = [
    *["a", "$v", "b"] * 2,
    *["<W><W>", "'<W>'", '"<W>"', "$'<W>'", "\\<W>", "$(<C>)", "`<C>`", '"$(<C>)"', "<(<C>)", "$((<W>))", "$[<W>]"],
    *["${u:-<W>}", '"${u:-<W>}"', "${PWD#<W>}", '"${PWD%<W>}"', "${PWD[<W>]}", "${PWD:<W>}", "$(<M>)", "`<M>`"],
]
_NOISE = [*"'\"`\\$#(){}[]<>|&;!=- \t\n\r", "\\\n", "\\\n", "\\\n", "$(", "${", "<<", "E", "\nE\n", "\r\n"]
_HANDLER = '() { printf "%s\\0" "$1" >>"$LOG"; }'


def random_script(rng, mutations=0):
    numbers = itertools.count()

    def fill(template, depth):
        def choose(slot):
            if slot[0] == "<M>":
                return f"m{next(numbers)}"
            if depth > 3:
                return "a" if slot[0] == "<W>" else f"m{next(numbers)}"
            return fill(rng.choice(_WORDS if slot[0] == "<W>" else _COMMANDS), depth + 1)

        return re.sub("<[MWC]>", choose, template)

    script = fill("<C>", 0)
    for _ in range(mutations):
        at = rng.randrange(len(script) + 1)
        script = script[:at] + (rng.choice(_NOISE) + script[at:] if rng.random() < 0.7 else script[at + 1 :])
    return script


def run_by_bash(script):
    """The markers that bash tries to run."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        log = Path(folder, "markers.log")
        log.touch()
        environment = {"PATH": folder, "LOG": log, "FUNCNEST": "2", "BASH_FUNC_command_not_found_handle%%": _HANDLER}
        with subprocess.Popen(
            [shutil.which("bash"), "--norc", "-c", "--", script],
            cwd=folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        ) as bash:
            with contextlib.suppress(subprocess.TimeoutExpired):
                bash.communicate(timeout=0.5)
            with contextlib.suppress(ProcessLookupError):  # A loop in `<(...)` outlives its shell.
                os.killpg(bash.pid, signal.SIGKILL)
        return {name for name in log.read_text(errors="replace").split("\0") if re.fullmatch(r"m\d+", name)}


def programs(script):
    """The first word of each simple command that the parser sees; None where it is computed."""
    return [
        command.words[0].text for command in all_commands(parse(script)) if type(command) is Simple and command.words
    ]


def missed(script):
    """Markers that bash runs and the parser does not show."""
    seen = programs(script)
    return set() if None in seen else run_by_bash(script) - set(seen)


def bash_accepts(script):
    checked = subprocess.run(["bash", "-n", "-c", "--", script], capture_output=True, check=False)
    return checked.returncode == 0 and not checked.stderr
