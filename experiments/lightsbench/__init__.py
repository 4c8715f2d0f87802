"""Compare Lights Out solvers: define a `Study`, run it, and take its tables and plots."""

import lazy_loader

# Imported on first use, so that the command line and a cluster's workers start without pandas.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
