"""From a command line to boards, puzzles and answers."""
