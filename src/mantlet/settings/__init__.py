"""Settings: one typed model, filled from layers in which a repository can only tighten until it is trusted."""

from mantlet.settings.model import Settings

__all__ = ["Settings"]
