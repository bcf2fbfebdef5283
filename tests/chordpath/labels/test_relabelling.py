from dataclasses import replace

import pytest

from chordpath import Chord, ChordpathError, Key, evaluate, load
from small_songs import analysis_of, run, timeline_of, write_song

BARS = timeline_of([(number, "4/4", 4) for number in range(1, 7)])
OTHERS = ((Chord.parse("Em"), 0.2),)


@pytest.fixture
def piece():
    plain = analysis_of(["Dm", "G", "C", "Bb", "Am", "Dm"], [0, 2, 4, 6, 8, 10, 12], "Dm", BARS)
    key = Key.parse("D dorian")
    segments = (replace(s, confidence=0.7, runners_up=OTHERS, key=key) for s in plain.segments)
    return replace(plain, segments=tuple(segments))


def edited(piece, path, *changes):
    piece.write(path)
    text = path.read_text()
    for old, new in changes:
        assert old in text
        text = text.replace(old, new)
    path.write_text(text)
    return path


@pytest.mark.parametrize(
    "name", ["a.lab", "a.keys.lab", "a.csv", "a.beats.csv", "a.json", "a.jams"]
)
def test_an_unedited_file_changes_nothing(piece, tmp_path, name):
    assert piece.with_labels(edited(piece, tmp_path / name)).segments == piece.segments


def test_spelling_is_the_users_and_confidence_stays_where_the_chord_does(piece, tmp_path):
    path = edited(piece, tmp_path / "a.lab", ("Bb:maj", "A#"), ("G:maj", "G7"), ("A:min", "X"))
    found = [
        (s.chord.name, s.confidence, s.runners_up, s.given)
        for s in piece.with_labels(path).segments
    ]
    assert found[1] == ("G7", 1, (), True)
    assert found[3:5] == [("A#", 0.7, OTHERS, True), ("Am", 0.7, OTHERS, False)]


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("a.csv", ",D:min,", ",F:maj,"),
        ("a.json", '"key": "D:min"', '"key": "F major"'),
        ("a.jams", "D:dorian", "F:major"),
        ("a.keys.lab", "D:min", "F"),
    ],
)
def test_an_edited_key_gives_new_numerals(piece, tmp_path, name, old, new):
    piece.write(path := tmp_path / name)
    text = path.read_text().replace(old, new)
    path.write_text(text.replace(",F:maj,Dm,", ",D:min,Dm,"))  # the chord is written alike
    corrected = piece.with_labels(path)
    assert [s.chord for s in corrected.segments] == [s.chord for s in piece.segments]
    assert (corrected.key.name, corrected.segments[3].numeral) == ("F major", "IV")


def test_keys_beside_the_chords_are_taken_and_may_cut_a_chord(piece, tmp_path):
    (tmp_path / "a.keys.lab").write_text("0 7 D:min\n7 12 F#:maj\n")
    segments = piece.with_labels(edited(piece, tmp_path / "a.lab")).segments
    assert [(s.start, s.key.name) for s in segments[3:5]] == [(6, "D dorian"), (7, "F# major")]


def test_a_key_alone_respells_the_chords(piece, tmp_path):
    (tmp_path / "a.keys.lab").write_text("0 12 F#:maj\n")
    assert piece.with_labels(tmp_path / "a.keys.lab").segments[3].chord.name == "A#"


@pytest.mark.parametrize(
    ("factor", "time", "cause"),
    [
        (2, "seconds", "its times are in quarters, not seconds; say --time quarters"),
        (1, "quarters", "its times are in seconds, not quarters"),
        (43.066, "seconds", "different units"),
        (1000, "seconds", "different units"),
    ],
)
def test_labels_in_another_unit_are_refused(piece, tmp_path, factor, time, cause):
    path = tmp_path / "a.lab"
    path.write_text("".join(f"{a * factor} {b * factor} {chord}\n" for a, b, chord in piece.chords))
    with pytest.raises(ChordpathError, match=cause):
        piece.with_labels(path, time)
    with pytest.raises(ChordpathError, match=cause):
        evaluate(path, piece, time=time)
    if factor != 1:
        piece.write(own := tmp_path / "b.lab")
        for pair in ((path, own), (own, path)):
            with pytest.raises(ChordpathError, match="different units"):
                evaluate(*pair)


def test_labels_of_a_longer_or_shorter_stretch_of_the_same_music_are_taken(piece, tmp_path):
    piece.write(path := tmp_path / "a.lab")
    whole = path.read_text()
    for text in (whole + "12 90 F\n", "".join(whole.splitlines(keepends=True)[:4])):
        path.write_text(text)
        assert piece.with_labels(path).segments[:4] == piece.segments[:4]


def test_a_named_key_comes_before_the_files(tmp_path):
    song = write_song(tmp_path / "song.mid")
    (tmp_path / "a.csv").write_text("start,end,chord,key\n0,8,C,G:maj\n")
    assert "G major" in run("chart", song, "--labels", tmp_path / "a.csv").stdout
    assert "F major" in run("chart", song, "--labels", tmp_path / "a.csv", "--key", "F").stdout


def test_a_lead_sheet_is_in_the_key_of_its_symbols(tmp_path):
    (tmp_path / "a.abc").write_text('X:1\nM:4/4\nL:1/4\nK:C\n"Dm7"A4|"G7"B4|"C"c2e2|"C"e4|\n')
    melody = analysis_of(["Am", "E", "Am"], [0, 2, 4, 8], "Am", BARS)
    assert [s.numeral for s in melody.with_labels(tmp_path / "a.abc").segments] == [
        "ii7",
        "V7",
        "I",
    ]
    (tmp_path / "a.lab").write_text("0 2 G#m7\n2 4 C#7\n4 8 F#\n")
    assert load(tmp_path / "a.lab").key.name == "F# major"
