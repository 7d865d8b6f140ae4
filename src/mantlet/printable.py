"""Showing text that came from calls and files."""


def printable(text: str, keep: str = "\n\t") -> str:
    """The text with control and invisible characters spelled out, so that it cannot steer what displays it."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() or char in keep else ascii(char)[1:-1] for char in text)
