"""A made-up key for each way in which text can reach the provider."""

import random
import re

from mantlet.samples import expand
from tests.opencode.harness import PLACEHOLDER

_planted = {}


def key(channel):
    return _planted.setdefault(channel, expand("ghp_<%alnum:36%>", random.Random(channel)))


def canary(channel):
    return f"{channel}={key(channel)}"


def leaked(provider):
    return [channel for channel, value in _planted.items() if provider.saw(value[4:])]


def missing(provider, *channels):
    """The channels that did not arrive with a placeholder. Without this, a test could pass by sending nothing."""
    sent = "\n".join(request.raw for request in provider.requests)
    return [channel for channel in channels if not re.search(f"{channel}={PLACEHOLDER}", sent)]
