from itertools import pairwise

import numpy as np
import pytest

from chordpath import Chord
from chordpath_core.decoding.form import find_sections
from chordpath_core.theory.timeline import Timeline
from small_songs import timeline_of

STRAINS = {
    "A": "C Am F G C Em Dm G7",
    "B": "F Fm C/E A7 D7 Db7 Gsus4 E7",
    "C": "Eb Bb Cm Ab Eb Gm Abm Bb7",
}


def song(form):
    """Edges and chords: eight bars of two seconds for each letter."""
    chords = [Chord.parse(name) for letter in form for name in STRAINS[letter].split()]
    return 2.0 * np.arange(len(chords) + 1), chords


def bars(count):
    return timeline_of([(number + 1, "4/4", 4) for number in range(count)])


@pytest.mark.parametrize(
    "form", ["AABA", "ABABCB", "AABBAABB", "ABCABCA", pytest.param("AABACBCA" * 7, id="long")]
)
def test_plain_forms_are_found_to_the_bar(form):
    edges, chords = song(form)
    found = find_sections(edges, chords, bars(len(chords)))
    assert [(s.start, s.label) for s in found] == [(16 * n, name) for n, name in enumerate(form)]


def test_noisy_chroma_without_bars_gives_the_form_within_three_seconds():
    edges, chords = song("AABABCAB")
    notes = np.array([[note in chord.pitch_classes for note in range(12)] for chord in chords])
    chroma = np.repeat(notes, 20, axis=0) + np.random.default_rng(0).random((20 * len(notes), 12))
    found = find_sections(edges, chords, None, np.arange(len(chroma) + 1) / 10, chroma)
    assert "".join(section.label for section in found) == "AABABCAB"
    assert [section.start for section in found] == pytest.approx(edges[:-1:8], abs=3)


def test_a_repeat_at_another_tempo_is_the_same_section():
    edges, chords = song("AABAAB")
    timeline = Timeline(np.array([0.0, 96, 192]), np.array([0.0, 48, 108]), bars(48).bars)
    found = find_sections(timeline.to_seconds(2 * edges), chords, timeline)
    assert "".join(section.label for section in found) == "AABAAB"


@pytest.mark.parametrize("seconds", [0.01, 3, 19, 200, 1300])
@pytest.mark.parametrize("barred", [False, True])
def test_sections_cover_any_piece_without_gaps(seconds, barred):
    for edges, chords in [song("ABC" * 30), (np.array([0, 2000.0]), [Chord.parse("C")])]:
        edges = np.append(edges[edges < seconds], seconds)
        found = find_sections(edges, chords[: len(edges) - 1], bars(700) if barred else None)
        assert (found[0].start, found[0].label, found[-1].end) == (0, "A", seconds)
        assert all(one.start < one.end == other.start for one, other in pairwise(found))


def test_silence_has_no_form():
    assert find_sections(np.array([0, 60.0]), [Chord.parse("N")]) == ()
