"""The published studies. `lights-bench run NAME` runs the module of that name."""
