import numpy as np
import pytest

from chordpath_core.theory.chord import Chord
from training.data.scales import likeliest_scale


@pytest.mark.parametrize(
    ("names", "scale"),
    [
        ("C C7 F G7 C", "major"),
        ("Cm Fm G7 Cm", "minor"),
        ("Cm7 F7", "dorian"),
        ("C Bb F C", "mixolydian"),
        ("C D C D", "lydian"),
        ("Cm Db", "phrygian"),
        ("C7 F7 C7 G7", "blues"),
        ("C5 Eb5 Ab5 Bb5", "minor"),
    ],
)
def test_the_chords_on_a_tonic_suggest_its_scale(names, scale):
    chords = [Chord.parse(name) for name in names.split()]
    assert likeliest_scale(0, chords, np.ones(len(chords))).scale == scale
