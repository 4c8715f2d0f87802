import shlex

import pytest
from click.testing import CliRunner

from lightslab.cli import main


@pytest.fixture
def lights(tmp_path, monkeypatch):
    """Run a command line in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(line, stdin=None):
        return CliRunner().invoke(main, shlex.split(line), stdin, catch_exceptions=False)

    return run
