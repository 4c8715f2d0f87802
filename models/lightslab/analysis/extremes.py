"""Where stored pickles look for `Hardest`."""

from lightslab.analysis.hardest_puzzle import Hardest

__all__ = ["Hardest"]
