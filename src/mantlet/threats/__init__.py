"""Checks on what comes in: injected instructions, plugins, packages and URLs."""
