"""`chordpath analyze`."""

from pathlib import Path
from typing import Any

import click

from chordpath.cli import options
from chordpath.cli.output import is_folder
from chordpath.labels.exports import EXTENSIONS, format_of
from chordpath_core.errors import ChordpathError


@click.command("analyze", short_help="Name the chords in files, folders and archives.")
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
@options.hints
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
@click.option(
    "--force", is_flag=True, help="Replace files that are there already; in a folder, redo all."
)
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
    local_tuning: bool,
    **choices: Any,
) -> None:
    """Name the chords, keys and Roman numerals in each INPUT.

    An INPUT is a recording, a video, a MIDI file, a score, a chroma CSV, or a folder or a zip or
    tar archive of those; - is standard input. Without -o, a table is printed. Run again into a
    folder, only what has changed is redone.
    """
    from chordpath.batch import work
    from chordpath.batch.inputs import STANDARD_INPUT, is_collection
    from chordpath.batch.runs import Run

    if STANDARD_INPUT in inputs and (len(inputs) > 1 or scheduler):
        raise click.UsageError("Standard input (-) must be the only input, on this machine.")
    several = len(inputs) > 1 or is_collection(inputs[0])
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

    choices["chroma_settings"] = {"local_tuning": local_tuning}
    run = Run(inputs, choices, kinds, options.complain, jobs=jobs, scheduler=scheduler)
    if folder or table:
        from chordpath.batch.store import save

        save(run, folder, table, force)
        if several and run.inputs:
            options.complain(run.summary())
    elif output:
        from chordpath.overwrite import write_output

        run.show(lambda text: write_output(output, text, inputs=run.files(), force=force))
    elif formats:  # a file's own bytes, whatever the terminal's encoding
        run.show(lambda text: click.echo(text.encode(errors="replace"), nl=False))
    else:
        run.show(lambda text: click.echo("\n" * (run.analysed > 1) + text, nl=False))
    ctx.exit(1 if run.failed else 0)


def _folder(output: str, formats: tuple[str, ...], several: bool) -> Path | None:
    """The output as a folder, or None if it means one file."""
    path = Path(output)
    if is_folder(output):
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
