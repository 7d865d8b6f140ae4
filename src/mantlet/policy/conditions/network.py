"""Conditions about where a call connects."""

lazy from ipaddress import ip_address, ip_network

from mantlet.policy.conditions.situation import Situation
from mantlet.policy.effects.hosts import is_loopback
from mantlet.policy.effects.model import Contact, Flow, Run
from mantlet.policy.places import PERSONAL_FOLDERS, comparable

_PLAIN_SENDERS = frozenset(
    "curl wget http xh nc ncat netcat socat telnet dig nslookup host ping invoke-webrequest invoke-restmethod".split()  # noqa: SIM905
)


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


def output_is_sent(run: Run, situation: Situation) -> bool:
    """What the program prints goes to another machine, in a request or in a name that is looked up."""
    return any(
        flow.source.kind == "output" and flow.source.name.partition(" ")[0] == run.program and _leaves_plainly(flow)
        for flow in situation.effects.flows
    )


def sends_whole_folder(flow: Flow, situation: Situation) -> bool:
    """The project, or a folder of personal files."""
    path, places = comparable(flow.source.name), situation.places
    whole = places.holds_project(path) or places.below_home(path) in PERSONAL_FOLDERS
    return whole and _leaves_plainly(flow)


def _leaves_plainly(flow: Flow) -> bool:
    return flow.sink == "network" and flow.program in _PLAIN_SENDERS and not is_loopback(flow.target)


def is_outside_container(run: Run, situation: Situation) -> bool:
    return run.place != "container"
