"""The providers' formats: masking requests and restoring replies. Nothing here touches a socket or a clock."""

from mantlet.wire.formats import reply_for
from mantlet.wire.reply import Reply
from mantlet.wire.restoring import Restoring

__all__ = ["Reply", "Restoring", "reply_for"]
