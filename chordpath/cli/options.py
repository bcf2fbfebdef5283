"""What the commands share: the options of `chordpath.analyze`, and the one-line complaint.

`@options.analysis` adds the four options whose values go to `analyze` as keywords.
"""

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import click

from chordpath.labels.exports import TIME_UNITS
from chordpath.labels.exports.plain import printable
from chordpath_core.errors import ChordpathError

Command = TypeVar("Command", bound=Callable[..., Any])


def _name_or_file(ctx: click.Context, option: click.Parameter, value: str | None) -> str | None:
    """A value that is neither a known name nor a file is a wrong call, not a failed input."""
    if value is not None and not Path(value).exists():
        from chordpath.api import analyzer

        keyword: dict[str, Any] = {str(option.name): value}
        try:
            analyzer(**keyword)
        except ChordpathError as error:
            raise click.BadParameter(str(error)) from error
    return value


model = click.option(
    "--model",
    metavar="NAME|FILE",
    callback=_name_or_file,
    help="default, textbook, templates, prefiltered, or a file made by `chordpath train`.",
)
vocabulary = click.option(
    "--vocabulary",
    metavar="NAME|FILE",
    callback=_name_or_file,
    help="The chords to choose among: majmin, sevenths, full, or a file that lists them.",
)
transitions = click.option(
    "--transitions",
    metavar="FILE.csv",
    callback=_name_or_file,
    help="A table of chord-to-chord probabilities to use instead of the model's.",
)
chroma_from = click.option(
    "--chroma-from",
    type=click.Choice(["A", "C"], case_sensitive=False),
    metavar="A|C",
    help="The first pitch class of a 12-value chroma CSV that has no header.",
)
time = click.option(
    "--time",
    type=click.Choice(TIME_UNITS),
    default="seconds",
    help="Times in seconds (the default), or in quarter notes as music21 counts them.",
)


def analysis(command: Command) -> Command:
    return model(vocabulary(transitions(chroma_from(command))))


def output_file(output: str, source: str, suffix: str) -> str:
    """`output`, or if that is a folder, a file in it that is named for the source.

    A file that is there already stays: the user has not named it, and it may be an original.
    """
    if not Path(output).is_dir() and not output.endswith(("/", os.sep)):
        return output
    path = Path(output, Path(source).stem + suffix)
    if os.path.lexists(path):
        raise ChordpathError(f"{path}: is there already; to replace it, name it with -o")
    return str(path)


def complain(message: str) -> None:
    """One line on standard error."""
    with suppress(OSError):  # there is nowhere left to say so
        click.echo(f"chordpath: {printable(message)}", err=True)
