"""What code in Python, JavaScript, Perl, Ruby and PHP would do, as far as its calls spell that out."""

from mantlet.policy.effects.inline.reading import walk_code

__all__ = ["walk_code"]
