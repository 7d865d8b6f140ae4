"""Judges each flow of a secret."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from mantlet.findings import Finding
from mantlet.policy.effects import Effects, effects_of
from mantlet.policy.effects.hosts import belongs_to, is_loopback
from mantlet.policy.knowledge import Knowledge, Sensitive


class Review(NamedTuple):
    findings: Sequence[Finding] = ()
    deliveries: Sequence[tuple[Sensitive, str]] = ()
    received: Sequence[tuple[str, Sensitive]] = ()
    written: Sequence[str] = ()


def review(
    effects: Effects, args: Mapping[str, Any], masked_args: Mapping[str, Any], cwd: str, knowledge: Knowledge
) -> Review:
    held = {secret.token: secret for secret in knowledge.in_text(repr(masked_args))}
    followed = effects_of(effects.tool, masked_args, cwd, dict.fromkeys(held, "")) if held else effects
    findings = [
        Finding("secret.destination", f"It would send {secret.label} to {flow.target}.")
        for flow in followed.flows
        if flow.sink == "network" and (secret := held.get(flow.source.name))
        if not is_loopback(flow.target) and not (flow.role == "credential" and belongs_to(flow.target, secret.hosts))
    ]
    return Review(findings, written=[access.path for access in effects.accesses if access.action == "write"])
