"""All the music theory that the page needs, as tables. `static/page/chords.js` reads them.

The page can name any chord over any bass in twelve keys, which is too many to list. So each table
holds one factor of the answer, and is filled by asking the code that spells every other output.
A note is a place on the line of fifths, and an interval is a difference of places.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import product

from chordpath.views.comparison import triad_of
from chordpath.views.display import colour, engraved
from chordpath.views.transposition import Transposition
from chordpath_core.theory.chord import NO_CHORD, Chord
from chordpath_core.theory.key import Key, with_spelled_bass
from chordpath_core.theory.pitch import PitchName, degree_fifths, degree_semitones
from chordpath_core.theory.printed_numerals import nashville, printed_numeral
from chordpath_core.theory.quality import degrees, semitones
from chordpath_core.theory.suffixes import suffix
from chordpath_core.theory.vocabulary import EXTENDED_QUALITIES

Table = dict[str, object]

# Every quality has numerals and diagrams in root position, and these have them for each inversion.
_INVERTED = ("maj", "min", "dim", "7", "maj7", "min7", "hdim7", "dim7")
# MIDI note numbers: a bass that small speakers still sound, and the octave around middle C.
_LOWEST_BASS, _LOWEST_UPPER = 40, 55
_ROOT_PLACES = range(-22, 27)  # up to three flats or sharps, as a label may have
_INTERVALS = range(-15, 20)  # up to two
_C = PitchName(0)
_C_MAJOR = Key(_C, "maj")  # spells where there is no key
_PLAIN_NOTES = [PitchName.nearest(semitone, 0) for semitone in range(12)]
_SEMITONES = [note.degree_over(_C) for note in _PLAIN_NOTES]


def encoded(chord: Chord) -> tuple[int, str, int] | None:
    """A chord as the page holds it: its root, its quality, and the interval to its bass."""
    if chord.root is None:
        return None
    return chord.root.fifths, chord.quality, degree_fifths(chord.bass_degree)


def key_name(key: Key | None) -> str:
    return engraved(key.name) if key else ""


def common_shapes(chords: Iterable[Chord]) -> list[Chord]:
    """On C: each quality of the page's menu and of `chords`, and the usual inversions."""
    qualities = dict.fromkeys([*EXTENDED_QUALITIES, *(chord.quality for chord in chords if chord)])
    inversions = (Chord(_C, each, bass) for each in _INVERTED for bass in degrees(each)[1:])
    return [*(Chord(_C, quality) for quality in qualities), *inversions]


def on_each_root(shape: Chord) -> list[Chord]:
    return [replace(shape, root=root) for root in _PLAIN_NOTES]


def chord_tables(shapes: Sequence[Chord], keys: Iterable[Key | None]) -> Table:
    """The tables for chords of these qualities, in these keys and all their transpositions."""
    keys = list(dict.fromkeys(keys))
    qualities = list(dict.fromkeys(shape.quality for shape in shapes))
    spellings = _spellings(qualities)
    models = list(dict.fromkeys(spellings.values()))
    moved = (Transposition(shift).key(key) for key in keys for shift in range(12))
    scales = dict.fromkeys(key.scale for key in keys if key)
    single_notes = [Chord(n, "1").voiced(_LOWEST_BASS, _LOWEST_UPPER) for n in _PLAIN_NOTES]
    places = range(_ROOT_PLACES[0] + _INTERVALS[0], _ROOT_PLACES[-1] + _INTERVALS[-1] + 1)
    return {
        "notes": {place: _note(PitchName(place)) for place in places},
        "degrees": {place: PitchName(place).degree_over(_C) for place in _INTERVALS},
        "slashes": _slashes({degree for quality in qualities for degree in degrees(quality)}),
        "menu": qualities,
        "qualities": {each: _quality(each, models.index(spellings[each])) for each in qualities},
        "keys": {key_name(key): _key(key, models) for key in dict.fromkeys(moved)},
        "scales": {scale: _scale(Key.in_scale(0, scale), shapes) for scale in scales},
        "voicing": single_notes,
        "noChordColour": colour(NO_CHORD),
    }


