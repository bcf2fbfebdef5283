"""Which name a set of notes goes by, and which of a name's notes a player may leave out."""

from functools import cache

from chordpath_core.model.network_emissions import BASS_DEGREES
from chordpath_core.theory.chord import Chord
from chordpath_core.theory.pitch import degree_semitones
from chordpath_core.theory.quality import degrees, semitones
from chordpath_core.theory.vocabulary import EXTENDED_QUALITIES
from training.synthesis.progressions import Change, Progression

_COMMON = ("maj", "min", "7", "min7", "maj7", "hdim7", "dim", "minmaj7")
_NOTE_SETS = frozenset(map(semitones, EXTENDED_QUALITIES))


def with_usual_names(song: Progression) -> Progression:
    return song.with_changes([Change(t, usual_name(chord), key) for t, chord, key in song.changes])


@cache
def usual_name(chord: Chord) -> Chord:
    """The nearest extended chord, named as a musician would: from its bass, if that is a root.

    >>> usual_name(Chord.parse("Am7/C")).name, usual_name(Chord.parse("C6/E")).name
    ('C6', 'Am7/E')
    """
    if chord.bass is None:
        return chord
    notes = semitones(chord.quality)
    quality = min(
        EXTENDED_QUALITIES,
        key=lambda q: 1.5 * len(notes - semitones(q)) + len(semitones(q) - notes),
    )
    bass = degree_semitones(chord.bass_degree)
    quality, bass = _names()[_above_bass(quality, bass)]
    own = [degree for degree in degrees(quality)[:4] if degree_semitones(degree) == bass]
    degree = own[0] if own and int(own[0].lstrip("b#")) < 8 else BASS_DEGREES[bass]
    return Chord(Chord(chord.bass).transposed(-bass).root, quality, degree)


@cache
def tones(quality: str) -> tuple[tuple[int, ...], tuple[int, ...]]:
    """Semitones above the root: those that the name needs, and those that may be left out."""
    names = degrees(quality)
    optional = []
    if "11" in names and "13" in names:  # a thirteenth's eleventh clashes with a major third
        names = tuple(name for name in names if name != "11" or "b3" in names)
        optional += ["9", "11"]
    elif quality == "min11":
        optional.append("9")
    # Without its fifth, 7#11 would be 7b5, and 9sus4 a triad over a foreign bass.
    renamed = semitones(quality) - {7} in _NOTE_SETS or quality.startswith("sus")
    if {"7", "b7"} & set(names) and not renamed:
        optional.append("5")
    return (
        tuple(degree_semitones(name) for name in names if name not in optional),
        tuple(degree_semitones(name) for name in names if name in optional),
    )


def _above_bass(quality: str, bass: int) -> frozenset[int]:
    return frozenset((note - bass) % 12 for note in semitones(quality) | {bass})


@cache
def _names() -> dict[frozenset[int], tuple[str, int]]:
    """Each set of notes over a bass, with the first quality and bass that give it."""
    shapes = [(quality, 0) for quality in EXTENDED_QUALITIES]
    shapes += [(quality, bass) for quality in _COMMON for bass in sorted(semitones(quality))]
    shapes += [(quality, bass) for bass in (2, 5) for quality in ("maj", "min")]
    shapes += [
        (quality, bass)
        for quality in EXTENDED_QUALITIES
        for bass in (4, 3, 7)
        if bass in semitones(quality)
    ]
    shapes += [(quality, bass) for quality in (*_COMMON, *EXTENDED_QUALITIES) for bass in range(12)]
    return {_above_bass(*shape): shape for shape in reversed(shapes)}
