"""What the user reads: replies and tool output with their real values, and a session's title."""

from mantlet.opencode.exchange import Exchange

_TITLE_CHARS = 60


def is_shown_restored(exchange: Exchange) -> bool:
    """A subagent's reply goes on to its parent's provider, wrapped in other text, so it keeps its placeholders."""
    settings = exchange.guard.settings
    return settings.enabled and settings.restore_assistant_text and bool(exchange.top_session)


def show(exchange: Exchange) -> str | None:
    """A finished text of OpenCode 1.x, restored; nothing if it stays as it is."""
    text: str = exchange.request["text"]
    shown = exchange.session.restore_reply(text) if is_shown_restored(exchange) else text
    return None if shown == text else shown


def title(exchange: Exchange) -> str:
    """The start of the first prompt. Titles are listed and shared, so it is masked."""
    parts = exchange.request["parts"]
    typed = [part.get("text") or part.get("description") or "" for part in parts if not part.get("synthetic")]
    masked = exchange.session.mask(" ".join(typed).strip())[: 10 * _TITLE_CHARS]
    # `opencode run` puts quotes around a prompt with spaces.
    line = "".join(char if char.isprintable() else " " for char in masked).strip('"')
    line = " ".join(line.split())
    if len(line) <= _TITLE_CHARS:
        return line
    # At a space if there is one, so that no placeholder is cut in two.
    return line[:_TITLE_CHARS].rsplit(" ", 1)[0] + "…"