def _note(note: PitchName) -> Table:
    foreign = Chord(note.above("b2"), "1", "7").printed_bass
    return {
        "ascii": str(note),
        "name": engraved(str(note)),
        "pitchClass": note.pitch_class,
        "asForeignBass": engraved(str(foreign)),
    }


def _slashes(own_degrees: set[str]) -> dict[int, dict[int, str]]:
    """By interval and root, a chord's own note after the slash, where that is respelled."""
    table: dict[int, dict[int, str]] = {}
    for degree in sorted(own_degrees):
        chords = {root: Chord(PitchName(root), f"({degree})", degree) for root in _ROOT_PLACES}
        table[degree_fifths(degree)] = {
            root: engraved(str(printed))
            for root, chord in chords.items()
            if (printed := chord.printed_bass) != chord.bass
        }
    return table


def _quality(quality: str, spelling: int) -> Table:
    return {
        "suffix": engraved(f"C{suffix(quality)}")[1:],
        "notes": [degree_fifths(degree) for degree in degrees(quality)],
        "spelling": spelling,
        "sound": str(sorted(semitones(quality))),
        "triad": str(sorted(triad_of(quality))),
        "colours": [colour(Chord(root, quality)) for root in _PLAIN_NOTES],
    }


def _roots(quality: str, key: Key) -> tuple[int, ...]:
    """The written root of a chord on each pitch class."""
    chords = (Transposition().chord(Chord(root, quality), key) for root in _PLAIN_NOTES)
    return tuple(chord.root.fifths for chord in chords if chord.root)


def _spellings(qualities: Iterable[str]) -> dict[str, str]:
    """For each quality, the first whose roots are spelled alike: major, minor or diminished."""
    firsts: dict[tuple[int, ...], str] = {}
    return {each: firsts.setdefault(_roots(each, _C_MAJOR), each) for each in qualities}


def _key(key: Key | None, models: Sequence[str]) -> Table:
    speller = key or _C_MAJOR
    roots = [_roots(quality, speller) for quality in models]
    return {
        "tonic": speller.tonic.pitch_class,
        "scale": key.scale if key else None,
        "moved": [key_name(Transposition(shift).key(key)) for shift in range(12)],
        "roots": roots,
        "ownBasses": [_respelled_basses(quality, speller) for quality in models],
        "foreignBasses": {root: _basses(root, speller) for root in sorted(set().union(*roots))},
    }


def _respelled_basses(quality: str, key: Key) -> dict[int, dict[int, int]]:
    """By root and interval, the interval to write where the chord's own is not used for a bass."""
    table: dict[int, dict[int, int]] = {}
    for root, degree in product(_PLAIN_NOTES, degrees(quality)):
        chord = Transposition().chord(Chord(root, quality, degree), key)
        if chord.root and chord.bass_degree != degree:
            by_interval = table.setdefault(chord.root.fifths, {})
            by_interval[degree_fifths(degree)] = degree_fifths(chord.bass_degree)
    return table


def _basses(root: int, key: Key) -> list[int]:
    """The interval to a bass that is not in the chord, for each semitone above the root."""
    chords = (with_spelled_bass(key, Chord(PitchName(root), "1", bass)) for bass in _SEMITONES)
    return [degree_fifths(chord.bass_degree) for chord in chords]


def _scale(key: Key, shapes: Iterable[Chord]) -> Table:
    """Numerals by quality and bass, for each root from the tonic up, and the scale's degrees."""
    numerals: dict[str, dict[int, str]] = {}
    for shape in shapes:
        chords = map(key.spell, on_each_root(shape))
        row = engraved(" ".join(printed_numeral(chord, key) for chord in chords))
        numerals.setdefault(shape.quality, {})[degree_semitones(shape.bass_degree)] = row
    steps = [engraved(nashville(Chord(key.spell_note(note)), key)) for note in range(12)]
    return {"numerals": numerals, "degrees": steps}
