"""The sets of chords that a decoder may name, and how one set maps onto another."""

from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from os import PathLike
from pathlib import Path

import numpy as np

from chordpath_core.arrays import Floats, Ints, softmax
from chordpath_core.errors import ChordpathError, errors_for_file
from chordpath_core.io.files import PathName
from chordpath_core.theory.chord import NO_CHORD, Chord
from chordpath_core.theory.pitch import degree_semitones
from chordpath_core.theory.quality import degrees, semitones
from chordpath_core.theory.vocabulary_files import read_entries

Vocabulary = tuple[Chord, ...]
VocabularySource = PathName | Sequence[Chord | str]

NAMES = ("majmin", "sevenths", "full", "extended")
MAX_CHORDS = 5000

# The qualities of `extended`, each of which may stand over any bass note.
EXTENDED_QUALITIES = (
    *("maj", "maj(9)", "maj(11)", "min", "min(9)", "dim", "aug", "sus2", "sus4", "5"),
    *("maj6", "maj6(9)", "min6", "min6(9)"),
    *("maj7", "maj9", "maj13", "maj7(#11)", "maj9(#11)", "aug(7)"),
    *("min7", "min9", "min11", "min13", "minmaj7", "minmaj7(9)", "dim7", "hdim7", "hdim7(9)"),
    *("7", "9", "11", "13", "7(b9)", "7(#9)", "7(#11)", "7(b13)", "9(#11)", "13(#11)"),
    *("7(b9,13)", "7(b9,#11)", "7(b9,b13)", "7(#9,b13)", "7(*5,b5)"),
    *("aug(b7)", "aug(b7,9)", "aug(b7,b9)", "aug(b7,#9)"),
    *("sus4(b7)", "sus4(b7,9)", "sus4(b7,b9)", "sus4(b7,9,13)"),
)

_TRIADS = ("maj", "min")
_SEVENTHS = ("7", "maj7", "min7")
_INVERTIBLE = (*_TRIADS, *_SEVENTHS, "dim", "aug", "dim7", "hdim7", "minmaj7")
# Most inversions of these are other chords already: C6 over E is Am7 over E.
_OTHERS = ("sus2", "sus4", "sus4/5", "sus4(b7)", "maj6", "min6", "7(*5,b5)")
_FOREIGN_BASSES = ("maj/2", "maj/4", "min/4")
_ROOTS = [Chord.parse("C").transposed(semitones).root for semitones in range(12)]

# How unlike two chords are: a note in one and not the other counts 1, and a third counts double.
_OTHER_ROOT, _OTHER_BASS, _NO_CHORD_DISTANCE = 1.5, 0.25, 100.0
_NOTE_WEIGHTS = np.array([1, 0.75, 0.75, 2, 2, 0.75, 1, 1, 1, 0.75, 1, 1])


def load_vocabulary(source: VocabularySource) -> Vocabulary:
    """A named vocabulary, or the chords in a file or list. "No chord" is always last.

    An entry is a chord (`A:min7`, `Am7`), or a quality on all twelve roots (`min7`, `maj/3`).
    """
    if isinstance(source, str) and source in NAMES:
        return _named(source)
    if not isinstance(source, str | PathLike):
        return _collected(chord for entry in source for chord in _entry(entry))
    with errors_for_file(source):
        if not Path(source).exists():
            raise ChordpathError(f"is neither a file nor a vocabulary ({', '.join(NAMES)})")
        return _collected(read_entries(source, _entry))


@lru_cache(maxsize=8192)
def identity(chord: Chord) -> tuple[int, frozenset[int], int]:
    """What a chord is regardless of spelling: its root, and its notes and bass above that."""
    if chord.root is None:
        return -1, frozenset(), -1
    return chord.root.pitch_class, semitones(chord.quality), degree_semitones(chord.bass_degree)


@lru_cache(maxsize=16)
def templates(chords: Vocabulary) -> Floats:
    """1 where a chord holds a pitch class, shape (chords, 12)."""
    rows = np.zeros((len(chords), 12), dtype=np.float32)
    for row, chord in zip(rows, chords, strict=True):
        row[list(chord.pitch_classes)] = 1
    return rows


