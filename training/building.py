"""From a recipe to a model: train the network, count the transitions, and tune the decoder."""

import time
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from chordpath.trainer.examples import Example
from chordpath.trainer.learner import Learner
from chordpath_core.model.model import Model
from chordpath_core.model.network_emissions import Network
from training.calibration import Case, calibrated, figures
from training.data.charts import keyed_progressions
from training.data.corpus import Corpus
from training.data.supply import supply
from training.harmony import counted_harmony
from training.recipes import Recipe
from training.starting import starting_model

Report = Callable[[str, Model], None]  # a line of progress, and the model so far

_REPORTS = 6


def build(recipe: Recipe, corpus: Corpus, report: Report, validation_pieces: int = 48) -> Model:
    """`validation_pieces` are drawn of each kind."""
    config, examples = recipe.config, validation(recipe, corpus, validation_pieces)
    sample = next(iter(examples.values()))[0].frames.network_input
    assert sample
    harmony = counted_harmony(keyed_progressions(corpus), recipe.progressions, recipe.scales)
    model = replace(starting_model(recipe, sample, config.seed), harmony=harmony)
    network = model.emissions
    assert isinstance(network, Network)
    learner = Learner(network.members[0], model.chords, network.scales, config)
    started, losses = time.monotonic(), []
    for step, loss in enumerate(learner.descend(supply(recipe, corpus, config.seed)), 1):
        losses.append(loss)
        if step % max(config.steps // _REPORTS, 1) == 0 or step == config.steps:
            model = replace(model, emissions=replace(network, members=(learner.weights,)))
            cases = {kind: [Case.of(e, model) for e in own] for kind, own in examples.items()}
            progress = (
                f"step {step}, {time.monotonic() - started:.0f} s, loss {np.mean(losses):.3f}"
            )
            report("; ".join([progress, summary(cases, model)]), model)
            losses = []
    model = calibrated(model, cases, recipe.validation)
    report(f"{model.decoding}; {summary(cases, model)}", model)
    return model


def validation(recipe: Recipe, corpus: Corpus, pieces: int) -> dict[str, list[Example]]:
    corpus = replace(corpus, validation=True)
    return {
        kind: [recipe.draw(kind, corpus, np.random.default_rng(n)) for n in range(pieces)]
        for kind in recipe.validation
    }


def summary(cases: dict[str, list[Case]], model: Model) -> str:
    lines = ("{} {:.1%}, key {:.1%}".format(kind, *figures(cases[kind], model)) for kind in cases)
    return "; ".join(lines)
