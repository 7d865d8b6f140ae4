"""One masked value, as the vault keeps it."""

from typing import Any, NamedTuple

from mantlet.detect.span import Kind, KnownValue, Reach


class Entry(NamedTuple):
    id: str
    spelling: str
    """As it stood in the text."""
    kind: Kind
    """Fixed when the value is first seen, its hosts included."""
    reach: Reach
    decoded: str | None = None
    truncated: bool = False
    from_model: bool = False
    """The model wrote it first, so the provider has it anyway."""

    @property
    def value(self) -> str:
        return self.spelling if self.decoded is None else self.decoded

    @property
    def token(self) -> str:
        """The plain placeholder."""
        return f"PII_{self.kind.label}_{self.id}"

    def widened_by(self, reach: Reach) -> bool:
        return self.reach == "here" and reach != "here"

    def delivered_to(self, destination: str) -> dict[str, str]:
        """How the audit record describes a restore."""
        return {"placeholder": self.token, "type": self.kind.type, "label": self.kind.label, "destination": destination}

    def as_known(self) -> KnownValue:
        return KnownValue(self.spelling, self.kind, self.decoded)

    def to_record(self) -> dict[str, Any]:
        kind = self.kind._asdict()
        del kind["nearby_hosts"]
        return self._asdict() | {"kind": kind}

    @classmethod
    def from_record(cls, record: dict[str, Any]) -> Entry:
        kind = record["kind"]
        kind = Kind(kind["type"], kind["rule"], kind["label"], tuple(kind["hosts"]), tuple(kind["programs"]))
        return cls(**record)._replace(kind=kind)

    def __repr__(self) -> str:
        return f"Entry({self.token})"
