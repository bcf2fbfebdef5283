import random

import numpy as np
import pytest
from music21 import converter, roman
from music21 import key as music21_key

from chordpath_core.theory.chord import Chord
from chordpath_core.theory.key import SCALES, Key
from chordpath_core.theory.pitch import PitchName
from chordpath_core.theory.quality import SHORTHANDS, degrees
from chordpath_core.theory.roman import numerals
from chordpath_core.theory.vocabulary import EXTENDED_QUALITIES, load_vocabulary

FOREIGN_BASSES = ("b2", "2", "b3", "3", "4", "#4", "b6", "6", "b7", "7")
MODES = (Key.parse("C"), Key.parse("Cm"))


@pytest.mark.parametrize(
    ("key", "names", "expected"),
    [
        ("C", "C Dm/F Em/B Fmaj7 G7/B Am7/E Bm7b5/A", "I ii6 iii64 IVmaj7 V65 vi43 viiø42"),
        ("Am", "Am C Bdim/D F E7 G G#dim7 F#dim D", "i III iio6 VI V7 VII viio7 vio IV"),
        ("C", "A7 Dm C#dim7 Dm D7/F# G C7 F", "V7/ii ii viio7/ii ii V65/V V V7/IV IV"),
        ("C", "C7 Fm", "V7/iv iv"),
        ("C", "E7 F", "V7/vi IV"),
        ("C", "A7 D7 G", "V7/II V7/V V"),
        ("C", "Fm Ab Bb Eb Cm Bb7 C F7 C", "iv bVI bVII bIII i bVIId7 I IVd7 I"),
        ("Cm", "C Fm", "V/iv iv"),
        ("Cm", "G C", "V I"),
        ("Cm", "Bb7 Eb Bb7 Cm", "V7/III III VII7 i"),
        ("Fm", "Eb Ebm D Dbm", "VII bvii #VI bvi"),
        ("Cm", "Db/F G Db", "N6 V bII"),
        ("C", "Ab7 G Ab7/Gb G Ab7b5 G", "Ger65 V Ger7 V Fr43 V"),
        ("C", "Ab7 Db", "V7/bII bII"),
        ("C", "C/G G7 C C/G F", "Cad64 V7 I I64 IV"),
        ("Cm", "F#dim7 Cm/G G", "viio7/V Cad64 V"),
        (
            "C",
            "Gsus4 G7sus4 Csus2 Fsus4 C6 G9 Cadd9",
            "V54 V754 I52 IV[no3][addb4] I[add6] V9 I[add9]",
        ),
        ("C", "F/G C/B C6/A", "V9[no3][no5][add4] Imaj42 vi7"),
        ("Db", "G#7 C#", "V7 I"),
        ("C", "C/G Gmaj7 C/G Gsus2 C/G G7sus4", "I64 Vmaj7[#7] I64 V52 Cad64 V754"),
        ("C", "C Ab7 Bb C Ab7 C", "I bVId7 bVII I bVId7 I"),
        ("C", "Dm7 Ab7 G7 Db7 Cmaj7", "ii7 bVId7 V7 bIId7 Imaj7"),
        ("C", "A/F# C/Bb F", "#iv7 V42/IV IV"),
        ("G mixolydian", "G7 C F G", "Id7 IV bVII I"),
    ],
)
def test_progressions(key, names, expected):
    chords = [Chord.parse(name) for name in names.split()]
    assert numerals(chords, [Key.parse(key)] * len(chords)) == expected.split()


def test_no_chord_or_key_has_no_numeral_and_a_rest_keeps_the_resolution():
    chords = [Chord.parse(name) for name in ("C", "N", "Fm", "G")]
    assert numerals(chords, [MODES[1]] * 3 + [None]) == ["V/iv", None, "iv", None]


@pytest.mark.parametrize(
    ("played", "expected"), [({10, 2, 5, 8}, "Ger65"), ({10, 2, 8}, "It6"), ({10, 2, 4, 8}, "Fr43")]
)
def test_the_notes_played_tell_the_augmented_sixths_apart(played, expected):
    key = Key.parse("Dm")
    chords = [Chord.parse("Bb7"), Chord.parse("A")]
    assert numerals(chords, [key] * 2, [frozenset(played), frozenset()]) == [expected, "V"]
    assert set(roman.RomanNumeral(expected, "d").pitchClasses) == played


