"""Keys as values, and the spelling that follows from a key."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal, get_args

from chordpath_core.errors import ChordpathError
from chordpath_core.theory.chord import Chord
from chordpath_core.theory.pitch import PitchName, ascii_accidentals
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

# How many more sharps a scale's signature has than the major key on its tonic.
_SIGNATURE_SHIFTS = {
    **{"lydian": 1, "major": 0, "blues": 0, "mixolydian": -1},
    **{"dorian": -2, "minor": -3, "phrygian": -4},
}
_SCALE_WORDS = {
    **{word: scale for scale in SCALES for word in (scale, scale[:3])},
    **{"": "major", "ionian": "major", "m": "minor", "aeolian": "minor", "mixo": "mixolydian"},
}
_LABEL = re.compile(r"([A-Ga-g])(?:[ -]?((?i:flat|sharp))|(b{1,2}|#{1,2}))?[ :_-]*([A-Za-z]*)\.?")
# The middle of the notes in common use, in fifths above the tonic: from the flat sixth to the
# sharp fifth in major, and from the flat second to the leading note and sharp fourth in minor.
_NOTE_CENTRES = {"maj": 1.4, "min": 0.4}
# The same for the roots of chromatic chords. In C major, major chords run from Gb to B and minor
# ones from Ab to C#; a diminished chord stands on a leading note, so on F# and never on Gb.
_MAJOR_ROOT_CENTRE = -0.5
_MINOR_ROOT_CENTRES = {"maj": 1.5, "min": 0.5}
_DIMINISHED_ROOT_CENTRES = {"maj": 4.4, "min": 1.4}
_BASS_CENTRE = 0.5  # above the root: from the flat second to the sharp fourth


@dataclass(frozen=True, slots=True)
class Key:
    """A tonic, a mode and a scale.

    `str(key)` is a label such as `Eb:maj`, which knows only major and minor. `key.name` also has
    the scale, and `Key.parse` reads both.

    Parameters
    ----------
    tonic : PitchName
        The spelled tonic.
    mode : {"maj", "min"}
        Whether the tonic's third is major or minor.
    scale : str, optional
        `major`, `minor`, `dorian`, `mixolydian`, `lydian`, `phrygian` or `blues`. By default it is
        the mode's plain major or minor.

    Examples
    --------
    >>> key = Key.parse("D dorian")
    >>> str(key), key.name, key.scale, key.signature
    ('D:min', 'D dorian', 'dorian', 0)
    """

    tonic: PitchName
    mode: Mode
    scale: str = ""

    def __post_init__(self) -> None:
        if not self.scale:
            object.__setattr__(self, "scale", "major" if self.mode == "maj" else "minor")

    @classmethod
    def parse(cls, label: str) -> Key:
        """Read a key's label or name.

        Parameters
        ----------
        label : str
            Such as `A:min`, `A minor`, `Am`, `B flat major` or `D dorian`.

        Returns
        -------
        Key

        Raises
        ------
        ChordpathError
            If the text names no key.

        Examples
        --------
        >>> Key.parse("f sharp minor").name
        'F# minor'
        """
        match = _LABEL.fullmatch(ascii_accidentals(" ".join(label.split())))
        # A lone `a` is A major to some and A minor to others.
        word = "major" if match and match[4] == "M" else match[4].lower() if match else None
        if not match or word not in _SCALE_WORDS or (not word and match[1].islower()):
            raise ChordpathError(
                f"{label!r} is not a key: give a tonic and one of {', '.join(SCALES)}"
            )
        accidentals = match[3] or {"flat": "b", "sharp": "#", "": ""}[(match[2] or "").lower()]
        scale = _SCALE_WORDS[word]
        return cls(PitchName.parse(match[1].upper() + accidentals), SCALES[scale][0], scale)

    @classmethod
    def of(cls, pitch_class: int, mode: Mode) -> Key:
        """The major or minor key with the fewest accidentals."""
        return cls.in_scale(pitch_class, "major" if mode == "maj" else "minor")

    @classmethod
    def in_scale(cls, pitch_class: int, scale: str) -> Key:
        """The key with the fewest accidentals; of six each, Gb major, Eb minor and B lydian."""
        centre = max(-_SIGNATURE_SHIFTS[scale], 0)
        return cls(PitchName.nearest(pitch_class, centre), SCALES[scale][0], scale)

    def with_scale(self, scale: str) -> Key:
        """The key on the same tonic in another scale."""
        if scale not in SCALES:
            raise ChordpathError(f"{scale!r} is not a scale: give one of {', '.join(SCALES)}")
        return Key(self.tonic, SCALES[scale][0], scale)

    @property
    def is_modal(self) -> bool:
        """Whether the scale is other than plain major or minor."""
        return self.scale not in ("major", "minor")

    @property
    def signature(self) -> int:
        """Sharps in the scale's key signature, or flats if negative. A blues has the major's."""
        return self.tonic.fifths + _SIGNATURE_SHIFTS[self.scale]

    @property
    def notes(self) -> tuple[PitchName, ...]:
        """The scale from the tonic up."""
        return tuple(self.tonic.above(degree) for degree in SCALES[self.scale][1].split())

    @property
    def state(self) -> int:
        """Its place in KEYS, in any spelling."""
        return self.tonic.pitch_class + 12 * (self.mode == "min")

    @property
    def name(self) -> str:
        """Such as `Bb minor` or `G mixolydian`."""
        return f"{self.tonic} {self.scale}"

    @property
    def letter_name(self) -> str:
        """As it stands before a numeral: `Eb` for major and `f#` for minor."""
        return str(self.tonic) if self.mode == "maj" else str(self.tonic).lower()

    def transposed(self, semitones: int) -> Key:
        """The key moved up, with the fewest accidentals."""
        return Key.in_scale(self.tonic.pitch_class + semitones, self.scale)

    def spell_note(self, pitch_class: int) -> PitchName:
        """The scale's own note, or else the spelling that lies closest to the scale."""
        centre = self.tonic.fifths + _NOTE_CENTRES[self.mode]
        return self.scale_note(pitch_class) or PitchName.nearest(pitch_class, centre)

    def scale_note(self, pitch_class: int) -> PitchName | None:
        """The scale's spelling of a pitch class, or None if it is not in the scale."""
        return _scale_notes(self).get(pitch_class % 12)

    def spell(self, chord: Chord) -> Chord:
        """The same chord, with its root and bass spelled as this key has them.

        Parameters
        ----------
        chord : Chord

        Returns
        -------
        Chord

        Examples
        --------
        >>> [Key.parse("F").spell(Chord.parse(name)).name for name in ("A#", "C/Gb")]
        ['Bb', 'C/F#']
        """
        return _spell(self, chord)

    def __str__(self) -> str:
        return f"{self.tonic}:{self.mode}"

    def __repr__(self) -> str:
        return f"Key.parse({self.name if self.is_modal else str(self)!r})"


