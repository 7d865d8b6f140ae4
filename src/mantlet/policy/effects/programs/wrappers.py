"""Programs that run the command in their words."""

from typing import NamedTuple

from mantlet.policy.effects.data import NOTHING, Data, join, piece
from mantlet.policy.effects.options import Options, names
from mantlet.policy.effects.programs.builtins import environment
from mantlet.policy.effects.programs.call import Call, Handler, by_name
from mantlet.policy.effects.programs.interpreters import NODE, run_script
from mantlet.policy.effects.programs.unknown import run_unknown
from mantlet.policy.effects.scope import Scope


class Wrapper(NamedTuple):
    valued: str = ""
    skips: int = 0
    """How many operands of its own stand before the command."""
    line: str = ""
    """The options that hold a whole command line."""
    joins: bool = False
    """It joins the words, and hands them to a shell."""
    folder: str = ""
    """The options that name the command's working folder."""

    def __call__(self, call: Call) -> Data:
        valued = f"{self.valued} {self.line} {self.folder}"
        options = Options(call.args, valued, in_front=True)
        words = options.operands
        for _ in range(self.skips):
            later = Options(words[1:], valued, in_front=True)
            options.given += later.given
            words = later.operands
        scope = call.inner()
        if folder := options.value(self.folder):
            scope.change_folder(folder)
        if line := options.value(self.line):
            return call.shell(join([line, *words]), scope)
        words = take_assignments(words, scope)
        if not words:
            return self._without_command(call, options, scope)
        if self.joins or (call.program == "sudo" and len(words) == 1 and options.has("-s -i")):
            return call.shell(join(words), scope)
        return call.run(words, scope)

    def _without_command(self, call: Call, options: Options, scope: Scope) -> Data:
        if call.program == "env":
            call.scope = scope
            return environment(call)
        opens_shell = options.has("-s -i") or call.program in ("su", "chroot", "runuser")
        return run_script(call, "-", "shell", ()) if opens_shell and call.stdin != NOTHING else NOTHING


def take_assignments(words: list[str], scope: Scope) -> list[str]:
    """The command after the `NAME=value` words in front of it, which go into its scope."""
    assigned = {}
    start = len(words)
    for index, word in enumerate(words):
        name, equals, value = word.partition("=")
        if equals and name.isidentifier():
            assigned[name] = piece(word, value)
        elif word != "-" and not (word == "$(…)" and index + 1 < len(words)):  # `env $(cat .env) command`
            start = index
            break
    if assigned:
        scope.prefix = {**scope.prefix, **assigned}
    return words[start:]


class Subcommands(NamedTuple):
    """A tool that runs a command after one of its subcommands, as `uv run` does."""

    running: str
    wrapper: Wrapper = Wrapper()

    def __call__(self, call: Call) -> Data:
        args = call.args
        if not args or args[0] not in names(self.running):
            return run_unknown(call)
        call.args = args[args.index("--") + 1 :] if "--" in args and args[0] != "run" else args[1:]
        return self.wrapper(call)


def _after_dashes(call: Call) -> Data:
    """Secret managers and environments, whose own words end at `--`."""
    args = call.args
    for path in Options(args, "-e -f --env-file").values("-e -f --env-file") or [".env"] * ("env" in call.program):
        call.walker.env_files.append(call.walker.locate(path, call.scope))
    if "--" in args:
        return call.run(args[args.index("--") + 1 :])
    line = Options(args, "--run --command").value("--run --command")
    return call.shell(line) if line else run_unknown(call)


def _builtin(call: Call) -> Data:
    options = Options(call.args, "-a", in_front=True)
    if options.has("-v -V"):
        return call.run(["which", *options.operands])
    return call.run(options.operands, call.scope)


def _package_runner(call: Call) -> Data:
    """`npx rimraf@5 dist` runs rimraf."""
    options = Options(call.args, f"{_RUNNER_OPTIONS} -c --call", in_front=True)
    if line := options.value("-c --call"):
        return call.shell(line)
    if not options.operands or "://" in options.operands[0]:
        return run_unknown(call)
    package, *words = options.operands
    name = package.rpartition("/")[2] if package[:1] == "@" else package
    return call.run([piece(package, name.partition("@")[0].partition("==")[0]), *words])


def _package_manager(call: Call) -> Data:
    args = call.args
    if args and args[0] in ("exec", "x", "dlx"):
        call.args = args[1:]
        return _package_runner(call)
    if args and args[0] == "publish" and "--dry-run" not in args:
        call.publish()
    if (
        call.program == "bun"
        and args
        and (names("-e --eval -p --print").intersection(call.options) or args[0] == "run" or "." in args[0])
    ):
        call.args, call.options = [*call.options, *args], ()  # `-e` looks like an option before a subcommand.
        return NODE(call)
    if call.program != "npm" and args[1:] and args[0] not in names(_MANAGER_COMMANDS):
        call.walker.note_run(args[0].lower(), args[1:], call.inner())  # It may be a package's program.
    return run_unknown(call)


