"""`chordpath som`."""

import json
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from chordpath.cli import options
from chordpath.labels.exports.plain import printable
from chordpath.views import PICTURE_SUFFIXES
from chordpath_core.errors import ChordpathError

_SCORES = (".mid", ".midi", ".musicxml", ".xml", ".mxl")

_map_file = click.argument("map_file", metavar="MAP")
_track = click.option(
    "--track", metavar="NAME|N", help="The melody's track, by name or by number from 1."
)
_seed = click.option(
    "--seed", type=click.IntRange(min=0), default=0, metavar="N", help="Default 0."
)
_bar = click.option("--bar", type=int, metavar="N", help="One bar of the piece, by its number.")


def _size(ctx: click.Context, option: click.Parameter, text: str | None) -> tuple[int, int] | None:
    if text is None:
        return None
    if not (match := re.fullmatch(r"\s*(\d{1,9})\s*(?:[xX\u00d7,]\s*(\d{1,9})\s*)?", text)):
        raise click.BadParameter("write it like 10x10.")
    return int(match[1]), int(match[2] or match[1])


def _path(ctx: click.Context, option: click.Parameter, text: str | None) -> list[Any] | None:
    if text is None:
        return None
    node = r"(\d{1,9})\s*,\s*(\d{1,9})"
    if re.search(r"[^\s;,()\[\]]", re.sub(node, "", text)):
        raise click.BadParameter("write each node as row,column, like '0,0 3,4'.")
    return [(int(row), int(column)) for row, column in re.findall(node, text)]


def _ending(*suffixes: str) -> Callable[[click.Context, click.Parameter, str | None], str | None]:
    def check(ctx: click.Context, option: click.Parameter, name: str | None) -> str | None:
        if name is not None and Path(name).suffix.lower() not in suffixes:
            raise click.BadParameter(f"it must end in one of {', '.join(suffixes)}.")
        return name

    return check


@click.group("som", short_help="Map the bars of a collection, and compose from the map.")
def command() -> None:
    """A self-organising map of one-bar melodies, with a hidden Markov model at each node."""


@command.command("train", short_help="Train a map on MIDI files and scores.")
@click.argument("inputs", metavar="INPUT...", nargs=-1, required=True)
@click.option(
    "-o", "--output", metavar="MAP", required=True, type=click.Path(dir_okay=False, readable=False)
)
@click.option("--genres", metavar="FILE.csv", help="Rows of file and genre, instead of folders.")
@_track
@click.option(
    "--settings",
    type=click.Choice(["default", "paper"]),
    default="default",
    help="Those of Tanaka and Douzono, or ours. The next six options change one each.",
)
@click.option("--size", metavar="ROWSxCOLUMNS", callback=_size, help="By default, 7 bars a node.")
@click.option("--rounds", type=int, metavar="N")
@click.option("--radius", type=float, metavar="NODES", help="Of the first round's neighbourhood.")
@click.option("--winner", type=click.Choice(["melody", "rhythm"]), help="What wins a node a bar.")
@click.option("--pitch", type=click.Choice(["key", "absolute"]), help="What pitch is counted from.")
@click.option("--grid", type=click.Choice(["triplets", "sixteenths"]), help="With triplets or not.")
@_seed
@click.option("-j", "--jobs", type=click.IntRange(min=1), metavar="N", help="Default: one a core.")
@click.pass_context
def train(ctx: click.Context, /, inputs: tuple[str, ...], output: str, **choices: Any) -> None:
    """Train a map on the melodies in each INPUT: a MIDI file, a score, or a folder of them.

    A piece's genre is the name of its folder.
    """
    from chordpath import som
    from chordpath.batch.progress import Progress
    from chordpath.som.settings import named_settings
    from chordpath_core.io.archive import check_replaceable
    from chordpath_symbolic.read import SUFFIXES

    # `-o *.mid`, with the map's name forgotten, would otherwise write over the first tune.
    if Path(output).suffix.lower() in SUFFIXES:
        raise click.BadParameter("a map is not music; name it like tunes.som.", param_hint="-o")
    try:
        named_settings("default", **{name: choices[name] for name in ("size", "rounds", "radius")})
    except ChordpathError as error:
        raise click.UsageError(str(error)) from error
    check_replaceable(output, "map")  # before the work rather than after it
    errors = Progress(options.complain)
    watched = bool(sys.stderr and sys.stderr.isatty())
    trained = som.train(inputs, **choices, progress=watched, on_error=errors.fail)
    trained.save(output)
    click.echo(trained)
    ctx.exit(1 if errors.failed else 0)


