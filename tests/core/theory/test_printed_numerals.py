import re

import pytest

from chordpath import Chord, Key
from chordpath_core.theory.key import SCALES
from chordpath_core.theory.pitch import PitchName
from chordpath_core.theory.printed_numerals import in_ascii, nashville, printed_numeral
from chordpath_core.theory.roman import numerals
from chordpath_core.theory.vocabulary import EXTENDED_QUALITIES


@pytest.mark.parametrize(
    ("key", "names", "expected"),
    [
        ("C", "C Dm/F Em/B Fmaj7/A G7/B Bm7b5/A Bdim/D", "I ii6 iii64 IVmaj65 V65 viiø42 vii°6"),
        ("Am", "Am C F G E7 G#dim7 Caug/E Esus4 A", "i III VI VII V7 vii°7 III+6 Vsus4 I"),
        ("Cm", "Db/F F#dim7 Cm/G G Ab7 G", "N6 vii°7/V Cad64 V Ger65 V"),
        ("F blues", "F7 Bb7 F7 C7 Bb7 F7", "I7 IV7 I7 V7 IV7 I7"),
        ("F blues", "F13 Bb9 Bdim7 F7 D7#9 Gm7 Db7 C7", "I13 IV9 #iv°7 I7 V7#9/ii ii7 bVI7 V7"),
        ("A mixolydian", "A G D A7 D Em", "I bVII IV I7 IV v"),
        ("D dorian", "Dm7 G7 C F Em Bdim", "i7 IV7 bVII bIII ii vi°"),
        ("F lydian", "Fmaj7#11 G7 C G/F Bm7b5", "Imaj7#11 II7 V II42 #ivø7"),
        ("E phrygian", "Em F/A G Dm", "i bII6 bIII bvii"),
        ("C", "Dm7 Db7 Cmaj7 Eb7 Dm7 Ab7 G7", "ii7 bII7 Imaj7 bIII7 ii7 bVI7 V7"),
        ("Cm", "Cm7 Eb7 Dm7b5 Ab7 G7alt Cm6", "i7 III7 iiø7 VI7 V7#5#9 i(add6)"),
        ("Eb", "Fm7 E7 Ebmaj7", "ii7 bII7 Imaj7"),
        ("C", "Cmaj9 A7b9b13 Dm11 G13 C6/9", "Imaj9 V7b9b13/ii ii11 V13 I6/9"),
        ("C", "Csus4 Cadd9 C6 Am(add9) G9sus4 Dsus2", "Isus4 Iadd9 Iadd6 vi(add9) V9sus4 iisus2"),
        ("C", "F/G Dm7/G C/F# C6/A C6/E C5", "IV/5 ii7/5 I/#4 vi7 Iadd6/3 I5"),
        ("C", "G7b9/B Cadd9/E G13/F Cm(maj7)/Eb", "V65(b9) I6(add9) V42(9,13) i(maj65)"),
    ],
)
def test_what_a_teacher_would_print(key, names, expected):
    key, chords = Key.parse(key), [Chord.parse(name) for name in names.split()]
    romans = numerals(chords, [key] * len(chords))
    assert [printed_numeral(c, key, r) for c, r in zip(chords, romans, strict=True)] == (
        expected.split()
    )


@pytest.mark.parametrize("scale", SCALES)
def test_no_numeral_shows_music21s_syntax(scale):
    key = Key.in_scale(0, scale)
    for index, quality in enumerate(EXTENDED_QUALITIES):
        for bass in range(12):
            root = PitchName((index + 5 * bass) % 12)
            chord = key.spell(Chord(root, quality).over(PitchName(root.fifths + bass - 5)))
            numeral = printed_numeral(chord, key)
            assert re.fullmatch(r"N6|[b#]?(?i:[IV]+)(?!d\d)[^][]*", numeral), chord
            assert in_ascii(numeral).isascii()


@pytest.mark.parametrize(
    ("key", "names", "expected"),
    [
        ("G", "G Em7 F D/F# D7 Csus2 G6/9", "1 6m7 b7 5/7 5(7) 4sus2 1(6/9)"),
        ("Am", "Am C Am/G# G#dim7 Bb", "1m b3 1m/7 7dim7 b2"),
        ("Eb", "E7 B", "b2(7) b6"),
    ],
)
def test_nashville_numbers(key, names, expected):
    assert [nashville(Chord.parse(n), Key.parse(key)) for n in names.split()] == expected.split()


def test_no_chord_or_no_key_has_no_number():
    for chord, key in ((Chord.parse("N"), Key.parse("C")), (Chord.parse("C"), None)):
        assert printed_numeral(chord, key) == nashville(chord, key) == ""
