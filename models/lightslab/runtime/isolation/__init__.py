"""The one way to run work in a killable process, under time and memory limits.

A supervisor process imports the heavy modules once and forks a fresh child for each piece of work.
It runs no work itself, so it is always free to kill the child: at a limit, on request, or when the
caller has died. It is a plain subprocess, so callers need no `__main__` guard.
"""

from lightslab.runtime.isolation.client import AVAILABLE, run_isolated, supervisors_at_hand
from lightslab.runtime.isolation.protocol import Ending, Outcome, Send, Usage

__all__ = ["AVAILABLE", "Ending", "Outcome", "Send", "Usage", "run_isolated", "supervisors_at_hand"]
