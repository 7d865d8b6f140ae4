"""What detectors return, and the names of the types."""

from typing import Literal, NamedTuple

SECRET_TYPES = frozenset(
    {"API_KEY", "PRIVATE_KEY", "JWT", "CONNECTION_STRING", "AWS_CREDENTIALS", "ENV_VAR_SECRET", "CONFIG_SECRET"}
)
IDENTIFIER_TYPES = frozenset({"CREDIT_CARD", "IBAN", "ACCOUNT_NUMBER", "TAX_ID", "NATIONAL_ID"})
"""Personal data that is as harmful to lose as a secret."""
MODEL_TYPES = frozenset({"PERSON", "ORG", "LOCATION", "ADDRESS"})
TYPES = (
    SECRET_TYPES
    | IDENTIFIER_TYPES
    | MODEL_TYPES
    | {"EMAIL", "PHONE", "BIC_SWIFT", "IP_ADDRESS", "URL", "DATE", "DATE_OF_BIRTH"}
    | {"CASE_ID", "CUSTOMER_ID", "GITHUB_USERNAME"}
)

Reach = Literal["here", "pattern", "everywhere"]
"""Where else a value is masked once it has been seen.

here: nowhere. It is weak, or common enough that only its context makes it sensitive.
pattern: everywhere, and its pattern finds it alone, so earlier text needs no second look.
everywhere: everywhere, but only because it is now known.
"""


class Kind(NamedTuple):
    """What a value is, and where it belongs."""

    type: str
    rule: str
    label: str
    """Capitals, digits and underscores: the readable middle of a placeholder."""
    hosts: tuple[str, ...] = ()
    """From the rule. Each stands for itself and its subdomains."""
    programs: tuple[str, ...] = ()
    nearby_hosts: tuple[str, ...] = ()
    """From the connection string or the `.env` neighbour. Only as trustworthy as the text around the value."""


class Span(NamedTuple):
    start: int
    end: int
    kind: Kind
    reach: Reach = "here"
    decoded: str | None = None
    """The value itself, when the text spells it with escapes."""
    truncated: bool = False
    """The host cut the value short, so this piece must never be written back."""

    @property
    def type(self) -> str:
        return self.kind.type

    @property
    def rule(self) -> str:
        return self.kind.rule

    def __repr__(self) -> str:
        return f"Span({self.start}, {self.end}, {self.type}, {self.rule})"


class KnownValue(NamedTuple):
    """A value from a `.env` file, the environment, the settings or an earlier text."""

    spelling: str
    kind: Kind
    decoded: str | None = None
    name: str = ""
    """The variable that holds it, if any."""
    strong: bool = True
    """A weak value is masked only next to its name."""

    def __repr__(self) -> str:
        return f"KnownValue({self.kind.label})"
