"""Where a call would take each secret, and whether it belongs there."""

from mantlet.policy.destinations.knowledge import Knowledge, Sensitive
from mantlet.policy.destinations.review import Review, review

__all__ = ["Knowledge", "Review", "Sensitive", "review"]
