"""A model as a file for other programs, and what those programs give back."""
