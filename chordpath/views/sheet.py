"""A piece laid out as a player's chart: sections, each of lines of bars.

The text, ChordPro and HTML charts all draw this one layout.
"""

from bisect import bisect
from dataclasses import dataclass
from itertools import chain, groupby

from chordpath.views import BARS_PER_LINE
from chordpath.views.display import title_of
from chordpath.views.notation import Bar, Style, written_bars
from chordpath.views.parts import Line, Part, barred_parts, timed_part
from chordpath.views.repeats import Bars
from chordpath_core.decoding.analysis import Transcription
from chordpath_core.theory.chord import Chord
from chordpath_core.theory.key import Key

_FREE_CHORDS_PER_BAR = 2  # without bars, a line holds this many chords for each bar asked for
_EARLY_SECONDS = 0.1  # a bar that starts this little before a section is still its first
_DOTTED_BEATS = {4: "dotted half", 8: "dotted quarter", 16: "dotted eighth"}


@dataclass(frozen=True)
class Sheet:
    title: str
    key: Key | None  # the main key, as it sounds after transposing
    written_key: Key | None  # the same, as the shapes above a capo
    tempo_bpm: float | None
    time_signature: tuple[int, int] | None
    style: Style
    bars_per_line: int
    parts: tuple[Part, ...]
    order: tuple[str, ...]  # the parts' names as they are played

    @property
    def metre(self) -> str:
        """Empty where there are no bars."""
        return "{}/{}".format(*self.time_signature) if self.time_signature else ""

    @property
    def lines(self) -> list[Line]:
        return [line for part in self.parts for line in part.lines]

    @property
    def chords(self) -> list[Chord]:
        """Each chord once, as they first appear."""
        bars: list[Bar | None] = []
        for line in self.lines:
            bars += chain(line.bars, *(other.bars for other in line.alternatives))
        symbols = (symbol for bar in bars if bar for symbol in bar.symbols)
        return list(dict.fromkeys(symbol.chord for symbol in symbols if symbol.chord))

    @property
    def facts(self) -> list[str]:
        key = [f"Key: {self.key.name}"] if self.key else []
        if self.tempo_bpm is None or self.time_signature is None:
            return [*key, "No steady beat"]
        numerator, denominator = self.time_signature
        dotted = numerator > 3 and numerator % 3 == 0 and _DOTTED_BEATS.get(denominator)
        beat = f" ({dotted})" if dotted else ""
        return [*key, f"Tempo: {self.tempo_bpm:.0f} bpm{beat}", f"Time: {self.metre}"]

    @property
    def notices(self) -> list[str]:
        """What has been done to the chords already, so that nobody does it again."""
        shift, capo, notices = self.style.transposition.semitones, self.style.transposition.capo, []
        if shift:
            way, plural = "up" if shift > 0 else "down", "s" * (abs(shift) > 1)
            notices.append(f"Transposed {way} {abs(shift)} semitone{plural}.")
        if capo:
            shapes = f"{self.written_key.name} shapes" if self.written_key else "shapes"
            sounds = f", which sound in {self.key.name}" if self.key else ""
            notices.append(f"Capo {capo}: play these {shapes} as written{sounds}.")
        return notices if self.parts else [*notices, "No chords found."]

    @property
    def legend(self) -> list[str]:
        """How to read what a chart has no standard sign for."""
        needed = any(line.alternatives for line in self.lines)
        return ["Bars marked 1st, 2nd... replace those above them, that time through."] * needed

    @property
    def order_of_play(self) -> list[tuple[str, int]]:
        """Each name, and how many times running it is played."""
        return [(name, len(list(run))) for name, run in groupby(self.order)]


def lay_out(
    piece: Transcription, style: Style, *, bars_per_line: int = BARS_PER_LINE, full: bool = False
) -> Sheet:
    """With `full`, and where there are no bars to compare, every repeat is written out."""
    sections = _sections(piece, written_bars(piece, style))
    if piece.metre:
        parts, order = barred_parts(sections, bars_per_line, full=full)
    else:
        parts = [timed_part(*section, bars_per_line * _FREE_CHORDS_PER_BAR) for section in sections]
        order = [part.name for part in parts]
    return Sheet(
        title_of(piece),
        style.transposition.sounding_key(piece.key),
        style.transposition.key(piece.key),
        piece.tempo_bpm,
        piece.metre,
        style,
        bars_per_line,
        tuple(parts),
        tuple(filter(None, order)),
    )


def _sections(piece: Transcription, bars: list[Bar]) -> list[tuple[str, Bars]]:
    """Each section's letter and bars in the order of play, after any bars that only lead in."""
    lead_in = next((index for index, bar in enumerate(bars) if not bar.remark), 0)
    starts = [section.start - _EARLY_SECONDS for section in piece.sections[1:]]
    runs = groupby(bars[lead_in:], lambda bar: bisect(starts, bar.seconds))
    found = [(index, tuple(run)) for index, run in runs]
    if len(found) <= 1:
        return [("", tuple(bars))] if bars else []
    sections = [(piece.sections[index].label, own) for index, own in found]
    return [("", tuple(bars[:lead_in])), *sections] if lead_in else sections
