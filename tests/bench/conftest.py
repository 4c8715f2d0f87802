import pytest

import lightsbench
from bench.records import write


@pytest.fixture
def loaded(tmp_path):
    """Turns made-up lines of a record into its DataFrame."""
    return lambda lines: lightsbench.load(write(tmp_path, lines))
