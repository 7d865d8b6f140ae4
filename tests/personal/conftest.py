import pytest

from mantlet.detect import Detector, KnownValues
from mantlet.settings.model import Settings


@pytest.fixture(scope="session")
def marked():
    """Scans a text, and returns it with each finding written as ⟦TYPE:value⟧."""

    def mark(text, **settings):
        for span in reversed(Detector(Settings(**settings), KnownValues()).scan(text)):
            text = f"{text[: span.start]}⟦{span.type}:{text[span.start : span.end]}⟧{text[span.end :]}"
        return text

    return mark
