"""`chordpath som`."""

import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from chordpath.cli import options
from chordpath.cli.output import force
from chordpath.labels.exports.columns import aligned
from chordpath.labels.exports.plain import printable
from chordpath.overwrite import check_output, write_output
from chordpath.views import PICTURE_SUFFIXES
from chordpath_core.errors import ChordpathError

if TYPE_CHECKING:
    from chordpath.som import Placement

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


class _Failures(list[ChordpathError]):
    def add(self, error: ChordpathError) -> None:
        options.complain(str(error))
        self.append(error)


@click.group("som", short_help="Map the bars of a collection, and compose from the map.")
def command() -> None:
    """A self-organising map of one-bar melodies, with a hidden Markov model at each node."""


@command.command("train", short_help="Train a map on MIDI files and scores.")
@click.argument("inputs", metavar="INPUT...", nargs=-1, required=True)
@click.option(
    "-o", "--output", metavar="MAP", required=True, type=click.Path(dir_okay=False, readable=False)
)
@click.option(
    "--genres",
    metavar="FILE.csv",
    help="Rows like jigs/jigs2,jig: any end of a file's path, and its genre. "
    "With more columns, title those two file and genre.",
)
@_track
@click.option(
    "--settings",
    type=click.Choice(["default", "paper"]),
    default="default",
    help="Ours, for any metre of whole sixteenths up to 16 quarters, or those of Tanaka and "
    "Douzono, for 4/4 only. The next six options change one each.",
)
@click.option(
    "--size",
    metavar="ROWSxCOLUMNS",
    callback=_size,
    help="Default: 7 bars a node, up to 30x30. Paper: 10x10.",
)
@click.option(
    "--rounds",
    type=int,
    metavar="N",
    help="Default: 40, each but the last on a random half of the bars, at most 100 a node. "
    "Paper: 8.",
)
@click.option(
    "--radius",
    type=float,
    metavar="NODES",
    help="Of the Gaussian neighbourhood, which shrinks to 0.4. Default: half the map. Paper: 2.",
)
@click.option(
    "--winner",
    type=click.Choice(["melody", "rhythm"]),
    help="A bar is won by all of it (default), or by its onsets alone (paper).",
)
@click.option(
    "--pitch",
    type=click.Choice(["key", "absolute"]),
    help="Move each bar to C major or A minor (default), which takes most of the time, "
    "or do not (paper).",
)
@click.option(
    "--grid",
    type=click.Choice(["triplets", "sixteenths"]),
    help="Sixteenths and eighth-note triplets (default), or sixteenths alone (paper).",
)
@_seed
@click.option("-j", "--jobs", type=click.IntRange(min=1), metavar="N", help="Default: one a core.")
@force
@click.pass_context
def train(
    ctx: click.Context, /, inputs: tuple[str, ...], output: str, force: bool, **choices: Any
) -> None:
    """Train a map on the melodies in each INPUT: a MIDI file, a score, or a folder of them.

    A piece's genre is the name of its folder. Its melody is the top line of the track named melody,
    vocal or soprano, or else of the one most like a tune.

    The report counts the bars that were left out. In an ordered map, neighbouring nodes are more
    alike than distant ones.
    """
    from chordpath import som
    from chordpath.batch.progress import on_terminal
    from chordpath.som.settings import named_settings
    from chordpath_symbolic.read import SUFFIXES

    # `-o *.mid`, with the map's name forgotten, would otherwise write over the first tune.
    if Path(output).suffix.lower() in SUFFIXES:
        raise click.BadParameter("a map is not music; name it like tunes.som.", param_hint="-o")
    try:
        named_settings("default", **{name: choices[name] for name in ("size", "rounds", "radius")})
    except ChordpathError as error:
        raise click.UsageError(str(error)) from error
    check_output(output, inputs=[*inputs, choices["genres"]], force=force)
    failures = _Failures()
    trained = som.train(inputs, **choices, progress=on_terminal(), on_error=failures.add)
    trained.save(output, force=force)
    click.echo(trained)
    ctx.exit(1 if failures else 0)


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
@force
def show_map(
    map_file: str,
    output: str | None,
    show: Any,
    piece: str | None,
    bar: int | None,
    track: str | None,
    force: bool,
) -> None:
    """Draw MAP, write its nodes' melodies, or list its bars. Without -o, describe it."""
    from chordpath import som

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
        write_output(output, trained.bars_csv(), inputs=[map_file], force=force)
    elif suffix in _SCORES:
        trained.melodies().write(output, force=force)
    else:
        placement = trained.place(piece, track=track) if piece else None
        picture = placement.picture(bar) if placement else trained.picture(show or "genres")
        write_output(output, picture.encoded(suffix[1:]), inputs=[map_file, piece], force=force)


