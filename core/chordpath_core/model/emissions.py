"""The textbook's emission models, which compare each frame's chroma with each chord."""

from dataclasses import dataclass

import numpy as np

from chordpath_core.arrays import Floats, running_mean, softmax, unit_rows
from chordpath_core.hmm import Gaussian
from chordpath_core.model.evidence import PLAIN_SCALES, Evidence
from chordpath_core.model.frames import Frames
from chordpath_core.theory.vocabulary import Vocabulary, templates

# How much each degree weighs in a major and a minor key: tonic triad, scale, the rest.
_KEY_PROFILES = [[3, 0, 1, 0, 2, 1, 0, 2.5, 0, 1, 0, 1], [3, 0, 1, 2, 0, 1, 0, 2.5, 1, 0, 0.7, 0.7]]
_KEY_TEMPLATES = unit_rows(np.array([np.roll(p, t) for p in _KEY_PROFILES for t in range(12)]))


@dataclass(frozen=True)
class Templates:
    """The cosine between the chroma and each chord's notes, over its sum for all chords."""

    prefilter_reach: int = 0  # frames to each side that the chroma is first averaged over

    def emission_scores(self, frames: Frames, chords: Vocabulary) -> Evidence:
        chroma = unit_rows(running_mean(frames.chroma, self.prefilter_reach).clip(0))
        cosines = chroma @ unit_rows(templates(chords)).T
        totals = cosines.sum(axis=1, keepdims=True)
        return _by_frame(frames, chroma, chords, cosines / np.where(totals > 0, totals, 1))


@dataclass(frozen=True)
class Gaussians:
    """A normal distribution for each chord, over chroma scaled to length 1."""

    distributions: Gaussian

    @classmethod
    def at_templates(cls, chords: Vocabulary) -> Gaussians:
        """The starting point for fitting: "no chord" is flat, and every variance the same."""
        means = unit_rows(np.where([[bool(chord)] for chord in chords], templates(chords), 1))
        covariances = np.tile(0.05 * np.eye(12), (len(chords), 1, 1))
        return cls(Gaussian(means, covariances, ridge=0.005))

    def emission_scores(self, frames: Frames, chords: Vocabulary) -> Evidence:
        chroma = unit_rows(frames.chroma)
        return _by_frame(frames, chroma, chords, softmax(self.distributions.log_scores(chroma)))


def _by_frame(frames: Frames, chroma: Floats, chords: Vocabulary, scores: Floats) -> Evidence:
    starts, keys = np.arange(len(chroma)), chroma @ _KEY_TEMPLATES.T
    return Evidence.of(frames, starts, chords, scores, PLAIN_SCALES, keys)
