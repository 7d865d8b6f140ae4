"""The packages that a package manager's command would fetch."""

import re
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path

from mantlet.policy.effects import Run
from mantlet.threats.packages.manifests import installs_in_requirements
from mantlet.threats.packages.model import Install, npm_package, python_package

# Each command either installs all of its operands, or fetches its first one and runs it.
_INSTALLS = {
    "npm": "install, i, in, add, isntall, install-test, it",
    "pnpm": "add, install, i",
    "yarn": "add, global add",
    "bun": "add, a, install, i",
    "pip": "install, download, wheel",
    "pipx": "install",
    "uv": "add, pip install, tool install",
    "poetry": "add, self add",
}
_RUNS = {"npm": "exec, x", "pnpm": "dlx", "yarn": "dlx", "bun": "x", "pipx": "run", "uv": "tool run, run"}
_CREATES = {"npm": "create, init", "pnpm": "create", "yarn": "create", "bun": "create"}
_SHORTHANDS = {"npx": "npm exec", "pnpx": "pnpm dlx", "bunx": "bun x", "uvx": "uv tool run"}
_PYTHON_MANAGERS = ("pip", "pipx", "uv", "poetry")

_SOURCE_OPTIONS = """--registry --userconfig --globalconfig -i --index-url --extra-index-url --index --default-index
    -f --find-links --source --config-file --pip-args"""
_FOLDER_OPTIONS = "--prefix -C --dir --cwd --directory --project"
_NODE_VALUES = f"""{_FOLDER_OPTIONS} --registry --userconfig --globalconfig -p --package -c --call --workspace --filter
    -F --tag --cache --loglevel --omit --include --only --save-prefix --before --otp --os --cpu --libc --scope
    --install-strategy --script-shell --node-options --reporter --store-dir --virtual-store-dir --mode --mutex --backend
    --modules-folder --cache-folder --cache-dir --network-timeout --network-concurrency --allow-build --linker --proxy
    --https-proxy --cafile --config --fetch-retries --fetch-timeout --maxsockets --audit-level --min-release-age"""
_PYTHON_VALUES = f"""{_FOLDER_OPTIONS} {_SOURCE_OPTIONS} -r --requirement --requirements -c --constraint --constraints
    -e --editable -t --target -d --dest -w --wheel-dir --root --src --platform --python-version --implementation --abi
    -p --python --python-platform --upgrade-strategy --config-settings --config-setting --no-binary --only-binary
    --progress-bar --report --log --proxy --retries --timeout --trusted-host --cert --client-cert --cache-dir
    --exists-action --root-user-action --use-feature --use-deprecated --keyring-provider --global-option -G --group
    -E --extra --extras --optional --package --script --marker --markers -m --bounds --rev --tag --branch --from --spec
    --with --with-editable --with-requirements -P --upgrade-package --reinstall-package --refresh-package --resolution
    --prerelease --exclude-newer --index-strategy --link-mode --override --overrides --torch-backend --env-file --color
    --no-build-isolation-package --allow-insecure-host --suffix --no-group --only-group --build-constraint"""
_SOURCE_VARIABLE = r"(?i)(npm_config|yarn|bun_config|pip|uv)_.*(registry|index|find_links|userconfig|config_file)"


class _Words:
    """A command's operands and options. The words after a program that it runs belong to that program."""

    def __init__(self, manager: str, words: Sequence[str]) -> None:
        self.manager = manager
        self.action = self.command = ""
        self.operands: list[str] = []
        self.options: list[tuple[str, str]] = []
        takes_value = (_PYTHON_VALUES if manager in _PYTHON_MANAGERS else _NODE_VALUES).split()
        if manager == "npm":
            takes_value.append("-w")
        remaining = iter(words)
        for word in remaining:
            if word.startswith("-"):
                name, equals, value = word.partition("=")
                if not equals and word[:2] in takes_value and len(word) > 2 and manager in _PYTHON_MANAGERS:
                    name, value = word[:2], word[2:]
                elif not equals and name in takes_value:
                    value = next(remaining, "")
                self.options.append((name, value))
                continue
            self.operands.append(word)
            if self.action in ("run", "create"):
                break
            if not self.action:
                self._find_action()

    def values(self, names: str) -> list[str]:
        return [value for name, value in self.options if name in names.split()]

    def _find_action(self) -> None:
        # `yarn workspace NAME add` is `yarn add` somewhere else.
        command = " ".join(self.operands[2:5] if self.operands[0] == "workspace" else self.operands[:3])
        for action, commands in (("install", _INSTALLS), ("run", _RUNS), ("create", _CREATES)):
            if command in commands.get(self.manager, "-").split(", "):
                self.action, self.command, self.operands = action, command, []


def installs_of(run: Run) -> Iterator[Install]:
    manager, *implied = _SHORTHANDS.get(run.program, run.program.rstrip("0123456789.") or run.program).split()
    if manager not in _INSTALLS:
        return
    words = _Words(manager, (*implied, *run.options, *run.args))
    if not words.action or words.values("--help -h --offline --no-index --no-install --no"):
        return
    is_python = manager in _PYTHON_MANAGERS
    folder = Path(run.cwd, *words.values("--directory --project" if is_python else _FOLDER_OPTIONS)[:1])
    own_source = _names_source(run, words, is_python)
    for spec in _python_specs(words, folder) if is_python else _node_specs(words, folder):
        if package := python_package(spec) if is_python else npm_package(spec):
            yield Install(package, folder, manager, own_source)
    for name in words.values("-r --requirement --requirements --with-requirements") if is_python else ():
        for install in installs_in_requirements(folder / name):
            yield install._replace(folder=folder, manager=manager, own_source=own_source or install.own_source)


def _names_source(run: Run, words: _Words, is_python: bool) -> bool:
    if any(re.match(_SOURCE_VARIABLE, name) for name in run.variables):
        return True
    if is_python:
        return bool(words.values(_SOURCE_OPTIONS))
    return any(name.endswith(("registry", "userconfig", "globalconfig")) for name, _ in words.options)


def _python_specs(words: _Words, folder: Path) -> list[str]:
    extra = [spec for value in words.values("--with") for spec in re.split(r",(?=\s*[A-Za-z])(?![^\[]*\])", value)]
    if words.command == "run" and words.manager == "uv":
        return extra
    specs = words.values("--from --spec") or words.operands
    return extra + [spec for spec in specs if spec != "python" and not _is_python_project(folder / spec[:200])]


def _is_python_project(folder: Path) -> bool:
    return any((folder / name).is_file() for name in ("pyproject.toml", "setup.py"))


def _node_specs(words: _Words, folder: Path) -> list[str]:
    if words.action == "create":
        return [_initializer(spec) for spec in words.operands]
    if words.action == "install":
        return [spec for spec in words.operands if not (folder / spec[:200] / "package.json").is_file()]
    # npx and bunx prefer what is installed, and there a program's name need not be its package's.
    prefers_installed = words.manager in ("npm", "bun")
    return words.values("-p --package") or [
        spec for spec in words.operands if not (prefers_installed and _is_installed(spec[:200], folder))
    ]


def _is_installed(name: str, folder: Path) -> bool:
    places = [parent / "node_modules" / inner for parent in (folder, *folder.parents) for inner in (".bin", "")]
    return any((place / name).exists() for place in places) or shutil.which(name) is not None


def _initializer(spec: str) -> str:
    """`npm create vite` runs the package create-vite."""
    if not spec.startswith("@"):
        return f"create-{spec}"
    return spec.replace("/", "/create-", 1) if "/" in spec else re.sub(r"^@[^@]*", r"\g<0>/create", spec)
