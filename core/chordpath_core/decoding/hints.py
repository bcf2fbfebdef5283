"""What the user knows of a piece, which the decoding must agree with."""

from dataclasses import dataclass
from typing import Literal

from chordpath_core.theory.chord import Chord
from chordpath_core.theory.key import Key
from chordpath_core.theory.spans import Spans

Per = Literal["bar", "half-bar", "beat"]


@dataclass(frozen=True, eq=False)
class Hints:
    """Times are seconds. The front ends settle the bars, and the decoder does the rest."""

    keys: Spans[Key] | None = None  # one key throughout has the edges 0 and infinity
    pins: Spans[Chord] | None = None  # held as given, spelling included; None is left free
    per: Per | None = None  # at most one chord in each
    tempo_bpm: float | None = None  # of the felt beat, roughly: in 6/8, the dotted quarter
    metre: tuple[int, int] | None = None
    downbeat_seconds: float | None = None  # where some bar starts


NO_HINTS = Hints()