def distances(chords: Sequence[Chord], others: Sequence[Chord]) -> Floats:
    """How unlike each pair is, shape (chords, others); 0 for the same chord in any spelling."""
    (roots, notes, basses), (other_roots, other_notes, other_basses) = map(_parts, (chords, others))
    weights = _NOTE_WEIGHTS[(np.arange(12) - roots[:, None]) % 12]
    unlike = (weights * notes) @ (1 - other_notes.T) + (weights * (1 - notes)) @ other_notes.T
    unlike += _OTHER_ROOT * (roots[:, None] != other_roots)
    unlike += _OTHER_BASS * (basses[:, None] != other_basses)
    unlike += _OTHER_BASS / 2 * ((basses[:, None] != other_basses) & (other_basses != other_roots))
    return np.where((roots[:, None] < 0) == (other_roots < 0), unlike, _NO_CHORD_DISTANCE)


def nearest(chords: Sequence[Chord], others: Sequence[Chord]) -> Ints:
    """For each chord, the index of the most similar of the others."""
    closest: Ints = distances(chords, others).argmin(axis=1)
    return closest


@lru_cache(maxsize=16)
def projection(source: Vocabulary, target: Vocabulary) -> Floats:
    """How far each source chord speaks for each target chord, shape (source, target).

    A chord speaks fully for a simpler form of itself, as C7 over E does for C. If the target has
    no such form, it speaks for the most similar chords, and more weakly, so that confidence falls.
    """
    unlike = distances(source, target)
    (roots, notes, _), (target_roots, target_notes, _) = _parts(source), _parts(target)
    simpler = (roots[:, None] == target_roots) & ((1 - notes) @ target_notes.T == 0)
    best = np.where(simpler, unlike, np.inf).argmin(axis=1)
    shares = 0.2 * softmax(-2 * unlike)
    covered = np.flatnonzero(simpler.any(axis=1))
    shares[covered] *= 1e-4
    shares[covered, best[covered]] = 1
    return shares.astype(np.float32)


def _parts(chords: Sequence[Chord]) -> tuple[Ints, Floats, Ints]:
    """Roots, notes without a foreign bass, and basses; -1 for no chord."""
    roots, notes, basses = np.full(len(chords), -1), np.zeros((len(chords), 12)), []
    for index, (root, intervals, bass) in enumerate(map(identity, chords)):
        roots[index] = root
        notes[index, [(root + interval) % 12 for interval in intervals]] = 1
        basses.append((root + bass) % 12 if intervals else -1)
    return roots, notes, np.array(basses)


@cache
def _named(name: str) -> Vocabulary:
    inversions = [f"{quality}/{bass}" for quality in _INVERTIBLE for bass in degrees(quality)]
    shapes = {
        "majmin": _TRIADS,
        "sevenths": (*_TRIADS, *_SEVENTHS),
        "full": (*inversions, *_OTHERS, *_FOREIGN_BASSES),
        # A network puts these over any bass. Chroma alone has no bass to tell them apart by.
        "extended": EXTENDED_QUALITIES,
    }[name]
    return (*(chord for shape in shapes for chord in on_every_root(shape)), NO_CHORD)


def is_extended(chords: Vocabulary) -> bool:
    return len(chords) == 12 * len(EXTENDED_QUALITIES) + 1 and chords == _named("extended")


def on_every_root(shape: str) -> list[Chord]:
    """A quality with its bass, such as `maj/3`, on C, Db, D and so on."""
    chord = Chord.parse(f"C:{shape}")
    return [Chord(root, chord.quality, chord.bass_degree) for root in _ROOTS]


def _entry(entry: Chord | str) -> list[Chord]:
    if isinstance(entry, Chord):
        return [entry]
    try:
        return [Chord.parse(entry)]
    except ChordpathError as error:
        try:
            return on_every_root(entry.lstrip("*:"))
        except ChordpathError:
            raise error from None


def _collected(chords: Iterable[Chord]) -> Vocabulary:
    distinct: dict[object, Chord] = {}
    for chord in filter(None, chords):
        distinct.setdefault(identity(chord), chord)
        if len(distinct) > MAX_CHORDS:
            raise ChordpathError(f"the vocabulary holds more than {MAX_CHORDS:,} chords")
    if not distinct:
        raise ChordpathError("the vocabulary names no chords")
    return (*distinct.values(), NO_CHORD)
