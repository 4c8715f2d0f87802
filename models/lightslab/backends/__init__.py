"""One file per backend; `registry` finds them by name."""
