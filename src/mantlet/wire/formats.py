"""Which format a request's path stands for."""

from mantlet.wire.chat.reply import ChatReply
from mantlet.wire.messages.reply import MessagesReply
from mantlet.wire.reply import Reply
from mantlet.wire.responses.reply import ResponsesReply
from mantlet.wire.restoring import Restoring

_REPLIES: dict[str, type[Reply]] = {
    "/messages": MessagesReply,
    "/chat/completions": ChatReply,
    "/responses": ResponsesReply,
}


def reply_for(path: str, restoring: Restoring) -> Reply | None:
    """A restorer for the reply to a request with this path; None if the format is unknown."""
    return next((reply(restoring) for ending, reply in _REPLIES.items() if path.endswith(ending)), None)
