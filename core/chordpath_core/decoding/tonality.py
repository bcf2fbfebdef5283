"""The keys of a chord progression with no music behind it, from the learned transitions alone."""

import numpy as np

from chordpath_core.arrays import median, running_mean, softmax
from chordpath_core.decoding.paths import best_path
from chordpath_core.model.evidence import Evidence, keys_of, scale_odds
from chordpath_core.model.harmony import symbols
from chordpath_core.model.model import load_model
from chordpath_core.model.network_emissions import Network
from chordpath_core.theory.chord import NO_CHORD, Chord
from chordpath_core.theory.key import Key
from chordpath_core.theory.spans import Spans

# With no network to ask, the tables weigh more than they do beside one. A chord of the usual length
# has the weight 1.
_SETTINGS = {
    "transition_scale": 0.3,
    "occupancy_scale": 0.15,
    "cadence_scale": 0.8,
    "key_scale": 0.04,
    "key_switch_cost": 9.0,
    "switch_cost": 4.0,
}
_NEARBY_CHORDS = 8  # to each side, which suggest the keys that are worth decoding
_SHARPNESS = 4.0
_LONGEST = 4.0  # times the usual length, past which a chord says no more


def keys_of_chords(chords: Spans[Chord]) -> Spans[Key]:
    """A key for each span, or none at all if no span has a chord.

    >>> progression = [Chord.parse(name) for name in ("Dm7", "G7", "C")]
    >>> keys_of_chords(Spans(np.arange(4.0), progression)).values
    [Key.parse('C:maj')]
    """
    played = [chord or NO_CHORD for chord in chords.values]
    if not any(played):
        return Spans(chords.edges[[0, -1]], [None])
    model = load_model(None, "midi").with_decoding(**_SETTINGS)
    assert model.harmony and isinstance(model.emissions, Network)
    scales, lengths = model.emissions.scales, np.diff(chords.edges)
    usual = median(lengths[np.isfinite(lengths) & (lengths > 0)].tolist() or [1])
    weights = (lengths / usual).clip(0.01, _LONGEST)
    fits = model.harmony.occupancy[:, symbols(played, np.arange(12))].swapaxes(0, 1)
    nearby = running_mean(fits * weights[:, None, None], _NEARBY_CHORDS) * _SHARPNESS
    nearby += np.log([[scale_odds(scale)] for scale in scales])
    key_log_scores = np.log(softmax(nearby.reshape(len(played), -1)) + 1e-9)
    columns = {chord: column for column, chord in enumerate(dict.fromkeys([*played, NO_CHORD]))}
    evidence = Evidence(
        np.arange(len(played) + 1.0),
        weights,
        np.array([not chord for chord in played]),
        np.ones(len(played), bool),
        tuple(columns),
        np.eye(len(columns), dtype=np.float32)[[columns[chord] for chord in played]],
        scales,
        key_log_scores,
    )
    states = best_path(evidence, model).keys.tolist()
    return Spans(chords.edges, [keys_of(scales)[state] for state in states]).merged()
