from itertools import product

import numpy as np
import pytest
from hmmlearn.hmm import CategoricalHMM, GaussianHMM

from chordpath import hmm
from chordpath_core.arrays import log

# The worked example of Müller, Fundamentals of Music Processing, chapter 5.
TEXTBOOK = hmm.HMM(
    [0.6, 0.2, 0.2],
    [[0.8, 0.1, 0.1], [0.2, 0.7, 0.1], [0.1, 0.3, 0.6]],
    hmm.Discrete([[0.7, 0, 0.3], [0.1, 0.9, 0], [0, 0.2, 0.8]]),
)
SYMBOLS = [0, 2, 0, 2, 2, 1]


def random_problem(seed, frames=5, states=3):
    """Some moves are impossible, but staying never is."""
    random = np.random.default_rng(seed)
    moves = random.random((states, states)) * (random.random((states, states)) < 0.7)
    moves += 0.1 * np.eye(states)
    moves /= moves.sum(axis=1, keepdims=True)
    scores = random.normal(0, random.choice([1, 500]), (frames, states))
    return log(random.dirichlet(np.ones(states))), log(moves), scores


def every_path(start, moves_by_frame, scores):
    paths = np.array(list(product(range(len(start)), repeat=len(scores))))
    frames = np.arange(len(scores))
    moved = moves_by_frame[frames[1:], paths[:, :-1], paths[:, 1:]].sum(axis=1)
    return paths, start[paths[:, 0]] + moved + scores[frames, paths].sum(axis=1)


def switch_matrices(costs, states):
    weights = np.where(np.eye(states), 1, np.exp(-costs)[:, None, None])
    return np.log(weights / weights.sum(axis=2, keepdims=True))


def test_the_textbook_path_and_its_accumulated_probabilities():
    assert TEXTBOOK.decode(SYMBOLS).tolist() == [0, 0, 0, 2, 2, 1]
    scores = TEXTBOOK.emissions.log_scores(SYMBOLS)
    for length, expected in enumerate([0.42, 0.1008, 0.0564, 0.0135, 0.0033], 1):
        ending_in_the_first = scores[:length].copy()
        ending_in_the_first[-1, 1:] = -np.inf
        _, best = hmm.viterbi(log(TEXTBOOK.start), log(TEXTBOOK.transitions), ending_in_the_first)
        assert np.exp(best) == pytest.approx(expected, abs=5e-5)


@pytest.mark.parametrize("switching", [False, True])
@pytest.mark.parametrize("seed", range(15))
def test_equal_to_brute_force(seed, switching):
    start, moves, scores = random_problem(seed)
    by_frame = np.broadcast_to(moves, (5, 3, 3))
    if switching:
        costs = np.random.default_rng(seed).choice([0, 0.5, 3, 40], 5)
        moves, by_frame = hmm.StayOrSwitch(costs), switch_matrices(costs, 3)
    paths, totals = every_path(start, by_frame, scores)
    path, best = hmm.viterbi(start, moves, scores)
    assert path.tolist() == paths[totals.argmax()].tolist()
    assert best == pytest.approx(totals.max())
    likelihood = np.logaddexp.reduce(totals)
    assert hmm.log_likelihood(start, moves, scores) == pytest.approx(likelihood)
    expected = np.einsum("p,pfs->fs", np.exp(totals - likelihood), np.eye(3)[paths])
    assert hmm.posteriors(start, moves, scores) == pytest.approx(expected, abs=1e-9)
    joint = hmm.forward(start, moves, scores) + hmm.backward(moves, scores)
    assert np.logaddexp.reduce(joint, axis=1) == pytest.approx(likelihood)


@pytest.mark.parametrize("lag", [0, 1, 4, 30])
def test_a_fixed_lag_settles_what_viterbi_would_with_that_much_future(lag):
    start, moves, scores = random_problem(3, frames=20, states=4)
    decoder = hmm.FixedLagViterbi(start, moves, lag=lag)
    for frame, row in enumerate(scores):
        path = hmm.viterbi(start, moves, scores[: frame + 1])[0].tolist()
        assert decoder.push(row) == (path[frame - lag] if frame >= lag else None)
    assert decoder.unsettled() == path[max(20 - lag, 0) :]


@pytest.mark.parametrize("pushed", [0, 8])
def test_a_peek_decodes_the_next_frames_and_keeps_none(pushed):
    start, moves, scores = random_problem(3, frames=20, states=4)
    decoder = hmm.FixedLagViterbi(start, moves, lag=30)
    for row in scores[:pushed]:
        decoder.push(row)
    path = hmm.viterbi(start, moves, scores)[0].tolist()
    assert decoder.peek(scores[pushed:], moves) == path[pushed:]
    for row in scores[pushed:]:
        decoder.push(row)
    assert decoder.unsettled() == path


