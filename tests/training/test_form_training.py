import numpy as np
import pytest

from chordpath import Chord
from chordpath_core.decoding.form import in_steps
from chordpath_core.decoding.form_networks import same_section_logits, shipped_weights
from chordpath_core.decoding.repetition import pair_features

pytest.importorskip("torch")

from training.form import train
from training.form_data import Song


def test_training_gives_weights_of_the_shipped_shapes_that_tell_sections_apart():
    strains = {"A": "C Am F G", "B": "Eb Ab Db Bb7"}
    chords = [Chord.parse(name) for letter in "AABAB" for name in strains[letter].split()]
    edges = 3.0 * np.arange(len(chords) + 1)
    chroma = np.array([[note in c.pitch_classes for note in range(12)] for c in chords], float)
    weights = train([Song(edges, chords, edges, chroma, edges[::4], list("AABAB"))] * 4)
    assert {name: array.shape for name, array in weights.items()} == {
        name: array.shape for name, array in shipped_weights().items()
    }
    music = in_steps(np.arange(121) / 2, edges, chords, edges, chroma)
    logits = same_section_logits(weights, pair_features(music, np.arange(0, 120, 24)))
    assert logits[0, 3] > logits[0, 2]
