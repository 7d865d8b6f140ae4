"""PowerShell and cmd as effects, on every platform."""

from mantlet.policy.windows.shells import start, walk, walk_guessed

__all__ = ["start", "walk", "walk_guessed"]
