"""A puzzle as XOR equations and an objective: the middle form, its presolves, and its exports."""
