"""Command text to a syntax tree that keeps each word's quoting. Knows nothing of policy."""
