import random

import numpy as np
import pytest
from mir_eval import chord as mir_eval

from chordpath import Chord, ChordpathError, Key
from chordpath_core.theory.quality import from_degrees, semitones
from chordpath_core.theory.vocabulary import EXTENDED_QUALITIES, identity

BASSES = ("1", "b2", "2", "b3", "3", "4", "b5", "5", "b6", "6", "b7", "7")
PRINTED = """C Cadd9 Cadd11 Cm Cm(add9) Cdim Caug Csus2 Csus4 C5 C6 C6/9 Cm6 Cm6/9
    Cmaj7 Cmaj9 Cmaj13 Cmaj7#11 Cmaj9#11 Cmaj7#5 Cm7 Cm9 Cm11 Cm13 Cm(maj7) Cm(maj9) Cdim7 Cm7b5
    Cm9b5 C7 C9 C11 C13 C7b9 C7#9 C7#11 C7b13 C9#11 C13#11 C13b9 C7b9#11 C7b9b13 C7#9b13 C7b5
    C7#5 C9#5 C7#5b9 C7#5#9 C7sus4 C9sus4 C7sus4(b9) C13sus4"""


@pytest.mark.parametrize("name", PRINTED.split())
def test_a_fake_books_name_is_a_quality_of_the_vocabulary_and_prints_as_it_was(name):
    chord = Chord.parse(name)
    assert chord.quality in EXTENDED_QUALITIES
    assert chord.name == name


@pytest.mark.parametrize(
    ("label", "names"),
    [
        ("C:maj", "C CM Cmaj CMaj Cmajor C:"),
        ("C:min", "Cm Cmi Cmin C- CMI Cminor C\N{EN DASH} C:m"),
        ("C:aug", "C+ C+5 Caug C(#5) C5+ Caug5"),
        ("C:dim", "Cdim C° Cº Co Cmb5 Cm-5"),
        ("C:maj(*5,b5)", "C(b5) C-5"),
        ("C:dim7", "Cº7 C°7 Co7 Cdim7 C7dim C07 Cdiminished7"),
        ("C:hdim7", "Cø Cø7 CØ7 Cm7-5 C-7b5 Cmi7(b5) Cm7/5- Cm7♭5 Chdim7 Ch7 Cm7/5b"),
        ("C:maj7", "CM7 CMaj7 CMA7 Cma7 CΔ C△7 C^7 C7M Cj7"),
        ("C:minmaj7", "CmM7 Cm(maj7) Cm/maj7 C-Δ7 Cm#7 Cm+7 Cminmaj7 Cmmaj7 Cm7M"),
        ("C:dim(7)", "Cdim(maj7) CoM7"),
        ("C:7", "C7 Cdom7 C(7)"),
        ("C:7(*5,b5)", "C7-5 C7b5 C7(b5) C7/b5 C7(-5)"),
        ("C:aug(b7)", "C7+5 C+7 C7+ Caug7 C7aug C7(#5) C7/5+"),
        ("C:aug(b7,9)", "C+9 C9+ C9+5"),
        ("C:aug(b7,#9)", "C7alt Calt C7(alt) C7#9#5 C+7#9 C7(#5,#9)"),
        ("C:aug(7)", "C+M7 Cmaj7+5 Caugmaj7"),
        ("C:7(b9)", "C7-9 C7(b9) C7/b9 C7/9- C7addb9"),
        ("C:7(#9)", "C7+9 C7(♯9)"),
        ("C:7(#11)", "C7#11 C7+11 C7#4"),
        ("C:7(b9,#9)", "C7b9#9"),
        ("C:9", "C9 C7/9 C7(9) C7add9 C79"),
        ("C:min9", "C-9 Cm7/9 Cm7(9)"),
        ("C:7(13)", "C7/13 C7(13) C7/6"),
        ("C:maj13(#11)", "Cmaj13#11"),
        ("C:maj6", "C6 CM6 Cmaj6 Cadd6"),
        ("C:maj6(9)", "C6/9 C69 C6add9 C6(9) C:6/9 Cmaj6/9"),
        ("C:min6(9)", "Cm6/9 C-69"),
        ("C:maj(9)", "Cadd9 Cadd2 C2 C(9) C(add9) Cadd(9)"),
        ("C:min(9)", "Cmadd9 Cm(9)"),
        ("C:sus4", "Csus C4 CSUS4"),
        ("C:sus4(b7)", "C7sus Csus7 C7/4 C7(sus4) Csus47"),
        ("C:sus4(b7,b9)", "C7b9sus4 C7susb9"),
        ("C:7(*3)", "C7no3 C7(omit3) C7(no3rd)"),
        ("C:maj6(9)/3", "C6/9/E C69/E"),
        ("C:7/2", "C7/D"),
        ("C:7/9", "C:7/9"),
        ("C:maj/3", "C/3"),
        ("C:min7/b3", "Cm7/b3"),
    ],
)
def test_the_ways_that_people_type_a_chord(label, names):
    assert {name: str(Chord.parse(name)) for name in names.split()} == dict.fromkeys(
        names.split(), label
    )


@pytest.mark.parametrize(
    "text",
    ["C8", "C10", "C14", "C7(b9", "C7/", "C7/H", "Cadd", "Coda", "Boo", "Chorus", "Cm7x", "C77"],
)
def test_other_text_is_refused(text):
    with pytest.raises(ChordpathError, match="is not a chord"):
        Chord.parse(text)


@pytest.mark.parametrize("key", ["C", "F# minor", "Gb", "D# phrygian"])
def test_every_quality_over_every_bass_reads_back_and_is_valid_for_mir_eval(key):
    key, choice = Key.parse(key), random.Random(key).choice
    for quality in EXTENDED_QUALITIES:
        for bass in BASSES:
            given = Chord.parse(f"C:{quality}/{bass}").transposed(choice(range(12)))
            chord = key.spell(given)
            assert identity(chord) == identity(given)
            assert Chord.parse(chord.name) == Chord.parse(str(chord)) == chord
            assert "##" not in chord.name
            assert "bb" not in chord.name
            root, notes, above = mir_eval.encode(str(chord), reduce_extended_chords=True)
            sounding = {(root + step) % 12 for step in np.flatnonzero(notes)}
            eleventh = {(root + 5) % 12} if quality == "13(#11)" else set()  # mir_eval keeps both
            assert sounding == chord.pitch_classes | eleventh
            assert (root + above) % 12 == chord.bass.pitch_class


def test_any_set_of_degrees_has_a_name_with_the_same_notes():
    pool = ["2", "b3", "3", "4", "b5", "5", "#5", "6", "b7", "7", "b9", "9", "#9", "11", "#11"]
    sample = random.Random(0).sample
    for count in [1, 2, 3, 4, 5] * 200:
        quality = from_degrees(frozenset({"1", *sample(pool, count)}))
        name = Chord.parse(f"C:{quality}").name
        assert semitones(Chord.parse(name).quality) == semitones(quality), name
