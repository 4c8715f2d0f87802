"""Score every sum of the quiet patterns, by the Walsh-Hadamard transform."""
