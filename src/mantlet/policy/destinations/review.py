"""Follows the secrets of one call to where they would end up."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from mantlet.findings import Finding
from mantlet.json_walk import strings
from mantlet.policy.destinations import containment
from mantlet.policy.destinations.carried import Carried
from mantlet.policy.destinations.knowledge import Knowledge, Sensitive
from mantlet.policy.destinations.routes import Routes
from mantlet.policy.destinations.scripts import effects_of_written_scripts
from mantlet.policy.effects import Effects, effects_of
from mantlet.policy.effects.hosts import is_url, origin_of


class Review(NamedTuple):
    findings: Sequence[Finding]
    deliveries: Sequence[tuple[Sensitive, str]]
    """Each value with the host, file or program that gets it."""
    received: Sequence[tuple[str, Sensitive]]
    """The files that hold a secret once the call has run."""
    written: Sequence[str]


def review(
    effects: Effects, args: Mapping[str, Any], masked_args: Mapping[str, Any], cwd: str, knowledge: Knowledge
) -> Review:
    """`effects` are those of the restored call. To see where its values stand, the masked call is walked too."""
    written = [
        each.path for each in effects.accesses if each.action == "write" and each.place == "local" and each.known
    ]
    if masked_args == args and not _may_move_secrets(effects, knowledge):
        return Review((), (), (), written)
    held = {}
    if masked_args != args:
        held = {secret.token: secret for secret in knowledge.in_text("\n".join(strings(masked_args)))}
    followed = effects
    if held:
        followed = effects_of(effects.tool, masked_args, cwd, {token: _address(each) for token, each in held.items()})
    everything = [followed, *effects_of_written_scripts(followed, cwd, knowledge)] if followed.scripts else [followed]
    routes = Routes(Carried(knowledge, held), knowledge, held)
    for each in everything:
        routes.follow(each)
    if held and followed.hidden:
        routes.lose_sight()
    findings = routes.findings()
    if any(map(containment.may_send, everything)) and knowledge.contained():
        findings += containment.findings_of(everything, cwd, routes.on_loopback)
    return Review(findings, list(routes.deliveries), list(routes.received), written)


def _may_move_secrets(effects: Effects, knowledge: Knowledge) -> bool:
    if effects.flows or effects.stagings or containment.may_send(effects):
        return True
    for source in effects.shown:
        if knowledge.holders(source.name, received_only=True):
            return True
    return bool(effects.scripts) and any(knowledge.written_by_agent(script.path) for script in effects.scripts)


def _address(secret: Sensitive) -> str:
    """What a value is, if it is itself a place to connect to. Of a URL only the host is taken."""
    if is_url(secret.value):
        return origin_of(secret.value)
    return secret.value if secret.type in ("IP_ADDRESS", "EMAIL") else ""
