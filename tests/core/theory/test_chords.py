import numpy as np
import pytest
from mir_eval import chord as mir_eval

from chordpath import Chord, ChordpathError, Key
from chordpath_core.theory.key import SCALES
from chordpath_core.theory.spelling import spell_chords, spell_keys
from chordpath_core.theory.vocabulary import identity, load_vocabulary, nearest


@pytest.mark.parametrize(
    ("text", "label", "name"),
    [
        ("C", "C:maj", "C"),
        ("Am", "A:min", "Am"),
        ("B♭m7/D♭", "Bb:min7/b3", "Bbm7/Db"),
        ("F#ø", "F#:hdim7", "F#m7b5"),
        ("D/Gb", "D:maj/3", "D/F#"),
        ("G:sus4(b7)", "G:sus4(b7)", "G7sus4"),
        ("F/G", "F:maj/2", "F/G"),
        ("C6/9", "C:maj6(9)", "C6/9"),
        ("n.c.", "N", "N.C."),
    ],
)
def test_labels_and_names(text, label, name):
    chord = Chord.parse(text)
    assert (str(chord), chord.name) == (label, name)


@pytest.mark.parametrize("text", ["", "H7", "C:nice", "C/14", "c", "C:(*1)"])
def test_what_is_no_chord_label_is_quoted(text):
    with pytest.raises(ChordpathError, match="is not a chord"):
        Chord.parse(text)


def test_every_chord_reads_back_and_means_the_same_to_mir_eval():
    for chord in load_vocabulary("full")[:-1]:
        assert Chord.parse(str(chord)) == chord == Chord.parse(chord.name)
        root, notes, bass = mir_eval.encode(str(chord))
        assert {(root + step) % 12 for step in np.flatnonzero(notes)} == chord.pitch_classes
        assert (root, (root + bass) % 12) == (chord.root.pitch_class, chord.bass.pitch_class)


@pytest.mark.parametrize(
    ("key", "given", "spelled"),
    [
        ("F", "A#", "Bb"),
        ("E", "Abm", "G#m"),
        ("Db", "F#", "Gb"),
        ("C", "G#", "Ab"),
        ("C", "Gbdim", "F#dim"),
        ("Am", "Abdim7", "G#dim7"),
        ("Dm", "D#/G", "Eb/G"),
        ("C", "C/Gb", "C/F#"),
        ("C", "Am/Ab", "Am/G#"),
        ("C", "Ab/Bbb", "Ab/A"),
        ("C", "E7#5", "E7#5"),
        ("C", "C#7b5", "Db7b5"),
        ("C", "Cdim7/A", "Cdim7/A"),
        ("Eb", "Fb7", "E7"),
        ("C lydian", "Gbm7b5", "F#m7b5"),
        ("E phrygian", "E#", "F"),
    ],
)
def test_spelling_follows_the_key(key, given, spelled):
    assert Key.parse(key).spell(Chord.parse(given)).name == spelled


def test_keys():
    assert Key.parse("F# minor") == Key.parse("F♯m") == Key.of(6, "min")
    assert [Key.parse(name).signature for name in ("C", "Am", "E", "Cm")] == [0, 0, 4, -3]
    assert str(Key.parse("A").transposed(1)) == "Bb:maj"


@pytest.mark.parametrize(
    ("text", "label", "name", "signature"),
    [
        ("D dorian", "D:min", "D dorian", 0),
        ("G:Mixolydian", "G:maj", "G mixolydian", 0),
        ("B flat lydian", "Bb:maj", "Bb lydian", -1),
        ("f# phrygian", "F#:min", "F# phrygian", 2),
        ("B blues", "B:maj", "B blues", 5),
        ("bb minor", "Bb:min", "Bb minor", -5),
        ("E-flat Major", "Eb:maj", "Eb major", -3),
    ],
)
def test_keys_with_scales(text, label, name, signature):
    key = Key.parse(text)
    assert (str(key), key.name, key.signature) == (label, name, signature)
    assert Key.parse(name) == Key.parse(label).with_scale(key.scale) == key


