"""`lights press`."""

from __future__ import annotations

from pathlib import Path

import click

from lightslab.cells import check_cell_count
from lightslab.cli.input.options import press_options
from lightslab.cli.input.request import Request
from lightslab.cli.output.answers import json_line, print_line
from lightslab.cli.output.pictures import Pictures, picture_options
from lightslab.counts import add, gather_presses
from lightslab.draw.scene import Scene, counted


@click.command("press", short_help="Play presses forward.")
@press_options
@click.option("--json", "as_json", is_flag=True, help="Print the lights and presses as JSON.")
@picture_options
def command(request: Request, as_json: bool, show: bool, plot: Path | None) -> None:
    """Print the lights that are on after pressing BUTTONS, or with --states, each CELL=STATE.

    The board starts dark, or as --start or --file has it. As many presses of a button as there
    are states cancel.
    """
    pictures = Pictures(request, show, plot, aside=as_json)
    board = request.board
    check_cell_count(max(board.button_count, board.light_count), board.states)
    notation, start = request.notation(board), request.start_lights()
    presses = gather_presses(notation.presses(request.cell_words), board.button_count, board.states)
    lights = add(start, board.press(presses), board.states)
    if as_json:
        fields = {
            "lights": notation.json_pieces(lights, "light"),
            "presses": notation.json_pieces(presses, "button"),
        }
        print_line(json_line(fields, notation))
    else:
        print_line(notation.state_pieces(lights))
    verdict = f"after {counted(len(presses), 'press', 'presses')}"
    pictures.draw(Scene(board, lights, verdict=verdict, presses=presses))