@pytest.mark.parametrize(
    ("upper", "goal", "expected"),
    [("F#", "C", "Ger65"), ("F#", "G", "Ger65"), ("Gb", "G", "bVId7"), ("Gb", "C/G", "Ger65")],
)
def test_a_score_tells_an_augmented_sixth_by_its_spelling(upper, goal, expected):
    written = np.full((2, 12), np.nan)
    written[0, [8, 6]] = [PitchName.parse(name).fifths for name in ("Ab", upper)]
    chords = [Chord.parse("Ab7"), Chord.parse(goal)]
    assert numerals(chords, [MODES[0]] * 2, written=written)[0] == expected


def test_a_six_four_before_the_tonic_of_a_new_key_is_not_cadential():
    chords = [Chord.parse("C/G"), Chord.parse("G")]
    assert numerals(chords, [Key.parse("C"), Key.parse("G")]) == ["I64", "I"]


def test_extended_chords_over_any_bass_parse_back():
    choice = random.Random(2).choice
    keys = [Key.in_scale(tonic, scale) for tonic in range(12) for scale in SCALES]
    found = []
    for quality in EXTENDED_QUALITIES:
        for bass in ("1", choice(degrees(quality)), choice(FOREIGN_BASSES)):
            key = choice(keys)
            chord = key.spell(Chord(PitchName(choice(range(12))), quality, bass))
            found += cases([chord], [key])
    check_in_music21(found)


def shapes():
    for quality in dict.fromkeys([*SHORTHANDS, *EXTENDED_QUALITIES]):
        foreign = FOREIGN_BASSES if quality in ("maj", "min", "7") else ()
        yield from ((quality, bass) for bass in dict.fromkeys([*degrees(quality), *foreign]))


def cases(chords, keys):
    """Each distinct numeral of each chord: alone, and resolving as a dominant or leading note."""
    found = {}
    for key in keys:
        for chord in chords:
            goals = [
                Chord(chord.root.above(step), q) for step in ("4", "b2") for q in ("maj", "min")
            ]
            for run in ([chord], *([chord, goal] for goal in goals)):
                found[key, numerals(run, [key] * len(run))[0], chord] = None
    return list(found)


def check_in_music21(cases):
    def sound(numeral):
        return set(numeral.pitchClasses), numeral.bass().pitchClass

    names = {
        key: f"{key.tonic}" if key.mode == "maj" else f"{key.tonic}".lower() for key, _, _ in cases
    }
    keys = {
        key: music21_key.Key(name[0] + name[1:].replace("b", "-")) for key, name in names.items()
    }
    for first in range(0, len(cases), 200):  # music21 slows down on long pieces
        batch = cases[first : first + 200]
        lines = [f"m{n} {names[key]}: {figure}" for n, (key, figure, _) in enumerate(batch, 1)]
        parsed = converter.parseData("\n".join(lines), format="romantext")[roman.RomanNumeral]
        for (key, figure, chord), from_text in zip(batch, parsed, strict=True):
            expected = chord.pitch_classes, chord.bass.pitch_class
            assert sound(from_text) == expected, (key, chord, figure)
            assert sound(roman.RomanNumeral(figure, keys[key])) == expected, (key, chord, figure)


def every_chord(places):
    return [Chord(PitchName(place), *shape) for shape in shapes() for place in places]


def test_a_sample_of_numerals_parses_back():
    sample = random.Random(1).sample
    check_in_music21(sample(cases(load_vocabulary("full")[:-1], MODES), 250))
    keys = [Key.of(tonic, mode) for tonic in range(12) for mode in ("maj", "min")]
    check_in_music21(sample(cases(sample(every_chord(range(-8, 13)), 60), keys), 150))


def test_sixth_and_seventh_degrees_in_minor_parse_back():
    roots = ["Abb", "Ab", "A", "A#", "Bbb", "Bb", "B", "B#"]
    chords = [
        Chord.parse(root + suffix) for root in roots for suffix in ("", "m", "dim", "7", "m7")
    ]
    check_in_music21(cases(chords, MODES[1:]))


@pytest.mark.sweep
def test_every_numeral_parses_back():
    """All twelve roots in every spelling from F flat to B sharp; then the model's in far keys."""
    check_in_music21(cases(every_chord(range(-8, 13)), MODES))
    check_in_music21(cases(load_vocabulary("full")[:-1], [Key.parse("F#"), Key.parse("Ebm")]))
