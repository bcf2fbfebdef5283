"""What an emission model makes of a piece, step by step, before any path is chosen."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from chordpath_core.arrays import Bools, Floats, Ints, distinct, run_means
from chordpath_core.model.frames import Frames
from chordpath_core.theory.key import Key
from chordpath_core.theory.vocabulary import Vocabulary

PLAIN_SCALES = ("major", "minor")


@dataclass(frozen=True, eq=False)
class Evidence:
    """One row for each step: a stretch of time inside which the chord does not change."""

    edges: Floats  # (steps + 1,) seconds
    weights: Floats  # how much evidence each step is
    silent: Bools
    pinned: Bools  # where the user has said which chord it is
    chords: Vocabulary  # the columns, among them "no chord"
    probabilities: Floats  # (steps, chords), judging each step by itself
    scales: tuple[str, ...]
    key_log_scores: Floats  # (steps, keys), in the order of `keys_of(scales)`
    change: Floats | None = None  # (steps,) the probability that a chord starts with the step
    frame_change: Floats | None = None  # (frames,) the same for each frame

    @classmethod
    def of(
        cls,
        frames: Frames,
        starts: Ints,
        chords: Vocabulary,
        probabilities: Floats,
        scales: tuple[str, ...],
        key_log_scores: Floats,
        frame_change: Floats | None = None,
    ) -> Evidence:
        """For steps that start at these frames."""
        return cls(
            np.append(frames.edges[starts], frames.edges[-1]),
            np.add.reduceat(frames.amounts, starts),
            frames.silent[starts],
            np.zeros(len(starts), bool),
            chords,
            probabilities,
            scales,
            key_log_scores,
            None if frame_change is None else frame_change[starts],
            frame_change,
        )

    @property
    def middles(self) -> Floats:
        return (self.edges[:-1] + self.edges[1:]) / 2

    def on_grid(self, edges: Floats) -> Evidence:
        """The same evidence in other steps, each the mean over its time.

        The edges rise strictly, within the old ones. The probability of a change goes to the
        nearest new edge.
        """
        cuts = distinct(edges, self.edges[(self.edges > edges[0]) & (self.edges < edges[-1])])
        rows = np.searchsorted(self.edges, cuts[:-1], "right") - 1
        shares = self.weights[rows] * np.diff(cuts) / np.diff(self.edges)[rows]
        firsts = np.searchsorted(cuts, edges[:-1])
        weights = np.add.reduceat(shares, firsts)
        change = self.change
        if change is not None:
            inside = self.edges[:-1] >= edges[0]
            nearest = np.searchsorted((edges[:-1] + edges[1:]) / 2, self.edges[:-1][inside])
            change = np.bincount(nearest, change[inside], len(edges))[:-1].clip(0, 1)
        return replace(
            self,
            edges=edges,
            weights=weights,
            silent=np.add.reduceat(shares * self.silent[rows], firsts) > weights / 2,
            pinned=np.zeros(len(weights), bool),
            probabilities=run_means(self.probabilities[rows], shares, firsts),
            key_log_scores=run_means(self.key_log_scores[rows], shares, firsts),
            change=change,
        )


@cache
def keys_of(scales: tuple[str, ...]) -> tuple[Key, ...]:
    """The key states: each scale on every tonic from C."""
    return tuple(Key.in_scale(tonic, scale) for scale in scales for tonic in range(12))


def scale_odds(scale: str) -> float:
    """How readily a scale is believed, against plain major or minor."""
    return 1.0 if scale in PLAIN_SCALES else 0.1


def key_state(key: Key, scales: tuple[str, ...]) -> int:
    """A scale that is not among these counts as plain major or minor."""
    scale = key.scale if key.scale in scales else PLAIN_SCALES[key.mode == "min"]
    return 12 * scales.index(scale) + key.tonic.pitch_class
