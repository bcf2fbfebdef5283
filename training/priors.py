"""Undoing the generators' taste for rare chords.

They play every quality far more often than real music does, so that the network hears enough of
each. Bayes' rule then says how much to take off its scores.
"""

from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np

from chordpath.trainer import targets
from chordpath.trainer.examples import Windows
from chordpath_core.arrays import Floats, Ints
from chordpath_core.model.model import Model
from chordpath_core.model.network_emissions import Network
from chordpath_core.theory.quality import unextended
from training.synthesis.progressions import Progression

_LEAST_SHARE = 0.002  # of the time; rarer qualities are too few to count


def with_real_odds(
    model: Model,
    trained_on: Iterable[Windows],
    progressions: Iterable[tuple[str, Progression]],
    shares: Mapping[str, float],
) -> Model:
    """With each quality as common as in these progressions."""
    qualities = [unextended(chord.quality) for chord in model.chords[:-1:12]]
    drawn = sum(
        _tally(windows["chords"].ravel(), windows["chord_weights"].ravel(), qualities)
        for windows in trained_on
    )
    by_kind = dict.fromkeys(shares, np.zeros(len(qualities)))
    for kind, song in progressions:
        if kind in shares:
            labels = np.array([targets.chord_target(chord, "whole") for chord in song.chords])
            by_kind[kind] = by_kind[kind] + _tally(labels, np.diff(song.edges), qualities)
    real = sum(shares[kind] * _shares(tally, qualities) for kind, tally in by_kind.items())
    ratios = np.log(real / sum(shares.values()) / _shares(np.asarray(drawn), qualities))
    network = model.emissions
    assert isinstance(network, Network)
    change = (ratios - ratios[0]).astype(np.float32)  # major triads keep their score
    members = tuple({**w, "chord.bias": w["chord.bias"] + change} for w in network.members)
    return replace(model, emissions=replace(network, members=members))


def _tally(labels: Ints, amounts: Floats, qualities: list[tuple[str, ...]]) -> Floats:
    """For each quality, the amount of the labels that are like it but for extensions."""
    totals: dict[tuple[str, ...], float] = {}
    for label in np.unique(labels[labels >= 0]).tolist():
        if chord := targets.target_chord(label):
            own = unextended(chord.quality)
            totals[own] = totals.get(own, 0) + float(amounts[labels == label].sum())
    return np.array([totals.get(quality, 0.0) for quality in qualities])


def _shares(tally: Floats, qualities: list[tuple[str, ...]]) -> Floats:
    total = sum(dict(zip(qualities, tally.tolist(), strict=True)).values())
    shares: Floats = tally / (total or 1) + _LEAST_SHARE
    return shares
