"""Spelled pitch classes and intervals, both as places on the line of fifths.

C is 0, G is 1, F is -1, F sharp is 6 and G flat is -6. An interval is a difference of places, so
a major third above any note is 4 places further on, and comes out correctly spelled.
"""

import re
from dataclasses import dataclass
from functools import lru_cache

from chordpath_core.errors import ChordpathError

_LETTERS = "FCGDAEB"
_DEGREE_FIFTHS = (0, 2, 4, -1, 1, 3, 5)  # the major scale
_FLATTEST_PLAIN, _SHARPEST_PLAIN = -6, 10  # G flat and A sharp
_DEGREE = re.compile(r"(b{0,2}|#{0,2})(1[0-3]|[1-9])")
_NAME = re.compile(r"([A-G])(b{0,3}|#{0,3})")
_ASCII_ACCIDENTALS = str.maketrans({"♭": "b", "♯": "#", "♮": "", "𝄫": "bb", "𝄪": "##"})


@dataclass(frozen=True, slots=True)
class PitchName:
    """A pitch class with its spelling.

    >>> str(PitchName.parse("B♭").above("b3"))
    'Db'
    """

    fifths: int

    @classmethod
    def parse(cls, text: str) -> PitchName:
        match = _NAME.fullmatch(ascii_accidentals(text))
        if not match:
            raise ChordpathError(f"{text!r} is not a note name")
        return cls.of(match[1], _alteration(match[2]))

    @classmethod
    def of(cls, letter: str, alter: int = 0) -> PitchName:
        return cls(_LETTERS.index(letter) - 1 + 7 * alter)

    @classmethod
    def nearest(cls, pitch_class: int, centre: float) -> PitchName:
        """The spelling of a pitch class closest to a place on the line; flats win a tie."""
        fifths = 7 * int(pitch_class) % 12
        return cls(fifths - 12 * int((fifths - centre + 6) // 12))

    @property
    def pitch_class(self) -> int:
        """Semitones above C."""
        return 7 * self.fifths % 12

    @property
    def letter(self) -> str:
        return _LETTERS[(self.fifths + 1) % 7]

    @property
    def alter(self) -> int:
        """Sharps, or flats if negative."""
        return (self.fifths + 1) // 7

    @property
    def is_plain(self) -> bool:
        """Whether it is a white key's own letter, or a black key with one accidental."""
        return _FLATTEST_PLAIN <= self.fifths <= _SHARPEST_PLAIN

    @property
    def plain(self) -> PitchName:
        """B for C flat, and G for F double sharp. A plain name stays as it is."""
        towards = min(max(self.fifths, _FLATTEST_PLAIN + 6), _SHARPEST_PLAIN - 5)
        return PitchName.nearest(self.pitch_class, towards)

    def above(self, degree: str) -> PitchName:
        return PitchName(self.fifths + degree_fifths(degree))

    def degree_over(self, root: PitchName) -> str:
        """The interval from `root` up to this note, such as `b3`."""
        interval = self.fifths - root.fifths
        step = 4 * interval % 7
        return f"{_accidentals((interval - _DEGREE_FIFTHS[step]) // 7)}{step + 1}"

    def __str__(self) -> str:
        return self.letter + _accidentals(self.alter)


def ascii_accidentals(text: str) -> str:
    return text.translate(_ASCII_ACCIDENTALS)


@lru_cache(maxsize=128)
def degree_fifths(degree: str) -> int:
    """An interval such as `b7` or `#11`, in places on the line of fifths."""
    match = _DEGREE.fullmatch(degree)
    if not match:
        raise ChordpathError(f"{degree!r} is not an interval")
    return _DEGREE_FIFTHS[(int(match[2]) - 1) % 7] + 7 * _alteration(match[1])


def degree_semitones(degree: str) -> int:
    """An interval such as `b7` or `#11`, in semitones within the octave."""
    return 7 * degree_fifths(degree) % 12


def degree_number(degree: str) -> int:
    """An interval without its accidentals: 11 for `#11`."""
    return int(degree.lstrip("b#"))


def _alteration(accidentals: str) -> int:
    return accidentals.count("#") - accidentals.count("b")


def _accidentals(alter: int) -> str:
    return "#" * alter + "b" * -alter
