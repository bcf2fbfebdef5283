"""Emission models: from frames to the probability of each chord and key."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from chordpath_core.arrays import Floats, Ints, run_means, running_mean, softmax, unit_rows
from chordpath_core.errors import ChordpathError
from chordpath_core.hmm import Gaussian
from chordpath_core.model import network
from chordpath_core.model.frames import Frames
from chordpath_core.theory.vocabulary import Vocabulary, templates

# How much each degree weighs in a major and a minor key: tonic triad, scale, the rest.
_KEY_PROFILES = [[3, 0, 1, 0, 2, 1, 0, 2.5, 0, 1, 0, 1], [3, 0, 1, 2, 0, 1, 0, 2.5, 1, 0, 0.7, 0.7]]
_KEY_TEMPLATES = unit_rows(np.array([np.roll(p, t) for p in _KEY_PROFILES for t in range(12)]))

# Long inputs go through the network in pieces that fit the processor's cache, each with more
# context than it learned to use.
_CHUNK_FRAMES = 2560
_CONTEXT_FRAMES = 256
_PADDING_FRAMES = 8  # the network knows an edge by the empty frames beyond it
_FRAMES_WORTH_THREADS = 512  # with fewer, threads mostly wait for the interpreter
# Frames less likely than this to start a chord join the step before, so the HMM has few steps.
_CHANGE_LOGIT_FLOOR = -4.0


@dataclass(frozen=True, eq=False)
class Evidence:
    """What a model makes of each step: a frame, or a run of frames that hold one chord."""

    starts: Ints  # (steps,) each step's first frame
    chords: Floats  # (steps, chords) probabilities, judging each step by itself
    key_log_scores: Floats  # (steps, 24): major and then minor, from C
    change_logits: Floats | None = None  # (frames,) log odds that a new chord starts


@dataclass(frozen=True)
class Templates:
    """The cosine between the chroma and each chord's notes, over its sum for all chords."""

    prefilter_reach: int = 0  # frames to each side that the chroma is first averaged over

    def emission_scores(self, frames: Frames, chords: Vocabulary) -> Evidence:
        chroma = unit_rows(running_mean(frames.chroma, self.prefilter_reach).clip(0))
        cosines = chroma @ unit_rows(templates(chords)).T
        totals = cosines.sum(axis=1, keepdims=True)
        return _by_frame(chroma, cosines / np.where(totals > 0, totals, 1))


@dataclass(frozen=True)
class Gaussians:
    """A normal distribution for each chord, over chroma scaled to length 1."""

    distributions: Gaussian

    @classmethod
    def at_templates(cls, chords: Vocabulary) -> "Gaussians":
        """The starting point for fitting: "no chord" is flat, and every variance the same."""
        means = unit_rows(np.where([[bool(chord)] for chord in chords], templates(chords), 1))
        covariances = np.tile(0.05 * np.eye(12), (len(chords), 1, 1))
        return cls(Gaussian(means, covariances, ridge=0.005))

    def emission_scores(self, frames: Frames, chords: Vocabulary) -> Evidence:
        chroma = unit_rows(frames.chroma)
        return _by_frame(chroma, softmax(self.distributions.log_scores(chroma)))


@dataclass(frozen=True, eq=False)
class Network:
    """Learned scores: the mean log scores of one or more networks, each a dictionary of weights.

    The model's chords are some shapes on all twelve roots, then "no chord".
    """

    members: tuple[dict[str, Floats], ...] = field(repr=False)

    def emission_scores(
        self, frames: Frames, chords: Vocabulary, *, merge: bool = True
    ) -> Evidence:
        """With `merge` false, every frame is a step."""
        features, shared = self._inputs(frames)
        count = len(frames.silent)
        amounts = np.ones(count, np.float32) if frames.weights is None else frames.weights
        forced = np.concatenate([[True], frames.silent[1:] != frames.silent[:-1]]) | (not merge)
        changes = np.empty(count, np.float32)
        if chords not in self._parts:
            self._parts[chords] = network.chord_parts(chords)
        parts, chord_logits, key_logits = self._parts[chords], [], []
        for first in range(0, count, _CHUNK_FRAMES):
            chunk = slice(first, min(first + _CHUNK_FRAMES, count))
            members = self._hidden(features, shared, chunk)
            changes[chunk] = _mean(network.change_logits(w, x) for w, x in members)
            forced[first] = True
            forced[chunk] |= changes[chunk] > _CHANGE_LOGIT_FLOOR
            starts = np.flatnonzero(forced[chunk])
            steps = [(w, run_means(x, amounts[chunk], starts)) for w, x in members]
            chord_logits.append(_mean(network.chord_logits(w, x, parts) for w, x in steps))
            key_logits.append(_mean(network.key_logits(w, x) for w, x in steps))
        logits = np.concatenate(chord_logits)
        keys = np.log(softmax(np.concatenate(key_logits)) + 1e-9)
        if not np.isfinite(logits.sum() + keys.sum() + changes.sum()):
            raise ChordpathError("the model's weights give scores that are not numbers")
        return Evidence(np.flatnonzero(forced), softmax(logits), keys, changes)

    @cached_property
    def _expanded(self) -> list[network.Weights]:
        return list(map(network.expanded, self.members))

    @cached_property
    def _parts(self) -> dict[Vocabulary, Floats]:
        return {}

    @cached_property
    def _frame_multiple(self) -> int:
        return 1 << (max(len(network.Layout.of(member).widths) for member in self.members) - 1)

    def _inputs(self, frames: Frames) -> tuple[Floats, Floats]:
        features, shared = frames.features, frames.shared_features
        if (
            features is None
            or shared is None
            or any(len(member["features"]) > features.shape[2] for member in self.members)
            or any(len(member["shared"]) != shared.shape[1] + 1 for member in self.members)
        ):
            raise ChordpathError("the model was trained on other features than this input has")
        return features, shared

    def _hidden(
        self, features: Floats, shared: Floats, chunk: slice
    ) -> list[tuple[network.Weights, Floats]]:
        """Each member, and its activations in the chunk's frames."""
        seen = slice(max(chunk.start - _CONTEXT_FRAMES, 0), chunk.stop + _CONTEXT_FRAMES)
        features, shared = features[seen], shared[seen]
        real = slice(_PADDING_FRAMES, _PADDING_FRAMES + len(shared))
        length = -(-(real.stop + _PADDING_FRAMES) // self._frame_multiple) * self._frame_multiple
        padded = np.zeros((length, 1, *features.shape[1:]), np.float32)
        padded_shared = np.zeros((length, 1, shared.shape[1] + 1), np.float32)
        padded[real, 0] = features
        padded_shared[real, 0] = np.column_stack([shared, np.ones(len(shared))])
        wanted = slice(chunk.start - seen.start, chunk.stop - seen.start)

        def run(weights: network.Weights) -> tuple[network.Weights, Floats]:
            return weights, network.hidden(weights, padded, padded_shared)[real, 0][wanted]

        if len(self.members) == 1 or length < _FRAMES_WORTH_THREADS:
            return list(map(run, self._expanded))
        from concurrent.futures import ThreadPoolExecutor

        with ThreadPoolExecutor(2) as threads:
            return list(threads.map(run, self._expanded))


Emissions = Templates | Gaussians | Network


def _by_frame(chroma: Floats, probabilities: Floats) -> Evidence:
    return Evidence(np.arange(len(chroma)), probabilities, chroma @ _KEY_TEMPLATES.T)


def _mean(arrays: Iterable[Floats]) -> Floats:
    first, *others = arrays
    return sum(others, first) / (1 + len(others))
