"""The model that a recipe starts from: random weights, or an earlier network."""

from dataclasses import replace

import numpy as np

from chordpath.trainer.learner import random_weights
from chordpath_core.arrays import Floats
from chordpath_core.model.frames import NetworkInput
from chordpath_core.model.model import Model
from chordpath_core.model.network import PARTS, Layout
from chordpath_core.model.network_emissions import Network
from chordpath_core.theory.chord import NO_CHORD, Chord
from chordpath_core.theory.key import SCALES
from chordpath_core.theory.vocabulary import nearest, on_every_root
from training.recipes import Recipe

# Log odds to start from, so that the first steps need not unlearn that all are equally common.
_NEW_QUALITY, _INVERSION, _FOREIGN_BASS = -3.0, -1.0, -4.0


def starting_model(recipe: Recipe, start: Layout | Model, sample: NetworkInput) -> Model:
    """It reads every channel that `sample` has."""
    chords = (*(c for quality in recipe.qualities for c in on_every_root(quality)), NO_CHORD)
    shapes = chords[:-1:12]
    if isinstance(start, Layout):
        sizes = len(sample.channels), len(sample.shared_channels), len(shapes), len(recipe.scales)
        weights = random_weights(start.shapes(*sizes), recipe.config.seed)
    elif start.chords == chords:
        return replace(start, decoding=recipe.decoding)
    else:
        weights = _carried_over(start, sample, shapes, recipe.scales)
    inside = np.array([[step in shape.pitch_classes for step in range(12)] for shape in shapes])
    weights["bass.bias"] = np.where(inside, _INVERSION, _FOREIGN_BASS) * (np.arange(12) > 0)
    network = Network((weights,), sample.channels, sample.shared_channels, recipe.scales)
    return Model(recipe.features, chords, network, recipe.decoding)


def _carried_over(
    old: Model, sample: NetworkInput, shapes: tuple[Chord, ...], scales: tuple[str, ...]
) -> dict[str, Floats]:
    """From a network whose chords each have their own bass, and which knows major and minor."""
    assert isinstance(old.emissions, Network)
    weights, known = dict(old.emissions.members[0]), old.chords[:-1:12]
    rows = dict(zip(old.emissions.channels, weights["features"], strict=True))
    unread = np.zeros_like(weights["features"][0])
    weights["features"] = np.array([rows.get(name, unread) for name in sample.channels])
    alike, (bass, note, *wholes) = nearest(shapes, known), weights["chord"].T
    parts = [bass / 2, note, *[unread] * (len(PARTS) - 2)]
    weights["chord"] = np.column_stack([*parts, *(wholes[shape] for shape in alike)])
    new = np.array([shape not in known for shape in shapes])
    weights["chord.bias"] = weights["chord.bias"][alike] + _NEW_QUALITY * new
    weights["bass"] = np.column_stack([unread] * 12 + [bass] * 12)
    weights["key"] = weights["key"][:, [int(SCALES[scale][0] == "min") for scale in scales]]
    return weights
