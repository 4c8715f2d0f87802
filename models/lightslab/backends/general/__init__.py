"""What the backends of general solvers are built from."""
