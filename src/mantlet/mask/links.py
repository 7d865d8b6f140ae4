"""Whether a point in a reply lies inside a link that a Markdown or HTML viewer would follow to another machine."""

import re

_LINK = (
    r"(?is)(?:\]\(|\]:)\s*+<(?P<bracketed>[^>]*+)"
    r"|(?:\]\(|\]:(?=\s*+(?:\S*[/:&\\]|\Z)))\s*+(?P<markdown>\S*+)"
    r"|\b(?:src|srcset|href|poster|action|background|url)(?:\s*+=|\()\s*+"
    r"""(?:"(?P<double>[^"]*+)|'(?P<single>[^']*+)|(?P<unquoted>[^\s>]*+))"""
    r"|(?P<bare>(?:(?:https?|ftp):[/\\]|www\.|(?<![:\w/])//)\S*+)"
)
# Harmless targets are listed, because entities and backslashes give foreign ones endless spellings.
_HARMLESS = (
    r"(?i)(?:mailto:|tel:)"
    r"|(?:https?://(?:localhost|127\.0\.0\.1|\[::1\])(?::\d+)?[/?#](?:(?!//)[^\s<>()\\,])*)"
    r"|(?:(?!//|www\.)[^\s:&<>()\\,])*"
    r"|(?!https?:|ftp:)[a-z][a-z0-9+]*://[^\s<>()\\,]*"
)
_LONGEST_OPENER = 64
_LONGEST_HARMLESS = 2000


class LinkTracker:
    """Takes a reply piece by piece. Only the text before a point counts, so that a stream need not wait."""

    def __init__(self) -> None:
        self._unread: list[str] = []

    def advance(self, text: str) -> None:
        self._unread.append(text)

    def in_foreign_link(self) -> bool:
        text = "".join(self._unread)
        links = list(re.finditer(_LINK, text))
        if not links or links[-1].end() < len(text):
            self._unread = [text[max(links[-1].end() if links else 0, len(text) - _LONGEST_OPENER) :]]
            return False
        link = links[-1]
        target = str(link.lastgroup)
        foreign = len(link[target]) > _LONGEST_HARMLESS or not re.fullmatch(_HARMLESS, link[target])
        # A foreign link stays foreign, so a stand-in for its target keeps the work linear.
        self._unread = [text[link.start() : link.start(target)] + ("http://x" if foreign else link[target])]
        return foreign
