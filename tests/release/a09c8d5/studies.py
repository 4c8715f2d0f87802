"""`python studies.py`, run on the release, wrote runs.jsonl."""

from pathlib import Path

from lightsbench import Study, run_studies
from lightslab import Board, Puzzle, Rule

OWN = Puzzle.all_on(Board.grid(4), ignore=[1], costs={2: 5}, rules=[Rule([1, 2, 3], 1, 2)])
STUDIES = [
    Study(["gf2-fast", "maxsat"], [4], instances=1, ignore=0.25, costs=(1, 9), row_limit=2),
    Study(["gfm", "z3"], [4], instances=1, states=3, targets="planted:0.2"),
    Study(["gf2"], puzzles={"own": OWN}),
]

if __name__ == "__main__":
    run_studies(STUDIES, Path(__file__).parent, report=False)
