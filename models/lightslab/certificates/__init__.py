"""Certificates: documents that prove a result to someone who trusts only `checker.py`."""
