"""`lights press`."""

from __future__ import annotations

from pathlib import Path

import click

from lightslab.cells import check_cell_count, gather
from lightslab.cli.answers import listed, print_json, print_line
from lightslab.cli.options import press_options
from lightslab.cli.pictures import Pictures, picture_options
from lightslab.cli.request import Request
from lightslab.cli.words import parse_cells
from lightslab.draw.scene import Scene, counted
from lightslab.puzzle import Puzzle


@click.command("press", short_help="Play presses forward.")
@press_options
@click.option("--json", "as_json", is_flag=True, help="Print the lights and presses as JSON.")
@picture_options
def command(request: Request, as_json: bool, show: bool, plot: Path | None) -> None:
    """Print the lights that are on after pressing BUTTONS. Two presses of a button cancel.

    The board starts dark, or as --start or --file has it.
    """
    pictures = Pictures(request, show, plot, aside=as_json)
    board = request.board
    check_cell_count(board.button_count)
    if request.file is None:
        start = Puzzle(board, start=parse_cells(board, request.start, "light")).start
    else:
        start = request.drawn_puzzle.start
    buttons = parse_cells(board, request.cell_words, "button")
    presses = gather(buttons, board.button_count, "button", repeats_cancel=True)
    lit = start ^ board.press(presses)
    if as_json:
        print_json({"lights": lit, "presses": presses}, board)
    else:
        print_line(listed(lit, board))
    verdict = f"after {counted(len(presses), 'press', 'presses')}"
    pictures.draw(Scene(board, lit, "lit", verdict, presses))
