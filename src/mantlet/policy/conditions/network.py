"""Conditions about where a call connects."""

from mantlet.policy.conditions.situation import Situation
from mantlet.policy.effects.hosts import is_loopback
from mantlet.policy.effects.model import Contact, Flow, Run


def reaches_other_machine(effect: Run | Flow, situation: Situation) -> bool:
    """Also when the host is out of sight."""
    if isinstance(effect, Flow):
        return not is_loopback(effect.target if effect.sink == "network" else effect.source.host)
    hosts = situation.hosts_by_program.get(effect.program)
    return effect.place == "remote" or not hosts or not all(map(is_loopback, hosts))


def is_public_address(contact: Contact, situation: Situation) -> bool:
    """A bare address that is not this machine's or this network's."""
    if not contact.host[-1:].isdigit() and ":" not in contact.host:
        return False
    from ipaddress import ip_address, ip_network

    try:
        address = ip_address(contact.host)
    except ValueError:
        return False
    nearby = ("10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "fc00::/7")
    return not is_loopback(contact.host) and not any(address in ip_network(network) for network in nearby)


def sends_data(contact: Contact, situation: Situation) -> bool:
    return contact.sends


def sends_to_public_address(contact: Contact, situation: Situation) -> bool:
    return contact.sends and is_public_address(contact, situation)


def is_outside_container(run: Run, situation: Situation) -> bool:
    return run.place != "container"
