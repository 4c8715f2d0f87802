"""Imports point one way, as docs/architecture.md says."""

import ast
from pathlib import Path

import lightslab

LAYERS = [
    "errors checkpoints bits cells wires grid graphs board puzzle result task",
    "isolation compiled vectors",
    "algebra",
    "search encodings",
    "backends",
    "attempts verify solving",
    "analysis formats draw conformance families judging",
    "__init__ cli",
    "lightsbench pandas",
]
LEVEL = {name: level for level, names in enumerate(LAYERS) for name in names.split()}
CONVENIENCES = {("board", "algebra"), ("puzzle", "draw"), ("result", "draw")}


def imported(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import | ast.ImportFrom):
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            for alias in node.names:
                yield (prefix + alias.name).removeprefix("lightslab.").split(".")[0]


def test_imports_point_one_way():
    package = Path(lightslab.__file__).parent
    upward = set()
    for path in package.rglob("*.py"):
        own = path.relative_to(package).with_suffix("").parts[0]
        upward |= {(own, other) for other in imported(path) if LEVEL.get(other, 0) > LEVEL[own]}
    assert upward == CONVENIENCES
