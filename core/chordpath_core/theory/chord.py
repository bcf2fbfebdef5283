"""Chords as values, read from and written as Harte labels and lead-sheet names."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache

from chordpath_core.errors import ChordpathError
from chordpath_core.theory.pitch import PitchName, ascii_accidentals, degree_fifths
from chordpath_core.theory.quality import degrees
from chordpath_core.theory.suffixes import from_suffix, suffix

_NO_CHORD_LABELS = {"N", "NC", "N.C.", "N.C", "N/C"}
_ROOT = re.compile(r"(?P<root>[A-G](?:b{1,3}|#{1,3})?)(?P<rest>.*)")
_INVERSION = re.compile(r"[b#]*[137]|5")
_MAX_LABEL_LENGTH = 100
_PLAIN_SPELLING_CENTRE = 0.5  # Db, Ab, Eb, Bb and F#


@dataclass(frozen=True, slots=True)
class Chord:
    """A root, a Harte quality and the degree in the bass.

    `str(chord)` is the Harte label. With no root it is "no chord", which is false.

    Parameters
    ----------
    root : PitchName or None
        The spelled root.
    quality : str
        A Harte quality, such as `min7` or `7(b9)`.
    bass_degree : str
        The interval from the root up to the bass, such as `b3`.

    Examples
    --------
    >>> chord = Chord.parse("Bbm7/Db")
    >>> str(chord), chord.name
    ('Bb:min7/b3', 'Bbm7/Db')
    >>> [str(note) for note in chord.notes], sorted(chord.pitch_classes)
    (['Bb', 'Db', 'F', 'Ab'], [1, 5, 8, 10])
    """

    root: PitchName | None
    quality: str = "maj"
    bass_degree: str = "1"

    @classmethod
    def parse(cls, label: str) -> Chord:
        """Read a Harte label or a lead-sheet name.

        Parameters
        ----------
        label : str
            Such as `A:min7/b3`, `Am7/C`, `B♭13#11`, `C7alt` or `N.C.`.

        Returns
        -------
        Chord

        Raises
        ------
        ChordpathError
            If the text names no chord.

        Examples
        --------
        >>> [str(Chord.parse(name)) for name in ("Cm6/9", "B7-5", "C7/9", "C7/E")]
        ['C:min6(9)', 'B:7(*5,b5)', 'C:9', 'C:7/3']
        """
        if len(label) > _MAX_LABEL_LENGTH:
            raise ChordpathError(f"{label[:20]!r}... is not a chord: it is too long")
        text = ascii_accidentals("".join(label.split()))
        if text.upper() in _NO_CHORD_LABELS:
            return NO_CHORD
        try:
            return _parse(text)
        except ChordpathError as error:
            raise ChordpathError(f"{label!r} is not a chord: {error}") from error

    @property
    def bass(self) -> PitchName | None:
        return self.root.above(self.bass_degree) if self.root else None

    @property
    def printed_bass(self) -> PitchName | None:
        """The bass as it stands after a slash: Cdim7/A and Eaug/C, but C#/E#."""
        bass = self.bass
        if bass is None or (
            abs(bass.alter) < 2 and self.bass_degree in ("b3", "3", "5", "b7", "7")
        ):
            return bass
        own = any(note.pitch_class == bass.pitch_class for note in self.notes)
        return bass.plain if bass != self.root and (own or abs(bass.alter) > 1) else bass

    @property
    def notes(self) -> tuple[PitchName, ...]:
        """The chord's own notes from the root up. A foreign bass note is not among them."""
        return () if self.root is None else _notes(self.root.fifths, self.quality)

    @property
    def pitch_classes(self) -> frozenset[int]:
        """Everything that sounds, the bass included, in semitones above C."""
        return frozenset(note.pitch_class for note in (*self.notes, self.bass) if note)

    @property
    def name(self) -> str:
        """The lead-sheet name, in ASCII."""
        if self.root is None:
            return "N.C."
        slash = "" if self.bass_degree == "1" else f"/{self.printed_bass}"
        return f"{self.root}{suffix(self.quality)}{slash}"

    def voiced(self, lowest_bass: int, lowest_upper: int) -> list[int]:
        """MIDI pitches: the bass and then the notes, each in the octave from its lowest pitch."""
        if self.bass is None:
            return []
        upper = (lowest_upper + (note.pitch_class - lowest_upper) % 12 for note in self.notes)
        return [lowest_bass + (self.bass.pitch_class - lowest_bass) % 12, *sorted(upper)]

    def transposed(self, semitones: int) -> Chord:
        """The chord moved up, with the plainest spelling. `Key.spell` fits it to a key.

        Parameters
        ----------
        semitones : int
            Negative to move down.

        Returns
        -------
        Chord

        Examples
        --------
        >>> Chord.parse("Am7/G").transposed(1).name
        'Bbm7/Ab'
        """
        if self.root is None:
            return self
        pitch_class = self.root.pitch_class + semitones
        return replace(self, root=PitchName.nearest(pitch_class, _PLAIN_SPELLING_CENTRE))

    def over(self, bass: PitchName) -> Chord:
        """The chord with another bass. D over G flat still has its own third there."""
        if self.root is None:
            return self
        own = (note for note in self.notes if note.pitch_class == bass.pitch_class)
        degree = next(own, bass).degree_over(self.root)
        degree_fifths(degree)  # refuses a note too remote to be an interval
        return replace(self, bass_degree=degree)

    def __bool__(self) -> bool:
        return self.root is not None

    def __str__(self) -> str:
        if self.root is None:
            return "N"
        slash = "" if self.bass_degree == "1" else f"/{self.bass_degree}"
        return f"{self.root}:{self.quality}{slash}"

    def __repr__(self) -> str:
        return f"Chord.parse({str(self)!r})"


NO_CHORD = Chord(None, "")


@lru_cache(maxsize=4096)
def _notes(root: int, quality: str) -> tuple[PitchName, ...]:
    return tuple(PitchName(root).above(degree) for degree in degrees(quality))


@lru_cache(maxsize=4096)
def _parse(text: str) -> Chord:
    match = _ROOT.fullmatch(text)
    if not match:
        raise ChordpathError("it does not start with a capital note name")
    root, rest = PitchName.parse(match["root"]), match["rest"]
    body, slash, bass = rest.rpartition("/")
    if not slash or not _is_bass(body, bass):
        return Chord(root, _quality(rest))
    if bass[:1].isupper():
        return Chord(root, _quality(body)).over(PitchName.parse(bass))
    degree_fifths(bass)  # refuses what is not an interval
    return Chord(root, _quality(body), bass)


def _is_bass(before: str, after: str) -> bool:
    """Whether a slash leads to the bass. In `C6/9`, `C7/b9` and `Cm/maj7` it does not."""
    if not before or _is_harte(before):
        return True
    return "A" <= after[:1] <= "G" or bool(_INVERSION.fullmatch(after))


def _quality(text: str) -> str:
    return text[1:] if _is_harte(text) else from_suffix(text.removeprefix(":"))


def _is_harte(text: str) -> bool:
    try:
        return text.startswith(":") and bool(degrees(text[1:]))
    except ChordpathError:
        return False
