"""Which format a request's path stands for."""

from typing import NamedTuple

from mantlet.wire.chat.reply import ChatReply
from mantlet.wire.chat.request import ChatLayout
from mantlet.wire.layout import Layout
from mantlet.wire.messages.reply import MessagesReply
from mantlet.wire.messages.request import MessagesLayout
from mantlet.wire.reply import Reply
from mantlet.wire.responses.reply import ResponsesReply
from mantlet.wire.responses.request import ResponsesLayout
from mantlet.wire.restoring import Restoring


class Format(NamedTuple):
    layout: Layout
    reply: type[Reply] | None
    """None if the reply holds nothing to restore: a count, or history that only the provider reads."""


FORMATS = {
    "/messages": Format(MessagesLayout(), MessagesReply),
    "/messages/count_tokens": Format(MessagesLayout(), None),
    "/chat/completions": Format(ChatLayout(), ChatReply),
    "/responses": Format(ResponsesLayout(), ResponsesReply),
    "/responses/compact": Format(ResponsesLayout(), None),
    "/responses/input_tokens": Format(ResponsesLayout(), None),
}


def reply_for(path: str, restoring: Restoring) -> Reply | None:
    """A restorer for the reply to a request with this path; None if the format is unknown."""
    reply = next((known.reply for ending, known in FORMATS.items() if path.endswith(ending)), None)
    return reply(restoring) if reply else None
