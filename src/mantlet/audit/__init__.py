"""The record: append, verify, report, export. docs/audit.md describes the stored format."""

from mantlet.audit.log import AuditLog

__all__ = ["AuditLog"]