@pytest.mark.parametrize("text", ["", "a", "H major", "C locrian", "C7"])
def test_what_is_no_key_is_refused(text):
    with pytest.raises(ChordpathError, match="is not a key"):
        Key.parse(text)


def test_a_scale_takes_the_tonic_with_the_fewest_accidentals():
    assert all(abs(Key.in_scale(n, scale).signature) <= 6 for n in range(12) for scale in SCALES)
    assert [Key.in_scale(3, scale).name for scale in ("dorian", "phrygian")] == [
        "Eb dorian",
        "D# phrygian",
    ]


@pytest.mark.parametrize(
    ("key", "names", "expected_key", "expected"),
    [
        ("Ab", "G# C# D#7 E#m E", "G# major", "G# C# D#7 E#m E"),
        ("C#m", "Dbm Gbm Ab7 Dbm", "Db minor", "Dbm Gbm Ab7 Dbm"),
        ("Eb", "D# Cm G# Fm A#7 Gm D#", "Eb major", "Eb Cm Ab Fm Bb7 Gm Eb"),  # written carelessly
        ("G", "F## B# C##", "G major", "G C D"),
    ],
)
def test_a_key_is_spelled_as_its_notes_plainly_are(key, names, expected_key, expected):
    chords = [Chord.parse(name) for name in names.split()]
    written, starts = np.full((len(chords), 12), np.nan), np.arange(len(chords))
    for row, chord in zip(written, chords, strict=True):
        row[[n.pitch_class for n in chord.notes]] = [n.fifths for n in chord.notes]
    keys = spell_keys([Key.parse(key)] * len(chords), np.ones(len(chords)), starts, written)
    assert {key.name for key in keys} == {expected_key}
    assert [chord.name for chord in spell_chords(chords, keys, starts, written)] == expected.split()


@pytest.mark.parametrize(
    ("main", "other", "expected"),
    [
        ("G#m", "Ebm", "D# minor"),
        ("B", "Gb", "F# major"),
        ("C#m", "Db", "C# major"),
        ("Ebm", "G#m", "Ab minor"),
        ("Db", "Ebm", "Eb minor"),
        ("A", "Db", "Db major"),
        ("C#m", "Ab", "Ab major"),
    ],
)
def test_with_nothing_written_a_key_is_spelled_to_suit_the_longest(main, other, expected):
    keys = [Key.parse(name) for name in (other, other, main)]
    spelled = spell_keys(keys, np.array([1.0, 1.0, 3.0]), np.arange(3), None)
    assert [key.name for key in spelled] == [expected, expected, keys[-1].name]


def test_the_named_vocabularies():
    assert [len(load_vocabulary(name)) for name in ("majmin", "sevenths")] == [25, 61]
    full = load_vocabulary("full")
    assert len(set(map(identity, full))) == len(full)
    wanted = {"dim", "aug", "sus2", "sus4", "maj6", "min6", "dim7", "hdim7", "minmaj7"}
    assert wanted <= {chord.quality for chord in full}
    assert not full[-1]


def test_a_list_takes_chords_and_qualities_and_drops_respellings():
    chords = load_vocabulary(["C#", "Db", "min7"])
    assert [chord.name for chord in chords[:3]] == ["C#", "Cm7", "Dbm7"]
    assert len(chords) == 14


def test_the_nearest_triad_keeps_root_and_third():
    triads = load_vocabulary("majmin")
    found = nearest([Chord.parse(name) for name in ("Am7/G", "G7/B", "C6", "N")], triads)
    assert [triads[state].name for state in found] == ["Am", "G", "C", "N.C."]


@pytest.mark.parametrize("words", ["D flat major", "tonic"])
def test_words_below_a_header_are_not_dropped(tmp_path, words):
    (tmp_path / "mine.csv").write_text(f"chord\n{words}\nF:min\n")
    with pytest.raises(ChordpathError, match="line 2"):
        load_vocabulary(tmp_path / "mine.csv")
