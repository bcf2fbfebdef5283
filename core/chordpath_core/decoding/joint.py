"""The HMM over keys and chords together, pruned to the few of each that are plausible."""

from collections.abc import Callable

import numpy as np

from chordpath_core.arrays import Floats, Ints, distinct
from chordpath_core.hmm.lattice import lattice_posteriors, layered_viterbi
from chordpath_core.model.evidence import Evidence
from chordpath_core.model.harmony import NO_CHORD_SYMBOL, SYMBOLS, symbols
from chordpath_core.model.model import Model
from chordpath_core.theory.chord import Chord

_CANDIDATES = 6  # chords at each step
# A neighbour's chord stays a candidate, so that the path can hold it through a passing note.
_NEIGHBOUR_SHARES = (0.3, 0.1, 0.03)
_KEYS = 8  # for the piece, beside any that the network puts first somewhere
_LEAST_KEY_SHARE = 0.002


class JointLattice:
    """A move scores its transition, relative to the tonic, plus the emission that it reaches."""

    def __init__(
        self,
        evidence: Evidence,
        model: Model,
        chords: list[Chord],
        probabilities: Floats,
        log_scores: Callable[[Floats], Floats],
        switch_costs: Floats,
        whole: bool,
    ) -> None:
        harmony, settings = model.harmony, model.decoding
        assert harmony
        self._chord_count, self._key_cost = len(chords), settings.key_switch_cost
        self._switch_costs = switch_costs.astype(np.float32)
        self._transitions = harmony.transitions.ravel() * np.float32(settings.transition_scale)
        self._candidates = _candidates(probabilities)
        weights = (evidence.weights * ~evidence.silent).astype(np.float32)[:, None]
        key_shares = (weights * np.exp(evidence.key_log_scores)).sum(axis=0)
        self._keys = _plausible_keys(evidence.key_log_scores, key_shares)
        scales, tonics = np.divmod(self._keys, 12)
        self._symbols = symbols(chords, tonics).astype(np.int32)
        self._rows = (scales * SYMBOLS + self._symbols).astype(np.int32)  # of the flat tables

        rows = self._rows[self._candidates]  # (steps, candidates, keys)
        own = log_scores(np.take_along_axis(probabilities, self._candidates, axis=1))
        by_key = settings.key_scale * evidence.key_log_scores[:, self._keys]
        in_key = settings.occupancy_scale * harmony.occupancy.take(rows) + by_key[:, None]
        self._emissions = (own[:, :, None] + weights[:, None] * in_key).astype(np.float32)
        sounding = np.flatnonzero(self._symbols[probabilities.argmax(axis=1), 0] != NO_CHORD_SYMBOL)
        if whole and len(sounding):
            for step, table in ((sounding[0], harmony.opening), (sounding[-1], harmony.ending)):
                self._emissions[step] += settings.cadence_scale * table.take(rows[step])
            # A last chord on the tonic of the piece's main key closes in that key, major or not.
            home = key_shares[self._keys].argmax()
            last = self._symbols[self._candidates[sounding[-1]], home]
            on_tonic = (last % 12 == 0) & (last != NO_CHORD_SYMBOL)
            self._emissions[sounding[-1], on_tonic, home] += settings.home_bonus

    def best_path(self) -> tuple[Ints, Ints]:
        """Each step's chord and key state."""
        steps = len(self._candidates)
        places, layers = layered_viterbi(self._emissions[0], self._moves, steps, self._key_cost)
        return self._candidates[np.arange(steps), places], self._keys[layers]

    def posteriors(self, keys: Ints) -> Floats:
        """(steps, chords), given each step's key."""
        layers, steps = np.searchsorted(self._keys, keys), len(keys)
        moves = np.zeros((steps, *self._candidates.shape[1:] * 2))
        for block in np.array_split(np.arange(1, steps), steps // 1024 + 1):
            if len(block):
                scores = self._moves(slice(block[0], block[-1] + 1))
                moves[block] = scores[block - block[0], :, :, layers[block]]
        shares = lattice_posteriors(self._emissions[0, :, layers[0]], moves[1:])
        posteriors = np.zeros((steps, self._chord_count), np.float32)
        np.put_along_axis(posteriors, self._candidates, shares, axis=1)
        return posteriors

    def _moves(self, block: slice) -> Floats:
        """(steps, from, to, keys)."""
        before, after = self._candidates[block.start - 1 : block.stop - 1], self._candidates[block]
        cells = SYMBOLS * self._rows[before][:, :, None] + self._symbols[after][:, None]
        moves: Floats = self._transitions.take(cells)
        moves -= self._switch_costs[block, None, None, None]
        np.minimum(moves, 0, out=moves)  # however usual a move is, staying costs less
        moves[before[:, :, None] == after[:, None]] = 0
        moves += self._emissions[block, None]
        return moves


def _candidates(probabilities: Floats) -> Ints:
    nearby = probabilities.copy()
    for distance, share in enumerate(_NEIGHBOUR_SHARES, 1):
        lent = np.float32(share) * probabilities
        nearby[distance:] += lent[:-distance]
        nearby[:-distance] += lent[distance:]
    count = min(_CANDIDATES, nearby.shape[1])
    # In blocks, and copied: the order of all the chords takes twice the memory of their table.
    blocks = np.array_split(nearby, len(nearby) // 4096 + 1)
    return np.concatenate([np.argpartition(-b, count - 1)[:, :count].copy() for b in blocks])


def _plausible_keys(log_scores: Floats, shares: Floats) -> Ints:
    leading = np.argsort(-shares)[:_KEYS]
    leading = leading[shares[leading] >= _LEAST_KEY_SHARE * shares.sum()]
    return distinct(leading, log_scores.argmax(axis=1))
