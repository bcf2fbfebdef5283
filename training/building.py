"""From a recipe to a model: train the network, count the transitions, and tune the decoder."""

import time
from collections.abc import Callable
from dataclasses import replace
from itertools import islice

import numpy as np

from chordpath.trainer.examples import Example
from chordpath.trainer.learner import Learner
from chordpath_core.model.model import Model, load_model
from chordpath_core.model.network import Layout
from chordpath_core.model.network_emissions import Network
from training.calibration import Case, calibrated, figures
from training.data.charts import keyed_progressions
from training.data.corpus import Corpus
from training.data.supply import supply
from training.harmony import counted_harmony
from training.priors import with_real_odds
from training.recipes import Recipe
from training.starting import starting_model

Report = Callable[[str, Model], None]  # a line of progress, and the model so far

_REPORTS = 5
_GENERATED = ("jazz", "idiom")


def trained(recipe: Recipe, corpus: Corpus, report: Report) -> Model:
    """The network, with no transitions yet."""
    config, examples = recipe.config, validation(recipe, corpus)
    sample = next(iter(examples.values()))[0].frames.network_input
    assert sample
    model = starting_model(recipe, _start(recipe, corpus, report), sample)
    network = model.emissions
    assert isinstance(network, Network)
    learner = Learner(network.members[0], model.chords, network.scales, config)
    started, losses = time.monotonic(), []
    for step, loss in enumerate(learner.descend(supply(recipe, corpus, config.seed)), 1):
        losses.append(loss)
        if step % max(config.steps // _REPORTS, 1) == 0 or step == config.steps:
            # The mean of two stages of one network is steadier than either, on unseen music.
            first, share = network.members[0], recipe.start_share
            weights = {n: (1 - share) * w + share * first[n] for n, w in learner.weights.items()}
            model = replace(model, emissions=replace(network, members=(weights,)))
            cases = {kind: [Case.of(e, model) for e in own] for kind, own in examples.items()}
            progress = (
                f"step {step}, {time.monotonic() - started:.0f} s, loss {np.mean(losses):.3f}"
            )
            report("; ".join([progress, summary(cases, model)]), model)
            losses = []
    return model


def _start(recipe: Recipe, corpus: Corpus, report: Report) -> Layout | Model:
    if isinstance(earlier := recipe.start, Recipe):
        return trained(earlier, corpus, report)
    return earlier if isinstance(earlier, Layout) else load_model(earlier)


def finished(model: Model, recipe: Recipe, corpus: Corpus, report: Report) -> Model:
    """A trained network with its transitions, its odds for each quality and its settings."""
    songs = list(keyed_progressions(corpus, recipe.generated_progressions))
    harmony = counted_harmony(songs, recipe.progressions, recipe.scales)
    model = replace(model, harmony=harmony, decoding=recipe.decoding)
    windows = supply(recipe, corpus, recipe.config.seed)
    real = {kind: share for kind, share in recipe.progressions.items() if kind not in _GENERATED}
    model = with_real_odds(model, islice(windows, recipe.counted_draws), songs, real)
    examples = validation(recipe, corpus)
    cases = {kind: [Case.of(e, model) for e in own] for kind, own in examples.items()}
    model = calibrated(model, cases, recipe.validation, recipe.tuned)
    report(f"{model.decoding}; {summary(cases, model)}", model)
    return model


def validation(recipe: Recipe, corpus: Corpus) -> dict[str, list[Example]]:
    corpus = replace(corpus, validation=True)
    return {
        kind: [
            recipe.draw(kind, corpus, np.random.default_rng(n))
            for n in range(recipe.validation_pieces)
        ]
        for kind in recipe.validation
    }


def summary(cases: dict[str, list[Case]], model: Model) -> str:
    lines = ("{} {:.1%}, key {:.1%}".format(kind, *figures(cases[kind], model)) for kind in cases)
    return "; ".join(lines)
