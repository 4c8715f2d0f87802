"""`--show` and `--plot`."""

from __future__ import annotations

import re
import shutil
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from lightslab import draw
from lightslab.cli.input.files import check_output
from lightslab.cli.input.options import Callback
from lightslab.cli.input.request import Request
from lightslab.runtime.progress import clear_screen

if TYPE_CHECKING:
    from lightslab.draw.scene import Subject
    from lightslab.formats.levels import Level

_NAME_LENGTH = 40  # characters of a level's name in that of a file


plot_option = click.option(
    "--plot",
    type=click.Path(dir_okay=False, readable=False, path_type=Path),
    help="Draw it into a .png, .svg or .pdf file.",
)


def picture_options(callback: Callback) -> Callback:
    show = click.option("--show", is_flag=True, help="Draw the board as text.")
    return show(plot_option(callback))


def check_plot(path: Path | None, request: Request) -> None:
    """Refuse a bad name for the file before any long work."""
    if path is not None:
        draw.picture_format(path)
        check_output(path, "--plot", request.inputs)


def path_for(path: Path, level: Level | None) -> Path:
    """A file of its own for one level among many: `board-7.svg`, or `board-7-Its-name.svg`."""
    if level is None:
        return path
    words = re.findall(r"\w+", (level.name or "")[:_NAME_LENGTH])
    return path.with_stem("-".join([path.stem, str(level.line), *words]))


@dataclass(frozen=True)
class Pictures:
    request: Request
    show: bool
    path: Path | None
    aside: bool  # standard output is for a program, so text goes to standard error

    def __post_init__(self) -> None:
        check_plot(self.path, self.request)

    def draw(self, subject: Subject, level: Level | None = None, several: bool = False) -> None:
        if not self.show and self.path is None:
            return
        from lightslab.draw.scene import scene_of

        scene = replace(scene_of(subject), numbering=self.request.options.numbering)
        if self.show:
            text = draw.text(scene, shutil.get_terminal_size().columns)
            with clear_screen():
                click.echo(text, err=self.aside)
        if self.path is not None:
            name = level.name if level else None
            draw.plot(
                replace(scene, name=name or ""), path_for(self.path, level if several else None)
            )
