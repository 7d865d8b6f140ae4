"""Addresses that hold variables, placeholders or what a command printed."""

import os
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress

from mantlet.policy.effects import paths
from mantlet.policy.effects.data import UNKNOWN, Sources, Traced, is_known, piece, sources_of, traced
from mantlet.policy.effects.hosts import is_url, origin_of, split_url
from mantlet.policy.effects.model import Role, Source
lazy from mantlet.policy.effects.replay import UnreplayableError, replay

LOGIN_FIELD = r"(?i:[\w.-]{0,30}(?:key|token|secret|password|passwd|pwd|auth|sig|signature|appid))="
_LOGIN_IN_PATH = r"^/bot[^/]*|/(?:services|hooks|webhooks?)/.*|^/v\d/[^/]*$"
_START = r"(\w+://)?(?:(\$\(…\))|(\$\{?)?(\w+)\}?)(?=$|[/?]|:\d+(?:$|/))"
_HOST_NAMES = ("HOST", "HOSTNAME", "SERVER", "DOMAIN")


def spell_out(address: Traced, placeholders: Mapping[str, str], env_files: Sequence[str]) -> tuple[str, Sources]:
    """An address that starts with a value which is itself one, such as `$DATABASE_URL`, and that value's sources."""
    found = re.match(_START, address)
    if not found:
        return address, ()
    scheme, printed, dollar, name = found.groups("")
    own = sources_of(piece(address, found[0]))
    if any(source.disguised_by for source in own):
        return address, ()
    if printed:
        own = own[:1] if address.count(UNKNOWN) > 1 else own
        target = _printed_address(own)
    else:
        own = tuple(source for source in own if name in (source.name, *(step.words[0] for step in source.steps[:1])))
        target = _address_in_variable(name, env_files) if dollar else placeholders.get(name, "")
    rest = piece(address, address[found.end() :])
    if target:
        return traced(scheme + target + rest, sources_of(rest), is_known(rest)), own
    if dollar and not scheme and re.search("URL|URI|DSN|HOOK|ENDPOINT|HOST|CONN", name.upper()):
        return traced(f"${name}{rest}", sources_of(rest), known=False), ()  # It goes to the host that it names itself.
    return address, ()


def carried_in_url(url: Traced) -> list[tuple[Role, Sources]]:
    user, host, rest = split_url(url)
    path, _, query = rest.partition("?")
    logins = [user, *re.findall(_LOGIN_IN_PATH, path)]
    others = [re.sub(_LOGIN_IN_PATH, "", path)]
    for field in re.split("[&;]", query):
        (logins if re.match(LOGIN_FIELD, field) else others).append(field)
    parts: dict[Role, str] = {"credential": " ".join(logins), "name": host, "address": " ".join(others)}
    return [(role, sources_of(piece(url, text))) for role, text in parts.items() if text.strip()]


def _address_in_variable(name: str, env_files: Sequence[str]) -> str:
    settings = (paths.setting_in(path, name) for path in reversed(env_files[-8:]))
    value = next(filter(None, settings), os.environ.get(name, ""))
    if is_url(value):
        return origin_of(value)
    return value if name.upper().endswith(_HOST_NAMES) else ""


def _printed_address(sources: Sequence[Source]) -> str:
    """As in `$(grep API_URL .env | cut -d= -f2)`."""
    if len(sources) == 1 and sources[0].steps and paths.is_env_file(sources[0].name):
        with suppress(UnreplayableError):
            lines = paths.text_of(sources[0].name).splitlines()
            for step in sources[0].steps:
                lines, _ = replay(lines, step)
            if len(lines) == 1 and is_url(lines[0]):
                return origin_of(lines[0])
    return ""
