import pytest

from lightslab.algebra.cache import forget_boards


@pytest.fixture(autouse=True)
def cold():
    """Tests force methods on boards, so none may meet what another left in a cache."""
    forget_boards()
    yield
    forget_boards()
