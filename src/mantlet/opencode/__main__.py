"""What the installed plugin starts."""

import gc
from importlib import import_module

# Starting makes many objects that live for good, and the collector would search them over and over.
gc.set_threshold(50_000)
import_module("mantlet.opencode.engine").main()
