"""What `chart` and `view` share: their options, and the analysis that they show."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from chordpath.cli import options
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
    help="Show the shapes to finger with a capo on fret N, or on the easiest fret.",
)
_labels = click.option(
    "--labels",
    metavar="FILE",
    help="Show these chords: a .lab file that you have corrected, or a lead sheet's own symbols.",
)


def shared_options(command: options.Command) -> options.Command:
    return _transpose(_capo(_labels(options.time(options.analysis(command)))))


@dataclass(frozen=True)
class Piece:
    decoded: "Analysis"
    shown: "Analysis"  # with the user's labels, if there are any
    analyzer: "Analyzer"
    inputs: list[str]  # files that the output must not replace


def load(source: str, labels: str | None, time: str, **choices: Any) -> Piece:
    if Path(source).suffix.lower() == ".lab":
        raise click.UsageError(f"Labels need their music: give it as INPUT, and --labels {source}.")
    from chordpath.api import analyzer

    chosen = analyzer(**choices)
    decoded = chosen(source)
    shown = decoded if labels is None else decoded.with_labels(labels, time)
    if labels is None and _has_symbols(source):
        options.complain(
            f"these chords come from the notes; for the score's own: --labels {source}"
        )
    named = [choices[option] for option in ("model", "vocabulary", "transitions")]
    return Piece(decoded, shown, chosen, [source, *filter(None, [labels, *named])])


def _has_symbols(source: str) -> bool:
    """Whether it is MusicXML with chord symbols of its own."""
    from chordpath_core.io.files import read_bytes
    from chordpath_symbolic.midi.smf import is_midi
    from chordpath_symbolic.read import MUSICXML_SUFFIXES

    if Path(source).suffix.lower() not in MUSICXML_SUFFIXES or not Path(source).is_file():
        return False
    from chordpath_symbolic.writeback.musicxml import Score

    data = read_bytes(source)
    return not is_midi(data) and bool(Score.read(data).symbols())
