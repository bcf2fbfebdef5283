"""`chordpath evaluate`."""

import math

import click

from chordpath.cli import options
from chordpath.labels.exports.plain import printable


@click.command("evaluate", short_help="Score chord labels against reference labels.")
@click.argument("reference")
@click.argument("estimate")
@click.option("--pieces", "each", is_flag=True, help="Also give each piece's figures.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON, with unrounded figures.")
def command(reference: str, estimate: str, each: bool, as_json: bool) -> None:
    """Score ESTIMATE against REFERENCE: two label files, or two folders of .lab files.

    Figures are percentages of time, pooled over all pieces by duration. A piece with no estimate
    counts as "no chord" throughout.
    """
    from chordpath.labels.evaluation import pieces, pooled

    scored = list(pieces(reference, estimate))
    total = pooled(scored)
    by_piece = {piece.name: piece.tally.percentages() for piece in scored if each}
    if missing := [piece.name for piece in scored if piece.missing]:
        options.complain(
            f"{estimate}: no estimate for {len(missing)} of {len(scored)} pieces, such as "
            f"{missing[0]}; they count as no chord"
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
        widths = [max(len(measure), len("100.0")) for measure in total] + [0]
        for row in rows:
            click.echo("  ".join(map(str.rjust, row, widths)))
    else:
        for measure, percent in total.items():
            click.echo(f"{measure:<12} {_figure(percent):>6}")


def _known(figures: dict[str, float]) -> dict[str, float | None]:
    return {measure: None if math.isnan(value) else value for measure, value in figures.items()}


def _figure(percent: float) -> str:
    return "-" if math.isnan(percent) else f"{percent:.1f}"
