"""`chordpath view`."""

from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from chordpath.cli import showing
from chordpath.cli.output import folder_hint, force, output_file
from chordpath.overwrite import write_output
from chordpath.views import PAGE_SUFFIXES, PANELS, PICTURE_SUFFIXES
from chordpath_core.errors import errors_for_file
from chordpath_core.io.tables import clock_time

_FOR_PAGES, _FOR_PICTURES = ("transpose", "capo", "no_music"), ("panel", "start", "end")


def _seconds(ctx: click.Context, option: click.Parameter, value: str | None) -> float | None:
    if value is None:
        return None
    if (seconds := clock_time(value)) is None or seconds < 0:
        raise click.BadParameter(f"{value!r} is not a time such as 90 or 1:30")
    return seconds


@click.command("view", short_help="Make a page to check by ear, or a picture.")
@click.argument("source", metavar="INPUT")
@click.option(
    "-o",
    "--output",
    metavar="FILE|DIR",
    required=True,
    help="A page (.html), a picture (.png, .svg or .pdf), or a folder for a page.",
)
@click.option("--reference", metavar="FILE.lab", help="Mark hits and misses against these labels.")
@click.option("--no-music", is_flag=True, help="Leave the music out of the page, as for sharing.")
@click.option(
    "--panel",
    type=click.Choice(PANELS),
    multiple=True,
    help="Draw only this. Repeat it for several.",
)
@click.option("--start", metavar="TIME", default="0", callback=_seconds, help="Draw from here.")
@click.option("--end", metavar="TIME", callback=_seconds, help="Draw up to here: 90, or 1:30.")
@click.option("--roman", "--numerals", is_flag=True, help="Add Roman numerals to the chords.")
@showing.shared_options
@force
@click.pass_context
def command(
    ctx: click.Context,
    /,
    source: str,
    output: str,
    reference: str | None,
    roman: bool,
    force: bool,
    **choices: Any,
) -> None:
    """Show the chords of INPUT as a page that plays, or as a picture.

    The page is one file that needs no network. It follows the music with a timeline and a chart,
    gives each chord's confidence and runners-up, and saves your corrections as a label file. A
    picture shows the chroma or the notes, the decoder's scores and path, and the transitions.
    """
    output = output_file(output, source, PAGE_SUFFIXES[0])
    suffix = Path(output).suffix.lower()
    if suffix not in PAGE_SUFFIXES + PICTURE_SUFFIXES:
        raise click.UsageError(
            f"{output}: the output must end in .html, .png, .svg or .pdf{folder_hint(output)}"
        )
    is_page = suffix in PAGE_SUFFIXES
    for name in _FOR_PICTURES if is_page else _FOR_PAGES:
        if ctx.get_parameter_source(name) is not ParameterSource.DEFAULT:
            other = "a picture" if is_page else "a page"
            raise click.UsageError(f"--{name.replace('_', '-')} is only for {other}.")
    transpose, capo, no_music, panels, start, end = map(choices.pop, _FOR_PAGES + _FOR_PICTURES)
    if end is not None and end <= start:
        raise click.UsageError("--end must be later than --start.")

    piece, time = showing.load(source, **choices), choices["time"]
    data: bytes | list[bytes]
    with errors_for_file(source):
        if is_page:
            from chordpath.views.page import page

            data = page(
                piece.shown,
                reference=reference,
                time=time,
                transpose=transpose,
                capo=capo,
                roman=roman,
                with_music=not no_music,
                options=_to_repeat(choices),
            )
        else:
            from chordpath.views.picture import picture

            model = piece.analyzer.model
            data = picture(
                piece.shown,
                panels,
                start=start,
                end=end,
                reference=reference,
                time=time,
                roman=roman,
                transitions=piece.analyzer.transitions or (model.transitions if model else None),
            ).encoded(suffix[1:])
    write_output(output, data, inputs=[*piece.inputs, reference], force=force)


def _to_repeat(choices: dict[str, Any]) -> dict[str, object]:
    """The options that give the same analysis again. A saved file holds the labels and pins."""
    replaced = ("labels", "pin", "time")
    return {
        name: value for name, value in choices.items() if value is not None and name not in replaced
    }
