"""What can stand between a name and its value. Both Hyperscan and `re` read these, in lower case."""

_END_OF_NAME = r"""(?:\\*["'`]|\*\*)?\]?"""

ASSIGNS = r"(?:: ?(?:&'static )?[a-z&][\w.\[\]?]* | string )?[ \t]*(?:[:?.]*=+>?|:-?|->|<-)(?:\*\*)?[ \t]*"
"""`=`, `:`, `:=`, `=>` and their like, perhaps after a type."""
PAIRS = r"""\s[^a-z]{0,12}value\\?"? ?[=:] *|> *<value>|</key>\s*<string>|(?: [a-z:]+="[\w-]*")?>"""
"""The name and the value are two attributes, entries or elements."""
PASSES = r"(?:\(|,|\)? *(?:\|\||\?\?|\?:| or ))[ \t]*"
"""The value is an argument or a fallback."""
SAYS = r"(?: is| was| to)?:?[ \t]+"
"""Only space or a word of prose."""

SEPARATOR = rf"{_END_OF_NAME}(?:{ASSIGNS}|{PAIRS}|{PASSES}|{SAYS})"
NAMED_SEPARATOR = rf"{_END_OF_NAME}(?:(?P<pairs>{PAIRS})|(?P<passes>{PASSES})|(?P<assigns>{ASSIGNS})|(?P<says>{SAYS}))"

PASSWORD_WORD = "(?:pass|pwd|pswd|secret|[_.]pw[ =:\"']|psk|kennwort|wachtwoord|senha|contrasena|masterauth)"
TOKEN_WORD = (
    "(?:key|token|auth|cred|bearer|jwt|salt|pepper|hmac|sessionid|sessid|cookie|totp|crumb|[_.]privat"
    "|licen[cs]e_|_access|_pat[ =:\"']|_api[ =:\"'])"
)
"""Cheap stems of the words in `words.toml`. They propose; the whole name decides."""
