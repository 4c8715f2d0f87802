"""The transform for lights with more than two states."""
