"""`chordpath analyze`."""

import os
import sys
from pathlib import Path
from typing import Any

import click

from chordpath.cli import options
from chordpath.labels.exports import EXTENSIONS, format_of
from chordpath_core.errors import ChordpathError


@click.command("analyze", short_help="Name the chords in files and folders.")
@click.argument("inputs", metavar="INPUT...", nargs=-1, required=True)
@click.option(
    "-o",
    "--output",
    metavar="FILE|DIR",
    help="A file, whose extension gives the format, or a folder that will mirror the inputs.",
)
@click.option(
    "-f",
    "--format",
    "formats",
    type=click.Choice(list(EXTENSIONS)),
    multiple=True,
    help="What to write. Repeat it for several; a folder gets lab by default.",
)
@options.time
@options.analysis
@click.option("--local-tuning", is_flag=True, help="Follow a recording whose pitch drifts.")
@click.option(
    "--table",
    metavar="FILE.csv|.jsonl",
    type=click.Path(dir_okay=False, readable=False, path_type=Path),
    help="Also write one table of all the inputs.",
)
@click.option(
    "-j",
    "--jobs",
    type=click.IntRange(min=1),
    metavar="N",
    help="Processes; one a core by default.",
)
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
@click.option("--force", is_flag=True, help="Redo and replace every result in the output folder.")
@click.pass_context
def command(
    ctx: click.Context,
    /,
    inputs: tuple[str, ...],
    output: str | None,
    formats: tuple[str, ...],
    table: Path | None,
    jobs: int | None,
    scheduler: str | None,
    force: bool,
    **choices: Any,
) -> None:
    """Name the chords, keys and Roman numerals in each INPUT.

    An INPUT is a recording, a video, a MIDI file, a score, a chroma CSV, or a folder of those.
    Without -o, a table is printed. Run again on a folder, only what has changed is redone.
    """
    from chordpath.batch import runs, work
    from chordpath.batch.progress import Progress

    several = len(inputs) > 1 or Path(inputs[0]).is_dir()
    formats = tuple(dict.fromkeys(formats))
    output = None if output == "-" else output
    folder = _folder(output, formats, several) if output else None
    if folder:
        kinds = formats or ("lab",)
    elif table and (output or formats):
        raise click.UsageError("Beside --table, other results need a folder: -o DIR.")
    elif output:
        kinds = formats or (_format(output),)
    elif formats and (several or len(formats) > 1):
        raise click.UsageError("Several inputs or formats need a folder: -o DIR.")
    else:
        kinds = () if table else formats or (work.READABLE,)
    if table:
        if table.suffix.lower() not in work.TABLE_KINDS:
            raise click.BadParameter("it must end in .csv or .jsonl.", param_hint="--table")
        kinds += (work.TABLE_KINDS[table.suffix.lower()],)

    progress = Progress(options.complain)
    run = runs.plan(list(inputs), work.Settings(**choices, kinds=kinds), progress, jobs, scheduler)
    if folder or table:
        from chordpath.batch.saving import save

        save(run, folder, table, force)
        if several and progress.total and sys.stderr and sys.stderr.isatty():
            options.complain(progress.summary())
    elif output:
        from chordpath_core.io.files import atomic_write

        named = [choices[option] for option in ("model", "vocabulary", "transitions")]
        sources = [*inputs, *filter(None, named)]
        runs.show(run, lambda text: atomic_write(output, text, inputs=sources))
    elif formats:  # a file's own bytes, whatever the terminal's encoding
        runs.show(run, lambda text: click.echo(text.encode(errors="replace"), nl=False))
    else:
        runs.show(run, lambda text: click.echo("\n" * (progress.analysed > 1) + text, nl=False))
    ctx.exit(1 if progress.failed else 0)


def _folder(output: str, formats: tuple[str, ...], several: bool) -> Path | None:
    """The output as a folder, or None if it means one file."""
    path = Path(output)
    if path.is_dir() or output.endswith(("/", os.sep)):
        return path
    if not several and len(formats) < 2:
        return None if path.suffix or path.exists() else path
    if path.exists() or path.suffix.lower() in (*EXTENSIONS.values(), ".jsonl"):
        raise click.UsageError(
            f"Several results need a folder, and {output} is a file; --table makes one table."
        )
    return path


def _format(output: str) -> str:
    from chordpath_symbolic.read import MIDI_SUFFIXES, MUSICXML_SUFFIXES

    if Path(output).suffix.lower() in MIDI_SUFFIXES | MUSICXML_SUFFIXES:
        raise click.UsageError(f"{output}: scores and MIDI are written by `chordpath annotate`.")
    try:
        return format_of(output)
    except ChordpathError as error:
        raise click.UsageError(f"{output}: {error}; choose a format with -f.") from error
