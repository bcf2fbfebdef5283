"""The one result that every input yields."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np

from chordpath_core.arrays import Floats, Ints
from chordpath_core.decoding.form import Section, find_sections
from chordpath_core.theory.chord import Chord
from chordpath_core.theory.key import Key
from chordpath_core.theory.printed_numerals import printed_numeral
from chordpath_core.theory.spans import Spans
from chordpath_core.theory.timeline import Timeline


@dataclass(frozen=True, slots=True)
class Segment:
    """One chord in one key. What is not known is None.

    Attributes
    ----------
    start, end : float
        Seconds.
    chord : Chord
    key : Key or None
        The local key.
    roman : str or None
        The numeral in that key, as `music21.roman.RomanNumeral` reads it.
    numeral : str or None
        The numeral as people write it.
    confidence : float
        An estimate of the chance that the chord is right; 1 for one that the user changed.
    bar, beat : int, float or None
        Where it starts. The downbeat is beat 1.
    start_quarters, end_quarters : float or None
        music21's offsets.
    runners_up : tuple of (Chord, float)
        Up to three other readings, with their probabilities.
    given : bool
        Whether the chord is the user's own, from a label file or a pin.

    Examples
    --------
    >>> import chordpath
    >>> segment = chordpath.analyze("song.mid").segments[0]
    >>> segment.start, segment.chord.name, segment.key.name, segment.roman, segment.bar
    (0.0, 'Eb', 'Eb major', 'I', 1)
    """

    start: float
    end: float
    chord: Chord
    key: Key | None = None
    roman: str | None = None
    confidence: float = 1.0
    bar: int | None = None
    beat: float | None = None
    start_quarters: float | None = None
    end_quarters: float | None = None
    runners_up: tuple[tuple[Chord, float], ...] = ()
    given: bool = field(default=False, compare=False)

    @property
    def numeral(self) -> str | None:
        """The Roman numeral as people read it, such as `V7b9`. `roman` words it for music21."""
        return printed_numeral(self.chord, self.key, self.roman) if self.roman else None


@dataclass(frozen=True, eq=False)
class Trace:
    """What the decoder saw and weighed, for pictures and plugin outputs.

    A step is a frame, or a run of frames inside which the chord will not change.
    """

    frame_edges: Floats  # (frames + 1,) seconds
    chroma: Floats  # (frames, 12) from C
    chords: tuple[Chord, ...]  # the HMM's states
    step_edges: Floats  # (steps + 1,) seconds
    compute_posteriors: Callable[[], Floats]
    path: Ints  # (steps,) the decoded states
    change: Floats  # (frames,) the probability that a new chord starts with the frame
    path_log_scores: Floats  # (steps,) each step's log score for its decoded state

    @cached_property
    def posteriors(self) -> Floats:
        """(steps, chords): each chord's probability given the whole piece."""
        return self.compute_posteriors().astype(np.float32)


@dataclass(frozen=True, eq=False)
class Transcription:
    """Gap-free segments from time 0, and what else is known of the piece.

    This is plain data. The public `chordpath.Analysis` adds the ways to write and show it.
    """

    segments: tuple[Segment, ...]
    timeline: Timeline | None = field(default=None, repr=False)
    tuning_hz: float | None = None
    title: str = ""
    source: Path | None = None  # the file analysed, which no output may replace
    trace: Trace | None = field(default=None, repr=False)
    source_name: str = ""  # of the file that it came from, where there is no path to open
    has_symbols: bool = False  # the source is a score with chord symbols of its own
    key_is_given: bool = False  # by the user, so that no label file replaces it unasked
    known_sections: tuple[Section, ...] | None = field(default=None, repr=False)

    @property
    def file_name(self) -> str:
        return self.source.name if self.source else self.source_name

    @cached_property
    def sections(self) -> tuple[Section, ...]:
        """The form, which is searched for only when it is first asked for."""
        if self.known_sections is not None:
            return self.known_sections
        chords = [segment.chord for segment in self.segments]
        frames = (self.trace.frame_edges, self.trace.chroma) if self.trace else ()
        return find_sections(self._edges(), chords, self.timeline, *frames)

    @property
    def duration(self) -> float:
        """Seconds."""
        return self.segments[-1].end if self.segments else 0.0

    @property
    def chords(self) -> Spans[Chord]:
        """In seconds, one span for each segment."""
        return Spans(self._edges(), [segment.chord for segment in self.segments])

    @property
    def keys(self) -> Spans[Key]:
        """In seconds, one span for each stretch in one key."""
        return Spans(self._edges(), [segment.key for segment in self.segments]).merged()

    @property
    def key(self) -> Key | None:
        """The key that lasts longest."""
        milliseconds: Counter[Key] = Counter()
        for segment in self.segments:
            if segment.key:
                milliseconds[segment.key] += round(1000 * (segment.end - segment.start))
        return milliseconds.most_common(1)[0][0] if milliseconds else None

    @property
    def tempo_bpm(self) -> float | None:
        """Beats a minute, or None where there is no steady beat."""
        return self.timeline.tempo_bpm if self.timeline else None

    @property
    def metre(self) -> tuple[int, int] | None:
        """The commonest time signature, or None where there are no bars."""
        return self.timeline.metre if self.timeline else None

    def _edges(self) -> Floats:
        return np.array([*(segment.start for segment in self.segments), self.duration], dtype=float)