def _python_project(call: Call) -> Data:
    args = call.args
    if list(args[:2]) == ["tool", "run"] or (call.program == "pipx" and list(args[:1]) == ["run"]):
        call.args = args[args.index("run") + 1 :]
        return _package_runner(call)
    if not args or args[0] != "run":
        if args and args[0] == "publish":
            call.publish()
        return run_unknown(call)
    words = Options(args[1:], f"{_RUNNER_OPTIONS} -n --name --prefix -e", in_front=True).operands
    is_script = words and (words[0].endswith(".py") or words[0] == "-" or "://" in words[0])
    return call.run(["python", *words] if is_script else words)


def _multiplexer(call: Call) -> Data:
    """tmux starts commands in its windows, and types into the shells there."""
    start = next((index for index, word in enumerate(call.args) if word in names(_TMUX_RUNS)), None)
    if start is None:
        return call.output()
    words = Options(call.args[start + 1 :], "-s -t -n -c -x -y -e -F -N -p", in_front=True).operands
    if not call.args[start].startswith("send"):
        return call.shell(join(words)) if words else NOTHING
    if not names("Enter C-m").intersection(words):
        return NOTHING
    # The keys may be meant for an editor or a prompt, so they need not be a command.
    hidden = len(call.walker.effects.hidden)
    call.shell(join(["\n" if word in ("Enter", "C-m") else word for word in words]))
    del call.walker.effects.hidden[hidden:]
    return NOTHING


def _password_feeder(call: Call) -> Data:
    options = Options(call.args, "-p -f -d -P", in_front=True)
    scope = call.inner()
    if password := options.value("-p"):
        scope.prefix = {**scope.prefix, "SSHPASS": password}
    return call.run(options.operands, scope)


def _through_proxy(call: Call) -> Data:
    scope = call.inner()
    scope.prefix = {**scope.prefix, "all_proxy": "$(…)"}
    return call.run(Options(call.args, "-f", in_front=True).operands, scope)


def _later(call: Call) -> Data:
    """`at` and `batch` read their commands from standard input."""
    return run_script(call, Options(call.args, "-f").value("-f") or "-", "shell", ()) if call.stdin.text else NOTHING


_MANAGER_COMMANDS = """add install i remove rm un uninstall unlink link ln update up upgrade run test init create why
    list ls set config cache store env version publish pack patch audit import workspace workspaces global pm"""
_TMUX_RUNS = "new new-session new-window neww split-window splitw respawn-pane run run-shell send send-keys"
_RUNNER_OPTIONS = """-p --package --with --with-requirements --from --spec --python --extra --group --env-file --project
    --directory --index --index-url --registry -w --workspace --filter"""

HANDLERS: dict[str, Handler] = by_name(
    {
        "sudo doas run0": Wrapper("-u -g -h -p -C -r -t -T -U --user --group --host --prompt", folder="-D --chdir"),
        "pkexec": Wrapper("--user"),
        "su": Wrapper("-s --shell -g", skips=2, line="-c --command"),
        "runuser": Wrapper("-u -g -s -l", line="-c --command"),
        "gosu su-exec chroot taskset chrt setarch faketime": Wrapper("--userspec", skips=1),
        "sg flock": Wrapper("-w --timeout -E", skips=1, line="-c --command"),
        "script": Wrapper("-t -T -O", skips=1, line="-c --command"),
        "env": Wrapper("-u --unset -P", line="-S --split-string", folder="-C --chdir"),
        "timeout": Wrapper("-s --signal -k --kill-after", skips=1),
        "nice ionice stdbuf": Wrapper("-n -c -i -o -e --adjustment"),
        "time": Wrapper("-o -f --output --format"),
        "strace ltrace dtruss valgrind": Wrapper("-o -e -p -s -u -E -P"),
        "nsenter unshare setpriv prlimit firejail numactl": Wrapper("-t --target -S -G --reuid --regid -N"),
        "systemd-run": Wrapper("-u --unit -p --property -E --setenv --uid --on-calendar --on-active -M"),
        "xvfb-run": Wrapper("-s -n -e -f --server-args"),
        "screen": Wrapper("-S -c -e -h -p -t -T -X"),
        "caffeinate sandbox-exec": Wrapper("-t -w -p -f -n"),
        """nohup setsid busybox toybox coreutils unbuffer chronic fakeroot eatmydata rlwrap arch noglob nocorrect
        cross-env dumb-init tini ccache dbus-run-session daemonize entr winpty""": Wrapper(),
        "watch": Wrapper("-n --interval", joins=True),
        "hyperfine concurrently cross-env-shell": Wrapper("-w --warmup -r --runs -n -c -p --prepare", joins=True),
        "command builtin exec": _builtin,
        "dotenv dotenvx env-cmd op doppler infisical aws-vault chamber bws mise nix-shell nix devbox": _after_dashes,
        "npx bunx pnpx uvx": _package_runner,
        "npm pnpm yarn bun": _package_manager,
        "uv poetry pipenv pdm hatch rye pixi pipx conda mamba micromamba": _python_project,
        "bundle rbenv pyenv asdf nvm fnm stack cabal opam composer": Subcommands("exec"),
        "direnv": Subcommands("exec", Wrapper(skips=1)),
        "tmux": _multiplexer,
        "sshpass": _password_feeder,
        "proxychains torsocks torify tsocks": _through_proxy,
        "at batch": _later,
    }
)
