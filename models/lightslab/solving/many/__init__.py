"""Many puzzles at once, each by the quickest way that suits it."""
