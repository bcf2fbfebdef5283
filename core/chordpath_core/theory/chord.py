"""Chords as values, read from and written as Harte labels and lead-sheet names."""

import re
from dataclasses import dataclass, replace

from chordpath_core.errors import ChordpathError
from chordpath_core.theory import quality as qualities
from chordpath_core.theory.pitch import PitchName, ascii_accidentals, degree_fifths

_NO_CHORD_LABELS = {"N", "NC", "N.C.", "N.C", "N/C"}
_ROOT = re.compile(r"(?P<root>[A-G](?:b{1,3}|#{1,3})?)(?P<rest>.*)")
_PLAIN_SPELLING_CENTRE = 0.5  # Db, Ab, Eb, Bb and F#


@dataclass(frozen=True, slots=True)
class Chord:
    """A root, a Harte quality and the degree in the bass. With no root it is "no chord".

    `str(chord)` is the Harte label, and "no chord" is false.

    >>> chord = Chord.parse("Bbm7/Db")
    >>> str(chord), chord.name
    ('Bb:min7/b3', 'Bbm7/Db')
    """

    root: PitchName | None
    quality: str = "maj"
    bass_degree: str = "1"

    @classmethod
    def parse(cls, label: str) -> "Chord":
        """Read a Harte label (`A:min7/b3`) or a lead-sheet name (`Am7/C`, `B♭`, `N.C.`)."""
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
    def notes(self) -> tuple[PitchName, ...]:
        """The chord's own notes from the root up. A foreign bass note is not among them."""
        if self.root is None:
            return ()
        return tuple(self.root.above(degree) for degree in qualities.degrees(self.quality))

    @property
    def pitch_classes(self) -> frozenset[int]:
        """Everything that sounds, the bass included, in semitones above C."""
        return frozenset(note.pitch_class for note in (*self.notes, self.bass) if note)

    @property
    def name(self) -> str:
        """The lead-sheet name, in ASCII."""
        if self.root is None:
            return "N.C."
        slash = "" if self.bass_degree == "1" else f"/{self.bass}"
        return f"{self.root}{qualities.suffix(self.quality)}{slash}"

    def voiced(self, lowest_bass: int, lowest_upper: int) -> list[int]:
        """MIDI pitches: the bass and then the notes, each in the octave from its lowest pitch."""
        if self.bass is None:
            return []
        upper = (lowest_upper + (note.pitch_class - lowest_upper) % 12 for note in self.notes)
        return [lowest_bass + (self.bass.pitch_class - lowest_bass) % 12, *sorted(upper)]

    def transposed(self, semitones: int) -> "Chord":
        """The chord moved up, with the plainest spelling. `Key.spell` fits it to a key."""
        if self.root is None:
            return self
        pitch_class = self.root.pitch_class + semitones
        return replace(self, root=PitchName.nearest(pitch_class, _PLAIN_SPELLING_CENTRE))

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


def _parse(text: str) -> Chord:
    match = _ROOT.fullmatch(text)
    if not match:
        raise ChordpathError("it does not start with a capital note name")
    root = PitchName.parse(match["root"])
    body, slash, bass = match["rest"].replace("6/9", "69").partition("/")
    quality = body.removeprefix(":")
    try:
        qualities.degrees(quality if body.startswith(":") else "")
    except ChordpathError:
        quality = qualities.from_suffix(quality)
        qualities.degrees(quality)
    if not slash:
        return Chord(root, quality)
    if bass[:1].isupper():
        bass = _bass_degree(Chord(root, quality), PitchName.parse(bass))
    degree_fifths(bass)  # refuses what is not an interval
    return Chord(root, quality, bass)


def _bass_degree(chord: Chord, bass: PitchName) -> str:
    """The bass as a degree; `D/Gb` still means the chord's own third."""
    assert chord.root
    own = [note for note in chord.notes if note.pitch_class == bass.pitch_class]
    return (own[0] if own else bass).degree_over(chord.root)
