"""Linear algebra for lights with two states, on packed bits."""
