"""What the commands share: the options of `chordpath.analyze`, and the one-line complaint.

`@options.analysis` adds every option whose value goes to `analyze` as a keyword, and
`@options.hints` only those that tell it about the music.
"""

import os
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import click

from chordpath.labels.exports import TIME_UNITS
from chordpath.labels.exports.plain import printable
from chordpath_core.errors import ChordpathError


def _checked(ctx: click.Context, option: click.Parameter, value: Any) -> Any:
    """A bad value is a wrong call. A fault inside a file that is named is a failed input."""
    names_a_file = (
        "FILE" in (getattr(option, "metavar", None) or "") and value and os.path.lexists(value)
    )
    if value is not None and not names_a_file:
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
    callback=_checked,
    help="default, textbook, templates, prefiltered, or a file made by `chordpath train`.",
)
vocabulary = click.option(
    "--vocabulary",
    metavar="NAME|FILE",
    callback=_checked,
    help="The chords to choose among: majmin, sevenths, full, extended, or a file of them.",
)
transitions = click.option(
    "--transitions",
    metavar="FILE.csv",
    callback=_checked,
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
_HINTS = [
    click.option(
        "--key",
        metavar="KEY|FILE",
        callback=_checked,
        help='The key throughout, such as "A minor" or "D dorian", or a file of keys.',
    ),
    click.option(
        "--tempo",
        type=float,
        metavar="BPM",
        callback=_checked,
        help="The felt beat, roughly: in 6/8, the dotted quarter.",
    ),
    click.option(
        "--metre", "--meter", metavar="N/N", callback=_checked, help="Such as 3/4 or 6/8."
    ),
    click.option("--downbeat", metavar="SECONDS", callback=_checked, help="Where some bar starts."),
    click.option(
        "--per", type=click.Choice(["bar", "half-bar", "beat"]), help="At most one chord in each."
    ),
    click.option(
        "--parts", metavar="1,3", help="Analyse only these parts or tracks, by number or name."
    ),
    click.option(
        "--pin",
        metavar="FILE.lab",
        callback=_checked,
        help="Hold these chords, and decode the rest around them.",
    ),
]


def hints[Command: Callable[..., Any]](command: Command) -> Command:
    for option in reversed(_HINTS):
        command = option(command)
    return command


def analysis[Command: Callable[..., Any]](command: Command) -> Command:
    return model(vocabulary(transitions(chroma_from(command))))


def complain(message: str) -> None:
    """One line on standard error."""
    with suppress(OSError):  # there is nowhere left to say so
        click.echo(f"chordpath: {printable(message)}", err=True)
