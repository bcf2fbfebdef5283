"""Keys as values, and the spelling that follows from a key."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal, get_args

from chordpath_core.errors import ChordpathError
from chordpath_core.theory.chord import Chord
from chordpath_core.theory.pitch import PitchName, ascii_accidentals, degree_fifths
from chordpath_core.theory.quality import degrees

Mode = Literal["maj", "min"]

# Each scale's mode and degrees. Blues is the major-key kind, with dominant sevenths on I and IV.
SCALES: dict[str, tuple[Mode, str]] = {
    "major": ("maj", "1 2 3 4 5 6 7"),
    "minor": ("min", "1 2 b3 4 5 b6 b7"),
    "dorian": ("min", "1 2 b3 4 5 6 b7"),
    "mixolydian": ("maj", "1 2 3 4 5 6 b7"),
    "lydian": ("maj", "1 2 3 #4 5 6 7"),
    "phrygian": ("min", "1 b2 b3 4 5 b6 b7"),
    "blues": ("maj", "1 2 b3 3 4 5 6 b7"),
}

_LABEL = re.compile(r"([A-G][b#]*)[: ]?(|maj|major|m|min|minor)")
_RELATIVE_MAJOR_FIFTHS = -3
# The middle of the notes in common use, in fifths above the tonic: from the flat sixth to the
# sharp fifth in major, and from the flat second to the leading note and sharp fourth in minor.
_CENTRES = {"maj": 1.4, "min": 0.4}


@dataclass(frozen=True, slots=True)
class Key:
    """A tonic and a mode. `str(key)` is a label such as `Eb:maj`.

    >>> Key.of(10, "min").name
    'Bb minor'
    """

    tonic: PitchName
    mode: Mode
    scale: str = ""  # one of SCALES; left out, it is the mode's plain major or minor

    def __post_init__(self) -> None:
        if not self.scale:
            object.__setattr__(self, "scale", "major" if self.mode == "maj" else "minor")

    @classmethod
    def in_scale(cls, pitch_class: int, scale: str) -> "Key":
        return replace(cls.of(pitch_class, SCALES[scale][0]), scale=scale)

    @classmethod
    def parse(cls, label: str) -> "Key":
        """Read `A:min`, `A minor` or `Am`."""
        match = _LABEL.fullmatch(ascii_accidentals(label.strip()))
        if not match:
            raise ChordpathError(f"{label!r} is not a key")
        minor = match[2] in ("m", "min", "minor")
        return cls(PitchName.parse(match[1]), "min" if minor else "maj")

    @classmethod
    def of(cls, pitch_class: int, mode: Mode) -> "Key":
        """The key with the fewest accidentals; of six each, G flat major and E flat minor."""
        centre = 0 if mode == "maj" else -_RELATIVE_MAJOR_FIFTHS
        return cls(PitchName.nearest(pitch_class, centre), mode)

    @property
    def signature(self) -> int:
        """Sharps in the key signature, or flats if negative."""
        return self.tonic.fifths + (_RELATIVE_MAJOR_FIFTHS if self.mode == "min" else 0)

    @property
    def state(self) -> int:
        """Its place in KEYS, in any spelling."""
        return self.tonic.pitch_class + 12 * (self.mode == "min")

    @property
    def name(self) -> str:
        return f"{self.tonic} {'major' if self.mode == 'maj' else 'minor'}"

    @property
    def letter_name(self) -> str:
        """As it stands before a numeral: `Eb` for major and `f#` for minor."""
        return str(self.tonic) if self.mode == "maj" else str(self.tonic).lower()

    def transposed(self, semitones: int) -> "Key":
        return Key.in_scale(self.tonic.pitch_class + semitones, self.scale)

    def spell_note(self, pitch_class: int) -> PitchName:
        return PitchName.nearest(pitch_class, self.tonic.fifths + _CENTRES[self.mode])

    def spell(self, chord: Chord) -> Chord:
        """The same chord, spelled so that its notes lie closest to this key's.

        >>> str(Key.parse("F:maj").spell(Chord.parse("A#:maj")))
        'Bb:maj'
        """
        return _spell(self, chord)

    def __str__(self) -> str:
        return f"{self.tonic}:{self.mode}"

    def __repr__(self) -> str:
        return f"Key.parse({str(self)!r})"


# The states of the key decoder.
KEYS = [Key.of(tonic, mode) for mode in get_args(Mode) for tonic in range(12)]


@lru_cache(maxsize=4096)
def _spell(key: Key, chord: Chord) -> Chord:
    if chord.root is None:
        return chord
    triad = [degree_fifths(degree) for degree in degrees(chord.quality)[:3]]
    centre = key.tonic.fifths + _CENTRES[key.mode] - sum(triad) / len(triad)
    if "b5" in degrees(chord.quality):
        centre = key.signature + 4.4  # a diminished chord's root is a leading note: sharp
    root = PitchName.nearest(chord.root.pitch_class, centre)
    if abs(root.alter) > 1:  # nobody reads a chord on a double accidental
        root = PitchName.nearest(root.pitch_class, key.signature / 2)
    return replace(chord, root=root)
