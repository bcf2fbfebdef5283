"""Rebuild shipped models: `python -m training DATA [midi] [score] [audio]`."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import click

from chordpath_core.model.model import SHIPPED_FOLDER, Model, load_model
from training.building import finished, trained
from training.data import downloads
from training.data.corpus import Corpus
from training.data.prepare import prepare
from training.recipes import RECIPES, Recipe


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("names", nargs=-1, type=click.Choice(list(RECIPES)))
@click.option("-o", "--output", type=Path, default=SHIPPED_FOLDER, help="Where the models go.")
@click.option("--cache", type=Path, default="build/cache", help="For generated music and sound.")
@click.option("--seed", default=0)
@click.option("--steps", type=int, help="Train for this long instead of the recipe's length.")
@click.option("--device", default="cpu", help="A PyTorch device, such as cuda.")
@click.option("--bfloat16", is_flag=True, help="Faster on a GPU, or with AVX512-BF16 or AMX.")
@click.option("--finish-only", is_flag=True, help="Keep the network that the cache holds.")
def main(
    data: Path,
    names: tuple[str, ...],
    output: Path,
    cache: Path,
    seed: int,
    steps: int | None,
    device: str,
    bfloat16: bool,
    finish_only: bool,
) -> None:
    corpus = Corpus(data, cache)
    if "audio" in (names or RECIPES):
        downloads.fetch(cache)
        prepare(corpus)
    else:
        prepare(corpus, clips=0, tracks=0)

    def as_asked(recipe: Recipe) -> Recipe:
        config = replace(recipe.config, device=device, bfloat16=bfloat16)
        config = replace(config, seed=config.seed + seed, steps=steps or config.steps)
        return replace(recipe, config=config)

    for name in names or RECIPES:
        recipe = RECIPES[name].in_every_stage(as_asked)
        checkpoint = cache / f"{name}-network.npz"
        if not (finish_only and checkpoint.exists()):
            trained(recipe, corpus, partial(_report, checkpoint))
        finished(load_model(checkpoint), recipe, corpus, partial(_report, output / f"{name}.npz"))


def _report(path: Path, line: str, model: Model) -> None:
    click.echo(line)
    model.save(path)


if __name__ == "__main__":
    main()
