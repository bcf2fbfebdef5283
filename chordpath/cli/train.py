"""`chordpath train`."""

import os
from typing import Any

import click

from chordpath.batch.progress import Progress, on_terminal
from chordpath.cli import options
from chordpath.cli.output import force
from chordpath.labels.exports.plain import printable
from chordpath.overwrite import check_output


@click.command("train", short_help="Fit a model to your own music.")
@click.argument("folder", metavar="DIR")
@click.option("-o", "--output", metavar="MODEL", required=True, help="The file for --model.")
@click.option("--adapt", is_flag=True, help="Fine-tune the default network. Needs PyTorch.")
@click.option("--baum-welch", is_flag=True, help="Use the labels only for scoring.")
@click.option("--labels", metavar="DIR", help="Where the .lab files are, if not beside the music.")
@options.time
@options.vocabulary
@click.option(
    "--invariant/--no-invariant",
    default=True,
    help="Pool all keys (the default), which needs far less music, "
    "or learn each chord's own habits.",
)
@click.option(
    "--steps",
    type=click.IntRange(1),
    metavar="N",
    help="Steps of --adapt (200), or rounds of Baum-Welch (3).",
)
@click.option(
    "--seed", type=click.IntRange(0), default=0, metavar="N", help="Hold other pieces out."
)
@options.chroma_from
@force
def command(folder: str, output: str, adapt: bool, baum_welch: bool, **choices: Any) -> None:
    """Fit a model to the recordings, MIDI files, scores or chroma under DIR.

    With a .lab file for each piece, this counts transitions and fits a Gaussian to each chord.
    Without any, it runs Baum-Welch. One piece in five is held out, and the scores on those say
    whether your model beats the default. --adapt has the best chance of that.
    """
    if adapt and (baum_welch or choices["vocabulary"] or not choices["invariant"]):
        raise click.UsageError("--adapt takes none of --baum-welch, --vocabulary, --no-invariant")
    check_output(output, force=choices["force"])
    # On a busy machine, PyTorch's threads would spend most of their time spinning.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    from chordpath.trainer import train

    method: Any = "adapt" if adapt else "baum-welch" if baum_welch else None
    with Progress(on_terminal()) as progress:
        training = train(folder, output, method=method, progress=progress.show, **choices)
    for failure in training.failures:
        options.complain(str(failure))
    click.echo(f"{training}\nSaved {printable(output)}")
    click.get_current_context().exit(bool(training.failures))
