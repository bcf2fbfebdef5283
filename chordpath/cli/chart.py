"""`chordpath chart`."""

from pathlib import Path
from typing import Any

import click

from chordpath.cli import showing
from chordpath.cli.output import force, output_file
from chordpath.views import BARS_PER_LINE, CHART_SUFFIXES, DIAGRAMS, INSTRUMENTS

_LAYOUT = ("transpose", "capo", "roman", "nashville", "full", "diagrams", "bars_per_line")


@click.command("chart", short_help="Print a chart to play from.")
@click.argument("source", metavar="INPUT")
@click.option(
    "-o",
    "--output",
    metavar="FILE|DIR",
    help="A .txt, .cho (ChordPro) or .html file (for A4 or Letter), or a folder.",
)
@click.option(
    "-f",
    "--format",
    type=click.Choice(list(CHART_SUFFIXES)),
    help="What to write; by default, as the extension says, or text.",
)
@force
@click.option("--full", is_flag=True, help="Write every repeat out.")
@click.option(
    "--diagrams",
    type=click.Choice(DIAGRAMS),
    help="The instrument for an HTML chart's chord diagrams; guitar by default.",
)
@click.option("--nashville", is_flag=True, help="Numbers in place of names: 1, 6m7, 5/7, 5(7).")
@click.option("--roman", "--numerals", is_flag=True, help="Add Roman numerals under the chords.")
@click.option(
    "--bars-per-line",
    type=click.IntRange(min=1),
    default=BARS_PER_LINE,
    metavar="N",
    help=f"{BARS_PER_LINE} by default. A line of text that would be too wide is split.",
)
@showing.shared_options
def command(
    source: str, output: str | None, format: str | None, force: bool, **choices: Any
) -> None:
    """Print the key, tempo and metre of INPUT, its order of play, and each section once.

    A dot is a beat on which the chord carries on, and ~ joins chords that share a beat. Music
    with no steady beat gets times instead of bars.
    """
    from chordpath.overwrite import write_output

    output = None if output == "-" else output
    if output:
        output = output_file(output, source, CHART_SUFFIXES[format or "text"][0])
    format = format or (_format(output) if output else "text")
    layout = {name: choices.pop(name) for name in _LAYOUT}
    if layout["diagrams"] in INSTRUMENTS and format != "html":
        raise click.UsageError("Only an HTML chart has diagrams: add -o chart.html.")
    piece = showing.load(source, **choices)
    text = piece.shown.chart(format, **layout)
    if output:
        write_output(output, text, inputs=piece.inputs, force=force)
    else:  # ChordPro and HTML are UTF-8, whatever the terminal's encoding
        click.echo(text if format == "text" else text.encode(), nl=False)


def _format(output: str) -> str:
    for format, suffixes in CHART_SUFFIXES.items():
        if Path(output).suffix.lower() in suffixes:
            return format
    raise click.UsageError(f"{output}: use .txt, .cho or .html, or choose a format with -f.")