def fitted_by_hmmlearn(peer, model, sequences):
    peer.startprob_, peer.transmat_ = model.start, model.transitions
    frames = np.concatenate(sequences)
    return peer.fit(frames.reshape(len(frames), -1), list(map(len, sequences)))


def test_discrete_baum_welch_agrees_with_hmmlearn_and_weights_count_as_copies():
    sequences = [TEXTBOOK.sample(length, seed=length)[1] for length in (1, 9, 40, 25)]
    guess = hmm.HMM(
        TEXTBOOK.start, TEXTBOOK.transitions, hmm.Discrete(np.full((3, 3), 0.2) + 0.4 * np.eye(3))
    )
    ours, history = hmm.baum_welch(guess, sequences, weights=[1, 2, 1, 0], rounds=5)
    peer = CategoricalHMM(3, n_iter=5, tol=-np.inf, init_params="")
    peer.emissionprob_ = guess.emissions.probabilities
    fitted_by_hmmlearn(peer, guess, [sequences[index] for index in (0, 1, 1, 2)])
    assert ours.start == pytest.approx(peer.startprob_)
    assert ours.transitions == pytest.approx(peer.transmat_)
    assert ours.emissions.probabilities == pytest.approx(peer.emissionprob_)
    assert history == pytest.approx(list(peer.monitor_.history))
    assert (np.diff(history) > 0).all()


def test_gaussian_baum_welch_agrees_with_hmmlearn():
    normal = hmm.Gaussian([[0, 0], [2, 1]], [np.eye(2), [[1, 0.5], [0.5, 2]]], ridge=0)
    model = hmm.HMM([0.5, 0.5], [[0.9, 0.1], [0.2, 0.8]], normal)
    sequences = [model.sample(length, seed=length)[1] for length in (60, 35)]
    ours, _ = hmm.baum_welch(model, sequences, rounds=4)
    peer = GaussianHMM(2, "full", covars_prior=0, n_iter=4, tol=-np.inf, init_params="")
    peer.means_, peer.covars_ = normal.means, normal.covariances
    fitted_by_hmmlearn(peer, model, sequences)
    assert ours.transitions == pytest.approx(peer.transmat_)
    assert ours.emissions.means == pytest.approx(peer.means_)
    assert ours.emissions.covariances == pytest.approx(peer.covars_)


def test_a_state_that_is_never_visited_keeps_its_parameters():
    model = hmm.HMM([1, 0], [[1, 0], [0.3, 0.7]], hmm.Discrete([[0.5, 0.5], [0.1, 0.9]]))
    fitted, _ = hmm.baum_welch(model, [[0, 0, 0, 1]])
    assert fitted.transitions.tolist() == [[1, 0], [0.3, 0.7]]
    assert fitted.emissions.probabilities.tolist() == [[0.75, 0.25], [0.1, 0.9]]


def test_samples_follow_the_model_and_the_seed():
    states, symbols = TEXTBOOK.sample(5000, seed=1)
    counts = np.zeros((3, 3))
    np.add.at(counts, (states[:-1], states[1:]), 1)
    assert counts / counts.sum(axis=1)[:, None] == pytest.approx(TEXTBOOK.transitions, abs=0.04)
    assert np.mean(symbols[states == 0] == 0) == pytest.approx(0.7, abs=0.04)
    assert TEXTBOOK.sample(9, seed=1)[0].tolist() == states[:9].tolist()


@pytest.mark.parametrize(
    ("moves", "scores", "cause"),
    [
        (np.zeros((3, 3)), np.zeros((4, 2)), r"has shape \(3, 3\); expected \(2, 2\)"),
        (np.zeros((2, 2)), np.zeros((0, 2)), "neither 0"),
        (np.zeros((2, 2)), np.full((4, 2), np.nan), "holds NaN"),
        (np.zeros((2, 2)), np.full((4, 2), -np.inf), "every path is impossible"),
        (hmm.StayOrSwitch(-1), np.zeros((4, 2)), "expected 0 or more"),
    ],
)
def test_bad_arrays_are_named(moves, scores, cause):
    for decode in (hmm.viterbi, hmm.posteriors):
        with pytest.raises(ValueError, match=cause):
            decode(np.zeros(2), moves, scores)
