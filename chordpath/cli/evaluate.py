"""`chordpath evaluate`."""

import math

import click

from chordpath.cli import options
from chordpath.labels.exports.columns import aligned
from chordpath.labels.exports.plain import printable


@click.command("evaluate", short_help="Score chord labels against reference labels.")
@click.argument("reference")
@click.argument("estimate")
@click.option("--pieces", "each", is_flag=True, help="Also give each piece's figures.")
@click.option(
    "--json",
    "as_json",
    is_flag=True,
    help="Print JSON: unrounded, and null where no time was scored.",
)
@options.time
def command(reference: str, estimate: str, each: bool, as_json: bool, time: str) -> None:
    """Score ESTIMATE against REFERENCE: two label files, or two folders of them.

    Pieces are matched by name. Figures are percentages of time, pooled over all pieces by
    duration. A piece with no estimate is named, and counts as "no chord" throughout.
    """
    from chordpath.labels.evaluation import pieces, pooled

    scored = list(pieces(reference, estimate, time))
    total = pooled(scored)
    by_piece = {piece.name: piece.tally.percentages() for piece in scored if each}
    if missing := [piece.name for piece in scored if piece.missing]:
        options.complain(
            f"{estimate}: no estimate for {len(missing)} of {len(scored)} pieces, such as "
            f"{missing[0]}; they count as no chord"
        )
    if uneven := [piece.name for piece in scored if piece.lengths_differ]:
        options.complain(
            f"{estimate}: far longer or shorter than the reference in {len(uneven)} of "
            f"{len(scored)} pieces, such as {uneven[0]}; are both in the same unit of time?"
        )
    if as_json:
        import json

        listed = {"pieces": {name: _known(figures) for name, figures in by_piece.items()}}
        click.echo(json.dumps({**_known(total), **(listed if each else {})}, indent=2))
    elif each:
        rows = [[*total, "piece"]] + [
            [*(_figure(figures.get(measure, math.nan)) for measure in total), printable(name)]
            for name, figures in [*by_piece.items(), ("(all)", total)]
        ]
        click.echo("\n".join(aligned(rows, left=[len(total)])))
    else:
        rows = [[measure, _figure(percent)] for measure, percent in total.items()]
        click.echo("\n".join(aligned(rows, left=[0])))


def _known(figures: dict[str, float]) -> dict[str, float | None]:
    return {measure: None if math.isnan(value) else value for measure, value in figures.items()}


def _figure(percent: float) -> str:
    return "-" if math.isnan(percent) else f"{percent:.1f}"
