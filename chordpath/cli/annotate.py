"""`chordpath annotate`."""

import sys
from pathlib import Path
from typing import Any

import click

from chordpath.cli import options
from chordpath.cli.output import folder_hint, force, output_file
from chordpath.labels.exports.plain import printable
from chordpath_core.errors import ChordpathError

_ADDITIONS = ("roman", "replace", "fill", "chord_track")


@click.command("annotate", short_help="Write the chords into a copy of a score or MIDI file.")
@click.argument("source", metavar="INPUT")
@click.option(
    "-o",
    "--output",
    metavar="FILE|DIR",
    required=True,
    help="A .musicxml, .xml, .mxl or .mid file, or a folder to put the copy in.",
)
@force
@click.option("--roman", is_flag=True, help="Add keys and Roman numerals.")
@click.option(
    "--replace",
    is_flag=True,
    help="Swap the symbols that are there, and our earlier numerals, for new ones.",
)
@click.option("--fill", is_flag=True, help="Add symbols to every bar that has none.")
@click.option("--labels", metavar="FILE.lab", help="Write these chords instead of the analysis.")
@options.time
@click.option("--chord-track", is_flag=True, help="Add a MIDI track that plays the chords.")
@options.hints
@options.analysis
def command(source: str, output: str, force: bool, labels: str | None, **choices: Any) -> None:
    """Write chord symbols into a copy of INPUT, changing nothing else.

    A score gets symbols above its top staff and a MIDI file gets a track of markers. MIDI and
    other notations can also become MusicXML, and a recording only a MIDI chord track. Symbols that
    are already there stay, and each lasts until the next.
    """
    from chordpath.annotation import Job, output_suffix
    from chordpath.api import analyzer
    from chordpath.overwrite import write_output
    from chordpath_symbolic.writeback.changes import Additions

    additions = Additions(**{name: choices.pop(name) for name in _ADDITIONS})
    output = output_file(output, source, _own_suffix(source, additions.chord_track))
    try:
        suffix = output_suffix(output, chord_track=additions.chord_track)
    except ChordpathError as error:
        raise click.UsageError(f"{error}{folder_hint(output)}") from error
    job = Job(sys.stdin.buffer if source == "-" else source, analyzer(**choices), additions, labels)
    _, written = job.run(suffix)
    assert written
    write_output(output, written.music, inputs=job.inputs, force=force)
    report = f"{printable(output)}: added {written.added} chord symbol{'s' * (written.added != 1)}"
    if written.kept:
        report += f", kept {written.kept} already there (--replace swaps them)"
    click.echo(report)


def _own_suffix(source: str, chord_track: bool) -> str:
    """That of the input's format, or of the nearest one that can be written."""
    from chordpath_symbolic.read import MIDI_SUFFIXES, MUSICXML_SUFFIXES, SCORE_SUFFIXES

    suffix = Path(source).suffix
    if suffix.lower() in MIDI_SUFFIXES or (suffix.lower() in MUSICXML_SUFFIXES and not chord_track):
        return suffix
    return ".musicxml" if suffix.lower() in SCORE_SUFFIXES and not chord_track else ".mid"
