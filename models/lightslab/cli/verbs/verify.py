"""`lights verify`."""

from __future__ import annotations

import inspect
import sys

import click

from lightslab.certificates import checker
from lightslab.errors import InputError


@click.command("verify", short_help="Check a certificate.")
@click.argument("file", required=False)
@click.option("--checker", "print_checker", is_flag=True, help="Print the checker's source.")
def command(file: str | None, print_checker: bool) -> None:
    """Check a certificate from `lights solve --certificate FILE`, and say what it proves.

    The checker is one file that needs only NumPy, for a referee to read and run:

    \b
      lights verify --checker > checker.py
      python -I checker.py FILE

    Exit status: 0 proven, 1 the argument fails, 2 FILE is no certificate.
    """
    if print_checker == (file is not None):
        raise InputError("give a certificate's FILE, or --checker for the checker's source")
    if file is None:
        click.echo(inspect.getsource(checker), nl=False)
        return
    status, words = checker.check_file(file)
    click.echo(words, err=status != 0)
    sys.exit(status)
