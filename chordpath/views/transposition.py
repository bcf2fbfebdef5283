"""The chords as a player reads them: moved to another key, and fingered above a capo."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import lru_cache
from numbers import Integral
from typing import Literal

from chordpath.views import HIGHEST_CAPO
from chordpath_core.decoding.analysis import Transcription
from chordpath_core.errors import ChordpathError
from chordpath_core.theory.chord import Chord
from chordpath_core.theory.key import Key, with_spelled_bass
from chordpath_core.theory.quality import degrees, semitones

Capo = int | Literal["auto"]

# The roots on which a guitar in standard tuning needs no barre, by the chord's third in semitones.
_OPEN_ROOTS = {4: {0, 2, 4, 7, 9}, 3: {2, 4, 9}}  # C, D, E, G and A; Dm, Em and Am
_OTHER_OPEN_CHORDS = {(11, "7"), (5, "maj7")}  # B7 and Fmaj7
_WHITE_KEYS = {0, 2, 4, 5, 7, 9, 11}
_LEADING_NOTES = range(5, 9)  # fifths above the tonic: those of I, V, ii and vi
_HIGHEST_CHOSEN_CAPO = 7  # above this the frets are cramped
_FRET_COST = 0.02  # the share of the piece that must become open to be worth one more fret


@dataclass(frozen=True)
class Transposition:
    """`semitones` changes the sound. `capo` does not: it lowers the shapes that make it."""

    semitones: int = 0
    capo: int = 0

    def key(self, key: Key | None) -> Key | None:
        """The key of the written chords."""
        return _moved(key, self.semitones - self.capo)

    def sounding_key(self, key: Key | None) -> Key | None:
        return _moved(key, self.semitones)

    def chord(self, chord: Chord, key: Key | None) -> Chord:
        """The chord to write for one that was found in `key`."""
        return _written(chord, self.semitones - self.capo, self.key(key))


def transposition(analysis: Transcription, semitones: int = 0, capo: Capo = 0) -> Transposition:
    """Checks the user's choices, and finds the fret for "auto"."""
    if not isinstance(semitones, Integral):
        raise ChordpathError(f"transpose is {semitones!r}; it must be a whole number of semitones")
    if capo == "auto":
        return Transposition(semitones, _easiest_capo(analysis, semitones))
    if not isinstance(capo, Integral) or not 0 <= capo <= HIGHEST_CAPO:
        raise ChordpathError(f"capo is {capo!r}; it must be 0 to {HIGHEST_CAPO}, or 'auto'")
    return Transposition(semitones, capo)


def _easiest_capo(analysis: Transcription, shift: int) -> int:
    """The fret that leaves the most time on open chords."""
    milliseconds: Counter[tuple[int, str]] = Counter()
    for segment in analysis.segments:
        if root := segment.chord.root:
            milliseconds[root.pitch_class + shift, segment.chord.quality] += round(
                1000 * (segment.end - segment.start)
            )

    def ease(fret: int) -> float:
        is_open = (
            time * _is_open((root - fret) % 12, quality)
            for (root, quality), time in milliseconds.items()
        )
        return sum(is_open) - _FRET_COST * fret * milliseconds.total()

    return max(range(_HIGHEST_CHOSEN_CAPO + 1), key=ease)


def _is_open(root: int, quality: str) -> bool:
    third = 3 if semitones(quality) & {3, 4} == {3} else 4
    return root in _OPEN_ROOTS[third] or (root, quality) in _OTHER_OPEN_CHORDS


def _moved(key: Key | None, shift: int) -> Key | None:
    return key.transposed(shift) if key and shift % 12 else key  # a score's C sharp major stays


def _plainly(chord: Chord, key: Key) -> Chord:
    """Fm rather than E#m, unless the key has that note or the chord leads up from it."""
    root = chord.root
    if root and root.alter and root.pitch_class in _WHITE_KEYS:
        in_key = -1 <= root.fifths - key.signature <= 5
        leads = _is_diminished(chord) and root.fifths - key.tonic.fifths in _LEADING_NOTES
        if not (in_key or leads):
            return with_spelled_bass(key, chord.transposed(0))
    return chord


def _with_sharp_bass(chord: Chord, key: Key) -> Chord:
    """Gdim7/C# in G sharp minor: the root stands for F##, but the bass is no Db."""
    if chord.root and chord.bass and _is_diminished(chord) and chord.bass_degree in ("b3", "b5"):
        bass = key.spell_note(chord.bass.pitch_class).plain
        if chord.bass.alter < 0 <= bass.alter:
            return replace(chord, bass_degree=bass.degree_over(chord.root))
    return chord


def _is_diminished(chord: Chord) -> bool:
    return {"b3", "b5"} <= set(degrees(chord.quality))


@lru_cache(maxsize=4096)
def _written(chord: Chord, shift: int, key: Key | None) -> Chord:
    chord = chord.transposed(shift) if shift % 12 else chord
    return _with_sharp_bass(_plainly(key.spell(chord), key), key) if key else chord