@command.command("place", short_help="Find what a piece is like, and guess its genre.")
@_map_file
@click.argument("pieces", metavar="PIECE...", nargs=-1, required=True)
@_bar
@click.option(
    "--top",
    type=click.IntRange(min=1),
    default=5,
    metavar="N",
    help="Matches to list of the piece, and of one --bar. Other bars get their best.",
)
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

    A PIECE is a MIDI file, a score, or a folder of them. A node is row,column, counted from 0.

    "Bits a bar" is how surprising the piece's distinct bars are under the mixture of all nodes.
    Genre scores come from its spread over the map, its length and its metre; they sum to 1 but are
    not probabilities. Likeness, from 0 to 1, is how far two pieces cover the same nodes in the same
    metre, or the share of moves and notes that two bars have in common.
    """
    from chordpath import som
    from chordpath.som.collection import note_files

    trained, failures = som.load(map_file), _Failures()
    for piece in note_files(pieces, failures.add):
        try:
            found = _findings(piece, trained.place(piece, track=track), bar, top)
        except ChordpathError as error:
            failures.add(error)
        else:
            click.echo(json.dumps(found) if as_json else _readable(found))
    ctx.exit(1 if failures else 0)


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
    "--chords",
    metavar="'C Am F G'|FILE",
    help="A chord a bar, or bars between lines: 'C G | Am'. Or a piece, or its .json or .lab "
    "analysis; for .lab, give its --tempo and --metre.",
)
@click.option(
    "--method",
    type=click.Choice(["sample", "viterbi"]),
    default="sample",
    help="Draw each bar from its node (the default), or take the node's likeliest.",
)
@click.option("--key", metavar="KEY", help="Such as G or Em. Default C, or as the chords.")
@click.option(
    "--metre", metavar="N/N", help="By default as the chords, or else the map's commonest."
)
@click.option(
    "--tempo", type=float, metavar="N", help="Quarters a minute. Default 120, or as the chords."
)
@_seed
@force
def generate(map_file: str, output: str, force: bool, **choices: Any) -> None:
    """Compose a melody from MAP, one node a bar, and print the path that it took.

    The melody lies between B3 and F#5, and its strong beats take chord tones. The path and the
    chords repeat to fill --bars. MIDI output has the chords on a second track.
    """
    from chordpath import som

    melody = som.load(map_file).generate(**choices)
    melody.write(output, force=force)
    click.echo(f"{printable(output)}: {' '.join(f'{r},{c}' for r, c in melody.path)}")


def _findings(name: str, placement: Placement, bar: int | None, top: int) -> dict[str, Any]:
    """What `place` says of a piece: the `top` matches of one bar, or the best match of each."""
    nodes = placement.nodes
    wanted = dict.fromkeys(nodes, 1) if bar is None else {bar: top}
    matches = {number: placement.similar_bars(number, count) for number, count in wanted.items()}
    bars = [
        {"bar": number, "node": nodes[number], "similar": [match._asdict() for match in similar]}
        for number, similar in matches.items()
    ]
    return {
        "file": name,
        "bits": round(placement.bits, 2),
        "left_out": placement.left_out,
        "genre": placement.genre,
        "genres": {genre: round(score, 3) for genre, score in placement.genres.items()},
        "similar": [match._asdict() for match in placement.similar_pieces(top)],
        "bars": bars,
    }


def _readable(found: dict[str, Any]) -> str:
    lines = [f"{found['file']}: {found['bits']:.1f} bits a bar"]
    lines += [f"left out: {count:,} that {reason}" for reason, count in found["left_out"].items()]
    if found["genre"]:
        scores = (f"{genre} {score:.2f}" for genre, score in list(found["genres"].items())[:5])
        lines.append(f"genre: {', '.join(scores)}")
    bars = [
        [str(bar["bar"]), "{},{}".format(*bar["node"]), *_match(match)]
        for bar in found["bars"]
        for match in bar["similar"]
    ]
    lines += ["", *aligned([["likeness", "piece"], *map(_match, found["similar"])], left=[1])]
    lines += ["", *aligned([["bar", "node", "likeness", "piece"], *bars], left=[1, 3])]
    return "\n".join(map(printable, lines)) + "\n"


def _match(match: dict[str, Any]) -> list[str]:
    bar = "" if match["bar"] is None else f", bar {match['bar']}"
    genre, piece = match["genre"], match["piece"]
    aside = f" ({genre})" if genre and not piece.startswith(f"{genre}/") else ""
    return [f"{match['similarity']:.2f}", f"{piece}{bar}{aside}"]
