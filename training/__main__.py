"""Rebuild shipped models: `python -m training DATA [midi] [score] [audio]`."""

import multiprocessing
import os
import time
from concurrent.futures import Executor, ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path

import click
import numpy as np

from chordpath.trainer.examples import Example, joined, windows
from chordpath.trainer.learner import Learner, random_weights
from chordpath_core.arrays import Floats
from chordpath_core.model.emissions import Network
from chordpath_core.model.model import SHIPPED_FOLDER, Model
from chordpath_core.theory.vocabulary import load_vocabulary
from training.calibration import calibrated
from training.data import clips
from training.data.corpus import Corpus
from training.data.supply import supply
from training.recipes import RECIPES, Recipe

_VALIDATION_PIECES = 64  # of each kind
_REPORTS = 8


def train(recipe: Recipe, corpus: Corpus, workers: Executor) -> dict[str, Floats]:
    """One network's weights."""
    settings, chords = recipe.descent, load_vocabulary("full")
    random = np.random.default_rng(settings.seed)
    checks = {
        kind: joined([windows(example, 2, recipe.window, random) for example in examples])
        for kind, examples in validation(recipe, corpus, workers).items()
    }
    sample = checks[recipe.validation[0]]
    sizes = (
        recipe.channels or sample["features"].shape[-1],
        sample["shared"].shape[-1] - 1,
        len(chords) // 12,
    )
    learner = Learner(random_weights(recipe.layout.shapes(*sizes), settings.seed), chords, settings)
    started = time.monotonic()
    for step, loss in enumerate(learner.descend(supply(recipe, corpus, settings.seed, workers)), 1):
        if step % max(settings.steps // _REPORTS, 1) == 0:
            figures = (
                "{} {:.1%}, key {:.1%}".format(kind, *learner.accuracy(check))
                for kind, check in checks.items()
            )
            progress = f"step {step}, {time.monotonic() - started:.0f} s, loss {float(loss):.3f}"
            click.echo("; ".join([progress, *figures]))
    return learner.weights


def validation(recipe: Recipe, corpus: Corpus, workers: Executor) -> dict[str, list[Example]]:
    corpus = replace(corpus, validation=True)
    randoms = [np.random.default_rng(number) for number in range(_VALIDATION_PIECES)]
    return {
        kind: list(workers.map(partial(recipe.draw, kind, corpus), randoms))
        for kind in recipe.validation
    }


def start_workers(count: int) -> ProcessPoolExecutor:
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # each worker has one core
    return ProcessPoolExecutor(count, multiprocessing.get_context("spawn"))


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("names", nargs=-1, type=click.Choice(list(RECIPES)))
@click.option("-o", "--output", type=Path, default=SHIPPED_FOLDER, help="Where the models go.")
@click.option(
    "--clips", "clip_folder", type=Path, default="build/clips", help="For rendered audio."
)
@click.option("--seed", default=0)
@click.option("--steps", type=int, help="Train for this long instead of the recipe's length.")
@click.option("--device", default="cpu", help="A PyTorch device, such as cuda.")
@click.option("--bfloat16", is_flag=True, help="Faster on a GPU, or with AVX512-BF16 or AMX.")
@click.option("--jobs", default=os.cpu_count(), help="Processes that make examples.")
def main(
    data: Path,
    names: tuple[str, ...],
    output: Path,
    clip_folder: Path,
    seed: int,
    steps: int | None,
    device: str,
    bfloat16: bool,
    jobs: int,
) -> None:
    corpus = Corpus(data, clip_folder)
    with start_workers(jobs) as workers:
        for name in names or RECIPES:
            if name == "audio":
                for part in (corpus, replace(corpus, validation=True)):
                    list(workers.map(partial(clips.keep, part), clips.clip_paths(part)))
            members = []
            for number, recipe in enumerate(RECIPES[name]):
                descent = replace(recipe.descent, steps=steps or recipe.descent.steps)
                descent = replace(descent, seed=seed + number, device=device, bfloat16=bfloat16)
                members.append(train(replace(recipe, descent=descent), corpus, workers))
            model = Model(recipe.features, load_vocabulary("full"), Network(tuple(members)))
            examples = validation(recipe, corpus, workers).values()
            model = calibrated(model, [example for kind in examples for example in kind])
            model.save(output / f"{name}.npz")
            click.echo(f"{name}: {model.decoding}")


if __name__ == "__main__":
    main()
