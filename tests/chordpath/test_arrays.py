import numpy as np
import pytest

import chordpath
from chordpath import ChordpathError, arrays
from small_songs import midi_song


def test_chroma_matches_the_templates_of_what_is_played():
    edges, chroma = arrays.chroma(midi_song("C F#m"))
    chords, templates = arrays.templates()
    best = (chroma @ templates.T).argmax(axis=1)
    assert (edges[-1], chords[best[0]].name, chords[best[-1]].name) == (4, "C", "F#m")


def test_learned_moves_follow_the_key():
    def chance(key, first, second):
        chords, matrix = arrays.transition_matrix(key=key, stay=0)
        assert matrix.sum(axis=1) == pytest.approx(1)
        names = [chord.name for chord in chords]
        return matrix[names.index(first), names.index(second)]

    assert chance("C", "G", "C") > 10 * chance("C", "G", "F#")
    assert chance("C", "G", "C") == pytest.approx(chance("D", "A", "D"))


def test_a_trained_models_matrix_is_its_own(pytestconfig):
    from chordpath_core.model.model import load_model

    path = pytestconfig.rootpath / "tests/core/model/saved/gaussians-1.npz"
    own = load_model(path).transitions.probabilities[:-1, :-1]
    np.testing.assert_allclose(arrays.transition_matrix(path)[1], own / own.sum(axis=1)[:, None])


def test_posteriors_sum_to_one_and_are_not_saved(tmp_path):
    analysis = chordpath.analyze(midi_song())
    edges, chords, posteriors = arrays.posteriors(analysis)
    assert posteriors.shape == (len(edges) - 1, len(chords))
    np.testing.assert_allclose(posteriors.sum(axis=1), 1, atol=1e-4)
    analysis.write(tmp_path / "a.json")
    with pytest.raises(ChordpathError, match="analyse its music again"):
        arrays.posteriors(chordpath.load(tmp_path / "a.json"))
