import numpy as np

from chordpath_core.theory.key import SCALES
from training.synthesis import idioms
from training.synthesis.progressions import from_record, to_record


def test_idioms_cover_every_scale_hold_their_tonic_chord_and_change_on_beats():
    random = np.random.default_rng(0)
    songs = [idioms.idiom(random) for _ in range(200)]
    assert {song.keys[0].scale for song in songs} == set(SCALES)
    for song in songs:
        assert song.keys[0].tonic in {chord.root for chord in song.chords}
        assert np.isin(song.edges[:-1], song.bars.beats()).all()


def test_a_progression_survives_its_record():
    song = idioms.blues(np.random.default_rng(0))
    again = from_record(to_record(song))
    assert again.changes == song.changes and again.metre == song.metre
