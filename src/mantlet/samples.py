"""Made-up secrets from templates, so that examples can be kept without any token-shaped string.

`<%alnum:36%>` is 36 random characters of a class, `<%[a-f_]:8%>` of a literal set, and `<%uuid%>` a UUID.
`<%base64:user:{alnum:8}%>` and `<%base64url:...%>` encode their text. `⟦` and `⟧` mark what is sensitive.
"""

import base64
import random
import re
import string
import uuid

_CLASSES = {
    "alnum": string.ascii_letters + string.digits,
    "alpha": string.ascii_letters,
    "lower": string.ascii_lowercase,
    "upper": string.ascii_uppercase,
    "digit": string.digits,
    "hex": "0123456789abcdef",
    "HEX": "0123456789ABCDEF",
    "lowernum": string.ascii_lowercase + string.digits,
    "uppernum": string.ascii_uppercase + string.digits,
    "b64": string.ascii_letters + string.digits + "+/",
    "b64url": string.ascii_letters + string.digits + "-_",
    "b32": string.ascii_uppercase + "234567",
}
_RANDOM_PART = rf"(?:{'|'.join(_CLASSES)}|\[[^]]+\]):\d+|uuid"


def expand(template: str, rng: random.Random | None = None) -> str:
    """Fill in a template. Without `rng`, the same template always gives the same text."""
    source = rng or random.Random(template.encode(errors="surrogatepass"))
    return re.sub(r"(?s)<%(.+?)%>", lambda part: _fill(part[1], source), template)


def expand_marked(template: str, rng: random.Random | None = None) -> tuple[str, list[tuple[int, int]]]:
    """The filled-in text without its marks, and the offsets of what they marked."""
    text, spans = "", []
    for index, piece in enumerate(re.split("[⟦⟧]", expand(template, rng))):
        if index % 2:
            spans.append((len(text), len(text) + len(piece)))
        text += piece
    return text, spans


def _fill(part: str, rng: random.Random) -> str:
    if part == "uuid":
        return str(uuid.UUID(int=rng.getrandbits(128), version=4))
    encoding, _, inner = part.partition(":")
    if encoding in ("base64", "base64url"):
        data = re.sub(rf"\{{({_RANDOM_PART})\}}", lambda found: _fill(found[1], rng), inner).encode()
        encoded = base64.b64encode(data) if encoding == "base64" else base64.urlsafe_b64encode(data).rstrip(b"=")
        return encoded.decode()
    name, _, length = part.rpartition(":")
    alphabet = _CLASSES.get(name) or re.findall(name, string.printable)
    return "".join(rng.choices(alphabet, k=int(length)))
