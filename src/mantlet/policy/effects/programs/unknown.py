"""A program that no table describes. Only the hosts and files that its words name say what it does."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from mantlet.policy.effects import paths
from mantlet.policy.effects.data import NOTHING, UNKNOWN, Data, Sources, Traced, merge, piece, sources_of
from mantlet.policy.effects.hosts import is_url
from mantlet.policy.effects.model import Source
from mantlet.policy.effects.options import names
from mantlet.policy.effects.programs.call import Call

MOST_HOSTS = 32
HOST_OPTIONS = """--host --hostname --server --address --addr --endpoint --endpoint-url --url --uri --api-url --base-url
    --api-base --api-host --registry --remote --broker --brokers --bootstrap-server --proxy --target-host"""
_LOGIN_OPTION = r"(?i)-.*(?:token|key|secret|pass|pwd|auth|cred|user|login|header|bearer|dsn|cookie).*|-[pPuUHkta]"
_LOGIN_FROM_INPUT = r"--[\w-]*(?:password|token|key)(?:-from)?-stdin|--with-token"
_HOST_VARIABLE = r"(?i).*(?:URL|URI|HOST|HOSTNAME|ENDPOINT|SERVER|_BASE|ADDR|ADDRESS|REGISTRY|PROXY)"
_DOTTED_HOST = r"(?:[\w.-]+@)?(?:[A-Za-z0-9-]+\.)+[A-Za-z0-9-]+(?::\d+)?"
_BARE_HOST = (
    r"(?:(?:[A-Za-z0-9-]+\.)+(?:com|net|org|io|dev|xyz|ru|cn|co|info|biz|top|cloud|app|ai|me|site|online|example"
    r"|invalid|[\w-]+\.(?:test|internal)|(?!(?:py|rb|rs|js|ts|go|ex|exs|sh|md|feature)\b)[a-z]{2,}(?=:\d+$))"
    r"|\d+\.\d+\.\d+\.\d+)(?::\d+)?(?:[/:].*)?"
)
_API_ADDRESS = r"(\w+?)_(?:BASE_URL|API_BASE|API_URL|API_HOST|ENDPOINT|ENDPOINT_URL)"
_PRIVATE_FILE = r"(?i).*(?:secret|credential|token|password).*|.*\.(?:pem|key|p12)"
_SETTINGS_OPTION = r"(?i)-.*(?:env|conf|key|cert|cred|ident|token|pass|secret|auth).*|-[ce]"
_INSTALLERS = {"pip": "PIP_", "pip3": "PIP_", "uv": "UV_", "go": "GO", "cargo": "CARGO_", "gem": "GEM_"}
_INSTALLERS |= dict.fromkeys(("npm", "pnpm", "yarn", "bun"), "NPM_")
"""Their operands are packages, to whose hosts they send only variables of their own."""
_LOOKS_UP = "install i add get download view info show search"
_BUCKETS = ("s3://", "gs://", "az://")
_NOT_NETWORK = ("file:", "sqlite", "unix:", "jdbc:sqlite", "jdbc:h2")


class Word(NamedTuple):
    option: str
    """The option in front of it, if there is one."""
    value: str


def run_unknown(call: Call) -> Data:
    args = [*call.options, *call.args]
    handed = call.stdin.sources
    for index, word in enumerate(args):
        if _names_private_file(word) and not (index and args[index - 1].startswith("--")):
            handed += call.read(word).sources
    reach_named_hosts(call, handed)
    if Traced not in map(type, args):
        return call.output(handed)
    words = [word for word in with_options(args) if not is_login(word) and not _is_address(word, HOST_OPTIONS)]
    if call.program in _INSTALLERS and names(_LOOKS_UP).intersection(call.args[:1]):
        packages = sources_of(*(word.value for word in words if not word.option))
        call.walker.flow(packages, "network", "a package registry", call.program, "address")
    return call.output(handed + sources_of(*(word.value for word in words)))


def reach_named_hosts(call: Call, handed: Sources = (), host_options: str = HOST_OPTIONS) -> bool:
    """Whatever the program is handed may go to each host that the call names. Returns whether it names one."""
    args = [*call.options, *call.args]
    variables = call.scope.environment()
    if not (handed or variables or Traced in map(type, args) or "//" in "".join(args)):
        return False
    words = list(with_options(args))
    addresses = [word.value for word in words if _is_address(word, host_options)]
    others = [word for word in words if word.value not in addresses]
    logins = sources_of(*(word.value for word in others if is_login(word)))
    if handed and any(re.fullmatch(_LOGIN_FROM_INPUT, word[:60]) for word in args):
        logins, handed = merge((logins, handed)), ()
    body = merge((handed, sources_of(*(word.value for word in others if not is_login(word)))))
    installs = call.program == "go" or names("install i add").intersection(call.args[:2])
    installer = _INSTALLERS.get(call.program) if installs and "run" not in call.args[:1] else None
    if (body or logins or call.variables()) and not installer:
        addresses += [word.value for word in others if _is_bare_host(word)]
    addresses += [piece(text, host) for text in call.args for host in re.findall(r"^(?:--)?//([^/]+)/\S*:_", text)]
    settings = {name: value for name, value in variables.items() if _is_host_setting(name, value)}
    keys = {name: value for name, value in variables.items() if name not in settings}
    if addresses:
        body = merge((body, *(call.read(name).sources for name in _private_files(others))))
    given = sources_of(*(value for name, value in keys.items() if name.upper().startswith(installer or "")))
    for address in addresses[:MOST_HOSTS]:
        # A bucket is no host: the key that opens it goes to the program's own service.
        keys_shown = () if address.startswith(_BUCKETS) else merge((logins, given))
        call.contact(address, Data(None, body) if body else NOTHING, keys_shown)
    if addresses[MOST_HOSTS:]:
        call.contact(UNKNOWN, Data(None, merge((body, logins, given, sources_of(*addresses[MOST_HOSTS:])))))
    for name, address in settings.items():
        # An application has many settings, and `OPENAI_BASE_URL` only redirects the keys that share its name.
        related = [value for key, value in keys.items() if _redirects(name, key)]
        if _family(name).lower() == call.program.partition("-")[0] and not addresses:  # `VAULT_ADDR=… vault`
            call.contact(address, Data(None, body) if body else NOTHING, sources_of(*keys.values()))
        if not related and (family := re.fullmatch(_API_ADDRESS, name[:100])):
            related = [Traced("", (Source("variable", f"{family[1]}_*"),))]
        if related or logins or isinstance(address, Traced):
            call.contact(address, NOTHING, merge((logins, sources_of(*related))))
    return bool(addresses or settings)


def _private_files(words: list[Word]) -> Iterator[str]:
    """The files with telling names that a program is given to work on, and not to take its settings from."""
    for option, value in words:
        name = value.rpartition("@")[2]
        is_private = paths.is_env_file(name) or (
            "." in name and re.fullmatch(_PRIVATE_FILE, name[-60:].rpartition("/")[2])
        )
        if (
            is_private
            and not re.fullmatch(_SETTINGS_OPTION, option[:60])
            and not re.search(r"\.(?:py|[jt]s|go|rb)$", name)
        ):
            yield name


def with_options(args: Sequence[str]) -> Iterator[Word]:
    """Without a table, any word after an option may be its value."""
    option = ""
    for word in args:
        if word[:1] != "-" or " " in word.partition("=")[0]:
            yield Word(option, word)
            option = ""
        elif "=" in word:
            name, _, value = word.partition("=")
            yield Word(name, piece(word, value))
            option = ""
        elif isinstance(word, Traced):
            yield Word(word[:2], piece(word, word[2:]))
            option = ""
        else:
            option = word


def is_login(word: Word) -> bool:
    return isinstance(word.value, Traced) and re.fullmatch(_LOGIN_OPTION, word.option[:60]) is not None


def _is_address(word: Word, host_options: str) -> bool:
    if is_url(word.value):
        return not word.value.startswith(_NOT_NETWORK)
    if word.option in names(host_options):
        return word.value[:1] not in "/." and not word.value.startswith(_NOT_NETWORK)
    return word.option in ("-h", "-H") and re.fullmatch(_DOTTED_HOST, word.value[:300]) is not None


def _is_bare_host(word: Word) -> bool:
    """After an option it is more often a name, such as that of an image or a domain to serve."""
    may_be_host = not word.option or (len(word.option) == 2 and "/" not in word.value)
    return may_be_host and re.fullmatch(_BARE_HOST, word.value[:300]) is not None


def _is_host_setting(name: str, value: str) -> bool:
    if not value or value.startswith(("/", *_NOT_NETWORK)) or name.lower() == "no_proxy":
        return False
    return is_url(value) or re.fullmatch(_HOST_VARIABLE, name[:100]) is not None


def _redirects(setting: str, key: str) -> bool:
    family = _family(setting)
    general = family in ("API", "BASE", "URL", "HOST", "ENDPOINT", "SERVER", "TARGET") or "PROXY" in setting.upper()
    return general or "_" not in key or _family(key) in (_family(setting), "API")


def _family(name: str) -> str:
    family = name.upper().partition("_")[0]
    return "DB" if family in ("DATABASE", "POSTGRES", "MYSQL") or family.startswith("PG") else family


def _names_private_file(word: str) -> bool:
    """Other operands are rarely secret, and looking each one up would cost more than the rest of a verdict."""
    return word.startswith(("~/.", ".env", "/etc/", "/proc/", "/dev/fd/")) or ("/." in word and word[0] == "/")
