import numpy as np
import pytest
from mir_eval import chord as mir_eval

from chordpath import Chord, ChordpathError, Key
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
        ("C6/9", "C:maj6(9)", "C6add9"),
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
    ],
)
def test_spelling_follows_the_key(key, given, spelled):
    assert Key.parse(key).spell(Chord.parse(given)).name == spelled


def test_keys():
    assert Key.parse("F# minor") == Key.parse("F♯m") == Key.of(6, "min")
    assert [Key.parse(name).signature for name in ("C", "Am", "E", "Cm")] == [0, 0, 4, -3]
    assert str(Key.parse("A").transposed(1)) == "Bb:maj"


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
