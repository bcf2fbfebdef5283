"""The HMM's best path through the evidence: a chord and a key for every step."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, partial

import numpy as np

from chordpath_core import hmm
from chordpath_core.arrays import Floats, Ints, log, logit, run_lengths, run_means, run_starts
from chordpath_core.decoding.joint import JointLattice
from chordpath_core.model.evidence import Evidence
from chordpath_core.model.harmony import places
from chordpath_core.model.model import Model
from chordpath_core.theory.chord import Chord
from chordpath_core.theory.pitch import degree_semitones
from chordpath_core.theory.quality import degrees, unextended
from chordpath_core.theory.timeline import Bars, Timeline

_PROBABILITY_FLOOR = 1e-12  # no chord is ever impossible where something sounds
_PINNED_WEIGHT = 1000.0  # more than any switch costs
_CHANGE_LIMIT = 1e-4
_LEAST_SHARE = 0.002
_SLOTS_A_BEAT = 6
_PRIOR_CHANGES = 1.0  # at each place in the bar, so that a short piece has no habits yet
_NEW_CHORD = 0.5  # a change this likely may bring other extensions on the same chord


@dataclass(frozen=True, eq=False)
class BestPath:
    chords: Ints  # (steps,) columns of the evidence
    keys: Ints  # (steps,) key states, which change only with the chord
    log_scores: Floats  # (steps,) of those chords
    posteriors: Callable[[], Floats]  # (steps, chords); as costly as the path, and seldom needed


def best_path(
    evidence: Evidence, model: Model, timeline: Timeline | None = None, *, whole: bool = True
) -> BestPath:
    """`whole` says that the evidence runs from a piece's first chord to its last."""
    costs = _switch_costs(evidence, model, timeline)
    if model.harmony is None:
        return _chords_then_keys(evidence, model, costs)
    # The HMM's states leave the extensions out, so that doubt about a ninth costs a chord nothing.
    found: dict[object, tuple[int, Chord]] = {}
    states = np.array([found.setdefault(_state_of(c), (len(found), c))[0] for c in evidence.chords])
    examples = [chord for _, chord in found.values()]
    probabilities = evidence.probabilities @ np.eye(len(examples), dtype=np.float32)[states]
    if whole:  # a piece comes back to its chords, so one that it plays nowhere else is suspect
        shares = evidence.weights @ probabilities / evidence.weights.sum()
        # Not where it is pinned: that weight would leave single precision no room for the keys.
        probabilities[~evidence.pinned] *= (shares + _LEAST_SHARE) ** model.decoding.reuse_scale
    scores = partial(_log_scores, evidence, model)
    lattice = JointLattice(evidence, model, examples, probabilities, scores, costs, whole)
    path, keys = lattice.best_path()

    # Extensions are chosen over the whole time that a chord is held, where a passing note is lost.
    is_start = evidence.pinned.copy()
    is_start[1:] |= evidence.pinned[:-1]
    is_start[run_starts(path)] = True
    if evidence.change is not None:
        is_start |= evidence.change > _NEW_CHORD
    firsts: Ints = np.flatnonzero(is_start)
    means = run_means(evidence.probabilities, evidence.weights, firsts)
    names = np.where(states == path[firsts, None], means, -1).argmax(axis=1)
    chords = _by_step(names, firsts, len(path))
    firsts = run_starts(chords)
    middles = firsts + run_lengths(firsts, len(path)) // 2
    own = scores(probabilities[np.arange(len(path)), path, None])[:, 0]
    posteriors = partial(_shared_out, lattice, keys, states, evidence)
    return BestPath(chords, _by_step(keys[middles], firsts, len(path)), own, posteriors)


def _chords_then_keys(evidence: Evidence, model: Model, costs: Floats) -> BestPath:
    log_scores = _log_scores(evidence, model, evidence.probabilities.astype(float))
    start, matrix = np.zeros(len(evidence.chords)), model.transitions
    moves = log(matrix.over(evidence.chords).probabilities) if matrix else hmm.StayOrSwitch(costs)
    if matrix and evidence.pinned.any():  # the user's word outranks a move that was never seen
        moves = np.maximum(moves, np.log(_PROBABILITY_FLOOR))  # type: ignore[arg-type]
    path, _ = hmm.viterbi(start, moves, log_scores)
    firsts = run_starts(path)
    weights = model.decoding.key_scale * evidence.weights * ~evidence.silent
    key_scores = np.add.reduceat(evidence.key_log_scores * weights[:, None], firsts)
    key_moves = hmm.StayOrSwitch(model.decoding.key_switch_cost)
    keys, _ = hmm.viterbi(np.zeros(key_scores.shape[1]), key_moves, key_scores)
    own = log_scores[np.arange(len(path)), path]
    posteriors = partial(hmm.posteriors, start, moves, log_scores)
    return BestPath(path, _by_step(keys, firsts, len(path)), own, posteriors)


def _log_scores(evidence: Evidence, model: Model, probabilities: Floats) -> Floats:
    """Of (steps, chords) probabilities."""
    weights = np.where(evidence.pinned, _PINNED_WEIGHT, evidence.weights)
    logs: Floats = np.log(probabilities + _PROBABILITY_FLOOR)
    logs *= model.decoding.evidence_scale * weights[:, None]
    return logs


def _switch_costs(evidence: Evidence, model: Model, timeline: Timeline | None) -> Floats:
    settings = model.decoding
    costs = np.full(len(evidence.weights), settings.switch_cost, float)
    if evidence.change is not None:
        costs -= settings.change_scale * logit(evidence.change, _CHANGE_LIMIT)
    if model.harmony and evidence.change is not None and timeline and (bars := timeline.bars):
        quarters = timeline.to_quarters(evidence.edges[:-1])
        costs -= settings.place_scale * model.harmony.change_by_place[places(bars, quarters)]
        costs -= settings.habit_scale * _harmonic_rhythm(evidence.change, bars, quarters)
    # However short, a silence is never smoothed away.
    costs[1:][evidence.silent[1:] != evidence.silent[:-1]] = 0
    return costs.clip(0)


def _harmonic_rhythm(change: Floats, bars: Bars, quarters: Floats) -> Floats:
    """The log of how often this piece clearly changes chord at each step's place in the bar."""
    slots = np.rint(_SLOTS_A_BEAT * bars.locate(quarters)[1]).astype(int).clip(0)
    clear = np.bincount(slots, change**3) + _PRIOR_CHANGES
    ratios: Floats = np.log(clear / clear.max())[slots]
    return ratios


@lru_cache(maxsize=8192)
def _state_of(chord: Chord) -> tuple[int, ...]:
    if chord.root is None:
        return ()
    core = unextended(chord.quality)
    if "b13" in degrees(chord.quality):  # the same note as a sharp fifth, and the same harmony
        core = tuple("#5" if degree == "5" else degree for degree in core)
    return chord.root.pitch_class, *map(degree_semitones, (chord.bass_degree, *core))


def _by_step(values: Ints, firsts: Ints, steps: int) -> Ints:
    return np.repeat(values, run_lengths(firsts, steps))


def _shared_out(lattice: JointLattice, keys: Ints, states: Ints, evidence: Evidence) -> Floats:
    """Each state's posterior, shared among its extended chords as the evidence has it."""
    floored = evidence.probabilities + np.float32(_PROBABILITY_FLOOR)
    totals = floored @ np.eye(states.max() + 1, dtype=np.float32)[states]
    shared: Floats = (lattice.posteriors(keys) / totals)[:, states] * floored
    return shared
