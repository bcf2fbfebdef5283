"""A network as an emission model: run over a piece, and boiled down to its plausible chords."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

import numpy as np

from chordpath_core.arrays import Floats, Ints, logistic, run_means, softmax
from chordpath_core.errors import ChordpathError
from chordpath_core.memory import keep_freed_memory
from chordpath_core.model import network
from chordpath_core.model.evidence import Evidence
from chordpath_core.model.frames import Frames, NetworkInput
from chordpath_core.model.numpy_kernels import KERNELS, in_fourier_basis
from chordpath_core.theory.chord import NO_CHORD, Chord
from chordpath_core.theory.pitch import degree_semitones
from chordpath_core.theory.quality import unextended
from chordpath_core.theory.vocabulary import Vocabulary

# Long inputs go through the network in pieces that fit the processor's cache, each with more
# context than it learned to use.
_CHUNK_FRAMES = 2560
_CONTEXT_FRAMES = 256
_PADDING_FRAMES = 8  # the network knows an edge by the empty frames beyond it
# Frames less likely than this to start a chord join the step before, so the HMM has few steps.
CHANGE_FLOOR = 0.018
_NEGLIGIBLE = 1e-3  # a chord's probability in one step
_PLAUSIBLE = 0.01  # a chord that never reaches this is left out of the piece...
_MOST_CHORDS = 320  # ...and so are those past this many, unless they come close to winning
_CLOSE = 0.2
BASS_DEGREES = ("1", "b2", "2", "b3", "3", "4", "b5", "5", "b6", "6", "b7", "7")


@dataclass(frozen=True, eq=False)
class Network:
    """Learned scores: the mean log scores of one or more networks, each a dictionary of weights.

    The model's chords are some shapes on all twelve roots, then "no chord". If the weights score
    the bass by itself, each shape may stand over any note.
    """

    members: tuple[dict[str, Floats], ...] = field(repr=False)
    channels: tuple[str, ...]
    shared_channels: tuple[str, ...]
    scales: tuple[str, ...]

    def emission_scores(
        self,
        frames: Frames,
        chords: Vocabulary,
        *,
        merge: bool = True,
        change_floor: float = CHANGE_FLOOR,
        context: int = 0,
    ) -> Evidence:
        """With `merge` false, every frame is a step. The first `context` frames get no step."""
        keep_freed_memory()
        given, count = self.input_from(frames), len(frames.silent)
        is_start = np.concatenate([[True], frames.silent[1:] != frames.silent[:-1]]) | (not merge)
        change = np.empty(count, np.float32)
        entries, keys, steps = [], [], 0
        for first in range(context, count, _CHUNK_FRAMES):
            chunk = slice(first, min(first + _CHUNK_FRAMES, count))
            members = self._hidden(given, chunk)
            change[chunk] = logistic(_mean(network.change_logits(w, x) for w, x in members))
            is_start[first] = True
            is_start[chunk] |= change[chunk] > change_floor
            starts = np.flatnonzero(is_start[chunk])
            if merge:
                members = [(w, run_means(x, frames.amounts[chunk], starts)) for w, x in members]
            keys.append(softmax(_mean(network.key_logits(w, x) for w, x in members)))
            rows, states, shares = _likely_chords(members, _parts(chords[:-1:12]))
            entries.append((rows + steps, states, shares))
            steps += len(starts)
        key_log_scores = np.log(np.concatenate(keys) + 1e-9)
        if not np.isfinite(key_log_scores.sum() + change[context:].sum()):
            raise ChordpathError("the model's weights give scores that are not numbers")
        rows, states, shares = map(np.concatenate, zip(*entries, strict=True))
        named, table = _as_table(rows, states, shares, steps, chords)
        frames, change = frames.since(context), change[context:]
        starts = np.flatnonzero(is_start[context:])
        return Evidence.of(frames, starts, named, table, self.scales, key_log_scores, change)

    def input_from(self, frames: Frames) -> NetworkInput:
        """The channels that this network reads, in its own order."""
        given = frames.network_input
        if given is None or not (
            {*self.channels} <= {*given.channels}
            and {*self.shared_channels} <= {*given.shared_channels}
        ):
            raise ChordpathError("the model was trained on other features than this input has")
        by_pitch = _named(given.by_pitch, given.channels, self.channels)
        shared = _named(given.shared, given.shared_channels, self.shared_channels)
        return NetworkInput(by_pitch, shared, self.channels, self.shared_channels)

    @cached_property
    def _prepared(self) -> list[network.Weights]:
        return list(map(in_fourier_basis, self.members))

    @cached_property
    def _frame_multiple(self) -> int:
        return 1 << (max(len(network.Layout.of(member).widths) for member in self.members) - 1)

    def _hidden(self, given: NetworkInput, chunk: slice) -> list[tuple[network.Weights, Floats]]:
        """Each member, and its activations in the chunk's frames."""
        seen = slice(max(chunk.start - _CONTEXT_FRAMES, 0), chunk.stop + _CONTEXT_FRAMES)
        features, shared = given.by_pitch[seen], given.shared[seen]
        real = slice(_PADDING_FRAMES, _PADDING_FRAMES + len(shared))
        length = -(-(real.stop + _PADDING_FRAMES) // self._frame_multiple) * self._frame_multiple
        padded = np.zeros((length, 1, *features.shape[1:]), np.float32)
        padded_shared = np.zeros((length, 1, shared.shape[1] + 1), np.float32)
        padded[real, 0] = features
        padded_shared[real, 0, :-1], padded_shared[real, 0, -1] = shared, 1
        shift = real.start - seen.start
        wanted = range(chunk.start + shift, chunk.stop + shift)
        return [
            (weights, network.hidden(weights, padded, padded_shared, KERNELS, wanted)[:, 0])
            for weights in self._prepared
        ]


_parts = lru_cache(maxsize=4)(network.chord_parts)


def _named(values: Floats, names: tuple[str, ...], wanted: tuple[str, ...]) -> Floats:
    return values if names == wanted else values[..., [names.index(name) for name in wanted]]


def _likely_chords(
    members: list[tuple[network.Weights, Floats]], parts: Floats
) -> tuple[Ints, Ints, Floats]:
    """Steps, states and probabilities. A state is 12 times a chord, plus the bass's semitones."""
    table = softmax(_mean(network.chord_logits(w, x, parts) for w, x in members))
    if not np.isfinite(table[:, -1]).all():
        raise ChordpathError("the model's weights give scores that are not numbers")
    rows, chords = _likely(table[:, :-1])
    shares, states = table[rows, chords], 12 * chords
    if "bass" in members[0][0]:
        shapes, roots = np.divmod(chords, 12)
        basses = softmax(_mean(network.bass_logits(w, x, rows, roots, shapes) for w, x in members))
        basses *= shares[:, None]
        entries, semitones = _likely(basses)
        rows, states = rows[entries], states[entries] + semitones
        shares = basses[entries, semitones]
    every = np.arange(len(table))
    no_chord = np.full(len(table), 12 * (table.shape[1] - 1))
    return np.append(rows, every), np.append(states, no_chord), np.append(shares, table[:, -1])


def _likely(table: Floats) -> tuple[Ints, Ints]:
    """Rows and columns. `np.nonzero` is several times slower on two axes than on one."""
    return np.divmod(np.flatnonzero(table > _NEGLIGIBLE), table.shape[1])


def _as_table(
    rows: Ints, states: Ints, shares: Floats, steps: int, chords: Vocabulary
) -> tuple[Vocabulary, Floats]:
    """The chords that are ever plausible, ending in "no chord", and their (steps, chords)."""
    peaks = np.zeros(12 * len(chords), shares.dtype)
    np.maximum.at(peaks, states, shares)
    peaks[-12] = 1
    found = np.flatnonzero(peaks >= _PLAUSIBLE)
    if len(found) > _MOST_CHORDS:
        found = np.flatnonzero(peaks >= min(np.sort(peaks[found])[-_MOST_CHORDS], _CLOSE))
    columns = np.full(len(peaks), -1)
    columns[found] = np.arange(len(found))
    kept = columns[states] >= 0
    table = np.zeros((steps, len(found)), np.float32)
    table[rows[kept], columns[states[kept]]] = shares[kept]
    named = (over_bass(chords[state // 12], state % 12) for state in found[:-1].tolist())
    return (*named, NO_CHORD), table


@lru_cache(maxsize=8192)
def over_bass(chord: Chord, semitones: int) -> Chord:
    """The chord with its bass so far above the root; for 0, with the bass that it has."""
    if not semitones:
        return chord
    own = (degree for degree in unextended(chord.quality) if degree_semitones(degree) == semitones)
    degree = next(own, BASS_DEGREES[semitones])
    return Chord(chord.root, chord.quality, degree)


def _mean(arrays: Iterable[Floats]) -> Floats:
    first, *others = arrays
    return sum(others, first) / (1 + len(others)) if others else first
