from itertools import combinations, product

import pytest
from lxml import etree

from chordpath import Chord
from chordpath.views import INSTRUMENTS
from chordpath.views.diagrams import diagram
from chordpath.views.fingerings import FRETBOARDS, MUTED, fingering, piano_keys
from chordpath_core.theory.quality import degrees
from chordpath_core.theory.vocabulary import EXTENDED_QUALITIES, on_every_root

USUAL = {
    "guitar": """C x32010  A x02220  G 320003  E 022100  D xx0232  Am x02210  Em 022000  Dm xx0231
        A7 x02020  B7 x21202  C7 x32310  D7 xx0212  E7 020100  G7 320001  Am7 x02010  Em7 020000
        Dm7 xx0211  Cmaj7 x32000  Amaj7 x02120  Dmaj7 xx0222  Gmaj7 320002  Fmaj7 xx3210
        Asus2 x02200  Asus4 x02230  Dsus2 xx0230  Dsus4 xx0233  Esus4 022200  Cadd9 x32030
        A6 x02222  G6 320000  A7sus4 x02030  G/B x20003  C/E 032010  D/F# 200232  C/G 332010
        F 133211  Fm 133111  F#m 244222  Gm 355333  Bb x13331  B x24442  Bm x24432  Cm x35543
        C#m x46654  Ab 466544  F7 131211  E5 022xxx  A5 x022xx  G5 355xxx  C5 x355xx""",
    "ukulele": """C 0003  D 2220  F 2010  G 0232  A 2100  Bb 3211  Am 2000  Dm 2210  Em 0432
        Gm 0231  Cm 0333  Bm 4222  Fm 1013  F#m 2120  C7 0001  G7 0212  A7 0100  E7 1202  D7 2223
        B7 2322  Am7 0000  Em7 0202  Dm7 2213  Cmaj7 0002  Gmaj7 0222  Csus4 0013  Eb 0331""",
}
BASSES = ("b2", "2", "b3", "3", "4", "b5", "5", "b6", "6", "b7", "7")
ROOT_POSITION = [chord for quality in EXTENDED_QUALITIES for chord in on_every_root(quality)]
SLASHED = [
    on_every_root(f"{quality}/{bass}")[index % 12]
    for index, (quality, bass) in enumerate(product(EXTENDED_QUALITIES, BASSES))
] + [chord for q, bass in product(("maj", "min"), BASSES) for chord in on_every_root(f"{q}/{bass}")]


def defining_notes(chord):
    """Without these it would be another chord: the third, the seventh, and what the name adds."""
    tones = degrees(chord.quality)
    if len(tones) <= 3:
        return {note.pitch_class for note in chord.notes}
    fillers = {"1", "5", "9", "11", *["3"] * (chord.quality == "11")} - {tones[-1]}
    return {chord.root.above(tone).pitch_class for tone in tones if tone not in fillers}


def within_reach(frets):
    """Tries the fingers in order up the neck, with and without the first one lying flat."""
    stops = sorted((fret, string) for string, fret in enumerate(frets) if fret > 0)
    if not stops:
        return True
    lowest, first = stops[0]
    grips = [[fret for fret, _ in stops]]
    if 0 not in frets[first:]:
        grips.append([lowest, *(fret for fret, _ in stops if fret > lowest)])
    furthest = (0, 2, 2, 3)  # frets past the first finger
    return any(
        all(fret - lowest <= furthest[finger] for fret, finger in zip(grip, fingers, strict=True))
        for grip in grips
        for fingers in combinations(range(4), len(grip))
    )


@pytest.mark.parametrize("instrument", USUAL)
def test_common_chords_have_their_usual_shapes(instrument):
    words = USUAL[instrument].split()
    usual = dict(zip(words[::2], words[1::2], strict=True))
    shapes = {name: fingering(Chord.parse(name), FRETBOARDS[instrument]).frets for name in usual}
    found = {name: "".join(map(str, frets)).replace("-1", "x") for name, frets in shapes.items()}
    assert found == usual


@pytest.mark.parametrize("instrument", FRETBOARDS)
def test_every_fingering_sounds_its_chord_and_fits_a_hand(instrument):
    fretboard = FRETBOARDS[instrument]
    for chord in ROOT_POSITION + SLASHED:
        frets = fingering(chord, fretboard).frets
        strings = zip(fretboard.tuning, frets, strict=True)
        pitches = [pitch + fret for pitch, fret in strings if fret != MUTED]
        assert defining_notes(chord) <= {pitch % 12 for pitch in pitches} <= chord.pitch_classes
        assert within_reach(frets), chord
        if instrument == "guitar" and (chord.bass in chord.notes or len(chord.notes) < 7):
            assert min(pitches) % 12 == chord.bass.pitch_class, chord


def test_the_reach_check_refuses_what_no_hand_holds():
    assert not any(map(within_reach, [(1, 0, 3, 2, 1, 1), (1, 5, 0, 0), (1, 4, 4, 4)]))


def test_every_piano_voicing_sounds_its_chord_and_fits_a_hand():
    for chord in ROOT_POSITION + SLASHED:
        left, right = piano_keys(chord)
        keys = right if left is None else [left, *right]
        assert defining_notes(chord) <= {key % 12 for key in keys} <= chord.pitch_classes
        assert keys == sorted(keys)
        assert keys[0] == chord.bass.pitch_class
        assert len(right) <= 5
        assert right[-1] - right[0] < 12
    assert piano_keys(Chord.parse("G7")) == (None, [7, 11, 14, 17])


@pytest.mark.parametrize("instrument", INSTRUMENTS)
def test_a_diagram_is_svg_that_a_page_may_hold(instrument):
    for name in ("C", "F#m7b5", "Eb/G", "B13"):
        svg = etree.fromstring(diagram(Chord.parse(name), instrument))
        assert (svg.tag, svg.xpath("//@style")) == ("svg", [])
    assert diagram(Chord.parse("N"), instrument) == ""
