import pytest

from lightslab import algebra
from lightslab.algebra import sweep
from lightslab.algebra.cache import forget_boards
from lightslab.algebra.gf2 import front


@pytest.fixture(autouse=True)
def cold():
    """Tests force methods on boards, so none may meet what another left in a cache."""
    forget_boards()
    yield
    forget_boards()


@pytest.fixture
def compiled(monkeypatch):
    """The path of large boards, in calls so short that every kernel has to resume."""
    monkeypatch.setattr(algebra, "COMPILED_FROM_CELLS", 0)
    monkeypatch.setattr(sweep, "_WIRES_PER_CALL", 37)
    monkeypatch.setattr(sweep, "_WORTH_A_SECOND_PLAN", 0)
    monkeypatch.setattr(front, "_WORK_PER_CALL", 5000)
    monkeypatch.setattr(front, "_LEAST_WIDTH", 1)


@pytest.fixture(params=["ints", "compiled"])
def either_path(request):
    if request.param == "compiled":
        request.getfixturevalue("compiled")
