"""Conditions about where a call connects."""

from mantlet.policy.conditions.situation import Situation
from mantlet.policy.effects.hosts import is_loopback
from mantlet.policy.effects.model import Contact, Flow, Run


def reaches_other_machine(effect: Run | Flow, situation: Situation) -> bool:
    """Also when the host is out of sight."""
    if isinstance(effect, Flow):
        return not is_loopback(effect.target if effect.sink == "network" else effect.source.host)
    hosts = [contact.host for contact in situation.effects.contacts if contact.program == effect.program]
    return effect.place == "remote" or not hosts or not all(map(is_loopback, hosts))


def is_public_address(contact: Contact, situation: Situation) -> bool:
    """A bare address that is not this machine's or this network's."""
    from ipaddress import ip_address, ip_network

    try:
        address = ip_address(contact.host)
    except ValueError:
        return False
    nearby = ("10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "fc00::/7")
    return not is_loopback(contact.host) and not any(address in ip_network(network) for network in nearby)


def sends_data(contact: Contact, situation: Situation) -> bool:
    return contact.sends
