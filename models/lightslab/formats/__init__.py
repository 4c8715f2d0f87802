"""Boards in and out of files. `reading` is the place to start."""
