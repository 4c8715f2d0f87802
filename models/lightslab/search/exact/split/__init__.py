"""The four-class split: a rectangle's minimum in about the square root of its solutions."""
