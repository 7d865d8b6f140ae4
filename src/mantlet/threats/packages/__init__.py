"""Packages that a call would install: whether they exist, how new they are, and whether they are malicious."""
