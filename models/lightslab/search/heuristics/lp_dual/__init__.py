"""The LP dual: bounds for any puzzle, and answers for those that a few presses made."""
