"""Text to spans: secrets, personal data, known values and names. Knows nothing of placeholders' ids or of hosts."""

from mantlet.detect.detector import Detector
from mantlet.detect.known import KnownValues

__all__ = ["Detector", "KnownValues"]
