"""Measure how speech sounds overlap in time."""

import lazy_loader

from coartic.core.version import __version__ as __version__

# The stub lists the public names. Each is imported on first use, so that commands start quickly.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
