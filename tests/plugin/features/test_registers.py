import numpy as np
import pytest

from chordpath_plugin.features.extractor import features_of_samples
from sounds import RATE, tone

C = 0


def registers_of(samples):
    return features_of_samples(samples, RATE).registers[5:-5]


def test_octaves_of_one_note_show_in_rising_registers():
    notes = np.array([registers_of(tone([pitch], 2)).mean(axis=0)[:, :5] for pitch in (48, 60, 72)])
    assert (notes.sum(axis=2).argmax(axis=1) == C).all()
    heights = notes[:, C] @ np.arange(5) / notes[:, C].sum(axis=1)
    assert (np.diff(heights) > 0.5).all()


def test_gain_does_not_matter():
    sound = tone([48, 64, 67], 2)
    assert registers_of(sound / 500) == pytest.approx(registers_of(sound), abs=0.02)
