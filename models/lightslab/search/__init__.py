"""The fewest presses among the 2^k solutions of a puzzle."""
