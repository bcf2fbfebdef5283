"""`chordpath annotate`."""

from pathlib import Path
from typing import Any

import click

from chordpath.cli import options
from chordpath.labels.exports.plain import printable
from chordpath_core.errors import ChordpathError


@click.command("annotate", short_help="Write the chords into a copy of a score or MIDI file.")
@click.argument("source", metavar="INPUT")
@click.option(
    "-o",
    "--output",
    metavar="FILE|DIR",
    required=True,
    help="A .musicxml, .xml, .mxl or .mid file, or a folder to put the copy in.",
)
@click.option("--roman", is_flag=True, help="Add keys and Roman numerals.")
@click.option("--replace", is_flag=True, help="Swap the symbols that are already there for ours.")
@click.option("--labels", metavar="FILE.lab", help="Write these chords instead of the analysis.")
@options.time
@click.option("--chord-track", is_flag=True, help="Add a MIDI track that plays the chords.")
@options.model
@options.vocabulary
def command(source: str, output: str, **choices: Any) -> None:
    """Write chord symbols into a copy of INPUT, changing nothing else.

    A score gets symbols above its top staff and a MIDI file gets a track of markers. MIDI, kern
    and ABC can also become MusicXML, and a recording becomes a MIDI chord track. Bars that
    already have symbols are left alone.
    """
    from chordpath.annotation import annotate, output_suffix

    output = options.output_file(output, source, _own_suffix(source, choices["chord_track"]))
    try:
        output_suffix(output, chord_track=choices["chord_track"])
    except ChordpathError as error:
        raise click.UsageError(str(error)) from error
    added, kept = annotate(source, output, **choices)
    report = f"{printable(output)}: added {added} chord symbol{'s' * (added != 1)}"
    if kept:
        report += f", kept {kept} already there (--replace swaps them)"
    click.echo(report)


def _own_suffix(source: str, chord_track: bool) -> str:
    """That of the input's format, or of the nearest one that can be written."""
    from chordpath_symbolic.read import MIDI_SUFFIXES, MUSIC21_SUFFIXES, MUSICXML_SUFFIXES

    suffix = Path(source).suffix
    if suffix.lower() in MIDI_SUFFIXES or (suffix.lower() in MUSICXML_SUFFIXES and not chord_track):
        return suffix
    return ".musicxml" if suffix.lower() in MUSIC21_SUFFIXES and not chord_track else ".mid"
