from dataclasses import replace

import numpy as np
import pytest

from chordpath import hmm
from chordpath.som import training
from chordpath.som.bars import LeftOut, cut_bars, joined
from chordpath.som.placement import bits
from chordpath.som.settings import NAMED, Settings
from chordpath.som.training import likeness, train_map
from chordpath_symbolic.midi.reader import read_midi
from som_tunes import STYLES, line, midi, tune

ABSOLUTE = Settings(pitch="absolute")


def bars_of(seeds):
    songs = (read_midi(tune(style, seed)) for style in STYLES for seed in seeds)
    return joined([cut_bars(song, ABSOLUTE)[0] for song in songs])


@pytest.fixture(scope="module")
def bars():
    return bars_of(range(12))


def trained_on(bars, **changes):
    count = bars.pieces.max() + 1
    return train_map(
        bars, ["tune"] * count, [None] * count, LeftOut(), replace(ABSOLUTE, **changes)
    )


def general(nodes, node):
    """The node as an ordinary HMM. A symbol is a state and a pitch class together."""
    moves, places = nodes.square(node), len(nodes.states.ticks)
    emissions = np.zeros((len(moves) - 1, len(moves) - 1, 12))
    for state in range(len(emissions)):
        emissions[state, state] = nodes.emissions[node, state] if state < places else np.eye(12)[0]
    return hmm.HMM(moves[0, 1:], moves[1:, 1:], hmm.Discrete(emissions.reshape(len(emissions), -1)))


def symbols(bars, states):
    notes = np.split(12 * (states.of_notes(bars) - 1) + bars.classes, bars.edges[1:-1])
    ends = 12 * (len(states.ticks) + states.metre_index(bars))
    return [np.append(bar, end) for bar, end in zip(notes, ends, strict=True)]


def test_the_papers_worked_example():
    onsets = [tick / 480 for tick in (0, 480, 1200, 1440)]
    bar, _ = cut_bars(read_midi(midi(line(onsets, [60, 62, 64, 66], 4))), NAMED["paper"])
    states = training.states_for(bar, NAMED["paper"])
    assert len(states.ticks) == 16
    assert states.of_notes(bar).tolist() == [1, 5, 11, 13]

    nodes = training.random_nodes(states, 1, np.random.default_rng(0))
    a, b = nodes.transitions[0], nodes.emissions[0]
    rhythm = a[0, 1] * a[1, 5] * a[5, 11] * a[11, 13] * a[13, 17]
    pitches = b[0, 0] * b[4, 2] * b[10, 4] * b[12, 6]
    for by, expected in {"rhythm": rhythm, "melody": rhythm * pitches}.items():
        assert next(nodes.scores(states.counts(bar), by))[0, 0] == pytest.approx(np.log(expected))
    assert not np.tril(a).any()


def test_the_fast_update_is_baum_welch(bars):
    size, radius, states = (2, 3), 0.8, training.states_for(bars, ABSOLUTE)
    nodes = training.random_nodes(states, 6, np.random.default_rng(1))
    counts, sequences = states.counts(bars), symbols(bars, states)
    winners = nodes.winners(counts, "melody")
    won = training.totals(winners, 6, counts)
    updated = nodes.refitted(training.neighbourhood_sums(won, size, radius), smoothing=0)
    scores = next(nodes.scores(counts))
    for node in range(6):
        model = general(nodes, node)
        assert scores[::40, node] == pytest.approx([model.score(s) for s in sequences[::40]])
        squared = (winners // 3 - node // 3) ** 2 + (winners % 3 - node % 3) ** 2
        weights = np.exp(-squared / (2 * radius**2))
        expected, _ = hmm.baum_welch(model, sequences, weights=weights, rounds=1)
        actual = general(updated, node)
        np.testing.assert_allclose(actual.start, expected.start, atol=1e-9)
        np.testing.assert_allclose(actual.transitions, expected.transitions, atol=1e-9)
        np.testing.assert_allclose(
            actual.emissions.probabilities, expected.emissions.probabilities, atol=1e-9
        )


def test_empty_nodes_stay_finite(bars):
    trained = trained_on(bars.select(np.arange(3)), size=(30, 30), radius=0.1, rounds=3)
    assert np.count_nonzero(trained.wins == 0) >= 897
    jigs = trained.nodes.states.counts(bars.select(np.arange(100)))
    assert np.isfinite(next(trained.nodes.scores(jigs))).all()
    np.testing.assert_allclose(trained.nodes.transitions.sum(axis=-1), 1, atol=1e-5)


def test_neighbours_are_more_alike_than_distant_nodes(bars):
    trained = trained_on(bars, size=(7, 7))
    near, far = trained.likeness
    won = training.totals(trained.winners, 49, trained.nodes.states.counts(bars))
    shuffled = np.mean(
        [likeness(np.random.default_rng(n).permutation(won), (7, 7)) for n in range(50)], 0
    )
    assert near > far + 0.1
    assert shuffled[0] == pytest.approx(shuffled[1], abs=0.05)


def test_the_rhythm_rule_ignores_pitch(bars):
    other_pitches = replace(bars, classes=(bars.classes + 5) % 12)
    for winner, same in {"rhythm": True, "melody": False}.items():
        trained = trained_on(bars, size=(4, 4), winner=winner)
        winners = trained.nodes.winners(trained.nodes.states.counts(other_pitches), winner)
        assert np.array_equal(winners, trained.winners) == same


def test_a_map_predicts_new_bars_better_than_one_hmm_even_from_samples(bars):
    new = bars_of([100, 101])
    one, sampled, whole = (bits(trained_on(bars, size=(n, n)), new).mean() for n in (1, 2, 6))
    assert whole < sampled < one - 0.5


def test_rounds_on_halves_predict_new_bars_better_than_rounds_on_all(bars):
    new = bars_of(range(100, 106))
    halves, whole = (
        np.mean([bits(trained_on(bars, halves=choice, seed=seed), new) for seed in range(3)])
        for choice in (True, False)
    )
    assert halves < whole


def test_the_seed_decides_the_map(bars):
    first, again, other = (trained_on(bars, size=(4, 4), seed=seed).winners for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)
