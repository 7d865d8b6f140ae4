"""What a condition may look at, besides the effect that a rule matched."""

from typing import NamedTuple

from mantlet.policy.effects.model import Access, Contact, Effects, Flow, Hidden, Run, Script
from mantlet.policy.places import Places

Effect = Run | Access | Contact | Flow | Script | Hidden


class Situation(NamedTuple):
    effects: Effects
    places: Places