@command.command("map", short_help="Draw a map, or write its nodes' melodies as a score.")
@_map_file
@click.option(
    "-o",
    "--output",
    metavar="FILE",
    callback=_ending(*PICTURE_SUFFIXES, *_SCORES, ".csv"),
    help="A picture (.png, .svg, .pdf), a score (.musicxml, .mid) or a table of bars (.csv).",
)
@click.option("--show", type=click.Choice(["genres", "melodies"]), help="The picture to draw.")
@click.option("--piece", metavar="FILE", help="Draw the likelihood of one bar of this piece.")
@_bar
@_track
def show_map(
    map_file: str,
    output: str | None,
    show: Any,
    piece: str | None,
    bar: int | None,
    track: str | None,
) -> None:
    """Draw MAP, write its nodes' melodies, or list its bars. Without -o, describe it."""
    from chordpath import som
    from chordpath_core.io.files import atomic_write

    suffix = Path(output or "").suffix.lower()
    if not piece and (bar is not None or track):
        raise click.UsageError("--bar and --track need --piece.")
    if show and piece:
        raise click.UsageError("--show and --piece are different pictures; choose one.")
    if (
        suffix not in PICTURE_SUFFIXES
        and (piece or show)
        and not (show == "melodies" and suffix in _SCORES)
    ):
        raise click.UsageError(f"A picture needs -o FILE, ending in {', '.join(PICTURE_SUFFIXES)}.")
    trained = som.load(map_file)
    if output is None:
        click.echo(trained)
    elif suffix == ".csv":
        trained.write_bars(output)
    elif suffix in _SCORES:
        trained.melodies().write(output)
    else:
        placement = trained.place(piece, track=track) if piece else None
        picture = placement.picture(bar) if placement else trained.picture(show or "genres")
        atomic_write(output, picture.encoded(suffix[1:]), inputs=[map_file, piece or map_file])


@command.command("place", short_help="Find what a piece is like, and guess its genre.")
@_map_file
@click.argument("pieces", metavar="PIECE...", nargs=-1, required=True)
@_bar
@click.option("--top", type=click.IntRange(min=1), default=5, metavar="N", help="Matches to list.")
@_track
@click.option("--json", "as_json", is_flag=True, help="One line of JSON for each piece.")
@click.pass_context
def place(
    ctx: click.Context,
    /,
    map_file: str,
    pieces: tuple[str, ...],
    bar: int | None,
    top: int,
    track: str | None,
    as_json: bool,
) -> None:
    """Lay each PIECE on MAP, guess its genre, and list the pieces and bars most like it.

    A PIECE is a MIDI file, a score, or a folder of them.
    """
    from chordpath import som
    from chordpath.batch.progress import Progress
    from chordpath.som import reports
    from chordpath.som.collection import note_files

    trained, errors = som.load(map_file), Progress(options.complain)
    for piece in note_files(pieces, errors.fail):
        try:
            found = reports.findings(piece, trained.place(piece, track=track), bar, top)
        except ChordpathError as error:
            errors.fail(error)
        else:
            click.echo(json.dumps(found) if as_json else reports.readable(found))
    ctx.exit(1 if errors.failed else 0)


@command.command("generate", short_help="Compose a melody from a map.")
@_map_file
@click.option(
    "-o",
    "--output",
    metavar="FILE",
    required=True,
    callback=_ending(*_SCORES),
    help="A .mid or .musicxml file.",
)
@click.option(
    "--bars", type=click.IntRange(min=1), metavar="N", help="Default 8, or as the chords."
)
@click.option("--path", metavar="'R,C R,C...'", callback=_path, help="Each bar's row and column.")
@click.option(
    "--chords", metavar="'C Am F G'|FILE", help="Chords to fit, or a piece, or an analysis of one."
)
@click.option(
    "--method",
    type=click.Choice(["sample", "viterbi"]),
    default="sample",
    help="Draw each bar from its node (the default), or take the node's likeliest.",
)
@click.option("--key", metavar="KEY", help="Such as G or Em. Default C, or as the chords.")
@click.option("--metre", metavar="N/N", help="By default, the map's commonest.")
@click.option("--tempo", type=float, metavar="N", help="Quarters a minute.")
@_seed
def generate(map_file: str, output: str, **choices: Any) -> None:
    """Compose a melody from MAP, one node a bar, and print the path that it took."""
    from chordpath import som

    melody = som.load(map_file).generate(**choices)
    melody.write(output)
    click.echo(f"{printable(output)}: {' '.join(f'{r},{c}' for r, c in melody.path)}")