# The states of the key decoder.
KEYS = [Key.of(tonic, mode) for mode in get_args(Mode) for tonic in range(12)]


@lru_cache(maxsize=256)
def _scale_notes(key: Key) -> dict[int, PitchName]:
    return {note.pitch_class: note for note in key.notes}


@lru_cache(maxsize=1 << 14)
def _spell(key: Key, chord: Chord) -> Chord:
    if chord.root is None:
        return chord
    root = key.scale_note(chord.root.pitch_class) or _chromatic_root(key, chord)
    if abs(root.alter) > 1:  # nobody reads a chord on a double accidental
        root = root.plain
    return with_spelled_bass(key, replace(chord, root=root))


def _chromatic_root(key: Key, chord: Chord) -> PitchName:
    assert chord.root
    notes = set(degrees(chord.quality))
    if {"b3", "b5"} <= notes:
        centre = _DIMINISHED_ROOT_CENTRES[key.mode]
    else:
        centre = _MINOR_ROOT_CENTRES[key.mode] if "b3" in notes else _MAJOR_ROOT_CENTRE
    root = PitchName.nearest(chord.root.pitch_class, key.tonic.fifths + centre)
    return root.plain if {"3", "b7"} <= notes else root  # in E flat, charts have E7 and not Fb7


def with_spelled_bass(key: Key, chord: Chord) -> Chord:
    """The bass as the chord spells it, or else the scale, or else as a common interval."""
    if chord.root is None or chord.bass is None or chord.bass_degree == "1":
        return chord
    bass = key.scale_note(chord.bass.pitch_class)
    if bass is None or abs(bass.fifths - chord.root.fifths) > 12 or abs(bass.alter) > 1:
        bass = PitchName.nearest(chord.bass.pitch_class, chord.root.fifths + _BASS_CENTRE)
        if abs(bass.alter) > 1 or bass != chord.root.above("7"):  # F#m/E# is a line's own step
            bass = bass.plain
    return chord.over(bass)
