"""What `chart` and `view` share: their options, and the analysis that they show."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from chordpath.cli import options
from chordpath.labels.exports import EXTENSIONS
from chordpath.views import HIGHEST_CAPO

if TYPE_CHECKING:
    from chordpath.api import Analyzer
    from chordpath.result import Analysis


def _fret(ctx: click.Context, option: click.Parameter, value: str) -> int | str:
    if value.lower() == "auto":
        return "auto"
    if not value.isdecimal() or len(value) > 2 or int(value) > HIGHEST_CAPO:
        raise click.BadParameter(f"{value!r} is not a fret from 0 to {HIGHEST_CAPO}, or auto")
    return int(value)


_transpose = click.option(
    "--transpose",
    type=int,
    default=0,
    metavar="N",
    help="Move the chords up by N semitones, or down if N is negative.",
)
_capo = click.option(
    "--capo",
    default="0",
    metavar="N|auto",
    callback=_fret,
    help=f"After any transposing, show the shapes above fret N, from 0 to {HIGHEST_CAPO}. "
    "auto picks the fret, up to 7, with the most time on a guitar's open chords.",
)
_labels = click.option(
    "--labels",
    metavar="FILE",
    help="Show these chords and keys: a label file that you have corrected, or a lead sheet.",
)


def shared_options[Command: Callable[..., Any]](command: Command) -> Command:
    return _transpose(_capo(_labels(options.time(options.analysis(options.hints(command))))))


@dataclass(frozen=True)
class Shown:
    shown: Analysis  # with the user's labels, if there are any
    analyzer: Analyzer
    inputs: list[str]  # files that the output must not replace


def load(source: str, labels: str | None, **choices: Any) -> Shown:
    if Path(source).suffix.lower() in (".lab", ".json", ".jams", ".rntxt"):
        raise click.UsageError(f"Labels need their music: give it as INPUT, and --labels {source}.")
    from chordpath import api

    chosen = api.analyzer(**choices)
    music = sys.stdin.buffer if source == "-" else source
    shown = chosen(music) if labels is None else chosen.labelled(music, labels)
    if labels is None and shown.has_symbols:
        options.complain(
            f"these chords come from the notes; for the score's own: --labels {source}"
        )
    keys = labels and str(Path(labels).with_suffix(EXTENSIONS["keys"]))
    return Shown(shown, chosen, [source, *filter(None, [labels, keys]), *map(str, chosen.files)])
