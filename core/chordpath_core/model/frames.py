"""What a front end hands to the decoder."""

from dataclasses import dataclass

from chordpath_core.arrays import Bools, Floats


@dataclass(frozen=True, eq=False)
class Frames:
    """At least one frame, gap-free from time 0. Pitch classes run from C."""

    edges: Floats  # (frames + 1,) seconds, rising strictly
    chroma: Floats  # (frames, 12), not negative
    silent: Bools  # (frames,) where the answer is "no chord" whatever the model says
    features: Floats | None = None  # (frames, 12, channels), for a network
    shared_features: Floats | None = None  # (frames, channels): the same for every pitch class
    spelling: Floats | None = None  # (frames, 12) places on the line of fifths; NaN if unwritten
    weights: Floats | None = None  # (frames,) how much evidence each frame is; None for equal
