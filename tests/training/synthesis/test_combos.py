"""Whole-name arrangements: the labels match the notes."""

import numpy as np
import pytest

from chordpath_core.theory.vocabulary import EXTENDED_QUALITIES
from training.synthesis import combos, exercises, idioms, reharmonising
from training.synthesis.naming import tones


def _sounding(piece):
    """Each labelled chord with the notes that have their middle in it."""
    notes, edges = piece.table.notes, piece.chords.edges
    index = np.searchsorted(edges, (notes["onset"] + notes["offset"]) / 2, "right") - 1
    return [(chord, notes[index == n]) for n, chord in enumerate(piece.chords.values) if chord]


def _needed(chord):
    return {(chord.root.pitch_class + tone) % 12 for tone in tones(chord.quality)[0]}


def test_exercises_sound_their_names_and_nothing_else_and_cover_every_quality():
    random, qualities = np.random.default_rng(0), set()
    for _ in range(60):
        for chord, notes in _sounding(exercises.plainly(exercises.random_chords(random), random)):
            assert _needed(chord) <= set(notes["pitch"] % 12) <= chord.pitch_classes
            assert notes["pitch"].min() % 12 == chord.bass.pitch_class
            qualities.add(chord.quality)
    assert qualities == set(EXTENDED_QUALITIES)


@pytest.mark.parametrize(
    "combo", [combos.jazz, combos.oom_pah, combos.guitar, combos.keyboard, combos.group]
)
def test_accompaniments_sound_the_notes_that_the_names_need(combo):
    random, whole = np.random.default_rng(1), []
    for _ in range(20):
        piece = combo(reharmonising.jazzed(idioms.idiom(random), random), random, None)
        whole += [_needed(chord) <= set(notes["pitch"] % 12) for chord, notes in _sounding(piece)]
    assert np.mean(whole) > 0.98  # a short anticipation has its middle before its chord


def test_power_chords_are_labelled_as_fifths():
    random = np.random.default_rng(2)
    piece = combos.rock(idioms.loop(random), random)
    assert {chord.quality for chord in piece.chords.values} == {"5"}
