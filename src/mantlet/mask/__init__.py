"""Spans to placeholders and back: the vault, masking, and restoring a text or a stream."""
