"""Failures that Mantlet can explain. A message names the cause and the remedy, and never holds a secret."""


class MantletError(Exception):
    """Mantlet could not do its job, so nothing may be sent and nothing may run."""


class SettingsError(MantletError):
    """A settings, policy or rule file is broken."""


class StateError(MantletError):
    """The key, the vault or the audit record cannot be read or written."""


class LimitError(MantletError):
    """The input is past a stated limit of size, nesting or time."""


class RestoreError(MantletError):
    """A placeholder cannot be restored exactly. The message is a hint for the model."""
