"""What a front end hands to the decoder."""

from dataclasses import dataclass, replace

import numpy as np

from chordpath_core.arrays import Bools, Floats
from chordpath_core.theory.timeline import Timeline


@dataclass(frozen=True, eq=False)
class NetworkInput:
    """Named channels. A saved network asks for them by name, so names keep their meaning."""

    by_pitch: Floats  # (frames, 12, channels)
    shared: Floats  # (frames, shared channels): the same for every pitch class
    channels: tuple[str, ...]
    shared_channels: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Frames:
    """At least one frame, gap-free from time 0. Pitch classes run from C."""

    edges: Floats  # (frames + 1,) seconds, rising strictly
    chroma: Floats  # (frames, 12), not negative
    silent: Bools  # (frames,) where the answer is "no chord" whatever the model says
    network_input: NetworkInput | None = None
    spelling: Floats | None = None  # (frames, 12) places on the line of fifths; NaN if unwritten
    weights: Floats | None = None  # (frames,) how much evidence each frame is; None for equal
    timeline: Timeline | None = None

    @property
    def amounts(self) -> Floats:
        """`weights`, or 1 for each frame."""
        return np.ones(len(self.silent), np.float32) if self.weights is None else self.weights

    def since(self, first: int) -> Frames:
        """Without the frames before `first`."""
        given = self.network_input
        return Frames(
            self.edges[first:],
            self.chroma[first:],
            self.silent[first:],
            given and replace(given, by_pitch=given.by_pitch[first:], shared=given.shared[first:]),
            None if self.spelling is None else self.spelling[first:],
            self.amounts[first:],
            self.timeline,
        )
