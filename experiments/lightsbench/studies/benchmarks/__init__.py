"""What the benchmarks share: how things are timed, and the baselines they are held against."""
