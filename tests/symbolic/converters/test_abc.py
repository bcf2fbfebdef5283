"""ABC, against the 2.1 standard."""

import pytest

from chordpath_core.errors import ChordpathError
from chordpath_core.theory.chord import Chord
from chordpath_symbolic.converters import abc, limits
from chordpath_symbolic.read import open_music, read_notes
from chordpath_symbolic.writeback.musicxml import Score
from written_music import (
    spans,
)


def test_abc_may_hold_years_and_a_spaced_tempo(tmp_path):
    header = "X:1903\nT:Air a1903\nM:4/4\nL:1/4\nQ:1/4 = 300\nK:C\n"
    (tmp_path / "a.abc").write_text(header + '"^c1903"CDEF|G4|c4| % c1903\n')
    table = read_notes(tmp_path / "a.abc")
    assert table.timeline.to_seconds(table.end) == pytest.approx(12 / 5)


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_an_accented_title_in_abc(tmp_path, encoding):
    (tmp_path / "tune.abc").write_text("X:1\nT:Bourrée à deux\nL:1/4\nK:C\nCEGc|\n", encoding)
    assert read_notes(tmp_path / "tune.abc").title == "Bourrée à deux"


def _tune(body, header="M:4/4\nL:1/4\nK:C"):
    return f"X:1\nT:Air\n{header}\n{body}\n"


def _read(text):
    return read_notes(text.encode(), "tune.abc")


def _pitches(text):
    return _read(text).notes["pitch"].tolist()


@pytest.mark.parametrize(
    ("body", "pitches"),
    [
        ("^F F =F F|F4|", [66, 66, 65, 65, 65]),
        ("F4|[K:D]F4|\nK:F\nB4|", [65, 66, 70]),
        ("^F4-|F2 F2|", [66, 65]),
        ("[V:1]E4|\n[V:2]C4|\n[V:1]F4|\n[V:2]D4|", [60, 64, 62, 65]),
        ("V:1 octave=-2\nc4|", [48]),
        ("V:1 transpose=-2\nD4|", [60]),
        ("V:1 clef=treble-8\nc4|", [60]),
        ("E4 & C4|", [60, 64]),
        ('"^a bad face"C4| % a cafe\nw:a cab\ns:"G" a\nr:a fad', [60]),
        ("C4|\nPlay this one fast and dance\n\nA cabbage faded.", [60]),
        ("C4|\n%%begintext\nabc def|\n%%endtext\nD4|", [60, 62]),
        ("C4|\n\nP:B\n\nD4|", [60, 62]),
    ],
    ids=[
        "accidentals",
        "keys",
        "tied accidental",
        "voices",
        "octave",
        "transpose",
        "clef",
        "overlay",
        "words",
        "prose",
        "text block",
        "empty lines",
    ],
)
def test_pitches(body, pitches):
    assert _pitches(_tune(body)) == pitches


@pytest.mark.parametrize(
    ("header", "length"), [("", 0.5), ("M:2/4\n", 0.25), ("M:3/4\n", 0.5), ("M:(2+3)/8\n", 0.25)]
)
def test_the_default_unit_follows_the_metre(header, length):
    assert spans(_read(_tune("C", f"{header}K:C"))) == [(0, length, 60)]


@pytest.mark.parametrize(
    ("body", "numbers"),
    [("C4|D4|", [1, 2]), ("G|C4|D4|", [0, 1, 2]), ("G|C3:|G|C4|", [0, 1, 1, 2])],
)
def test_bar_numbers(body, numbers):
    assert _read(_tune(body)).timeline.bars.numbers.tolist() == numbers


def test_a_book_keeps_every_tune_and_nothing_of_the_one_before():
    first = _tune("V:1 transpose=2\nC4|", "Q:1/4=60\nK:C")
    table = _read("A good book, by a friend\nM:4/4\nL:1/4\n\n" + first + "\n" + _tune("F4|", "K:G"))
    assert spans(table) == [(0, 4, 62), (4, 8, 66)]
    assert table.timeline.to_seconds([4, 8]).tolist() == [4, 6]


def test_symbols_are_kept_whole():
    names = ["Cadd9", "D/f#", "C7sus4", "C7(b9)", "N.C.", "Fine", "^A"]
    xml = open_music(_tune("".join(f'"{name}"C4|' for name in names)).encode()).musicxml
    found = [symbol.chord for symbol in Score.read(xml).symbols()]
    assert found == [Chord.parse(n) for n in ("Cadd9", "D/F#", "C7sus4", "C7b9", "N")]


def test_a_long_voice_is_parsed_in_pieces_to_the_same_score(monkeypatch):
    line = '|:"G|"(3ABc [CE]2-|[CE]>D !f!G2|1 A4:|2 [K:G]F4||\nw:la la | la\n'
    data = _tune(line * 5).encode()
    monkeypatch.setattr(abc, "_PIECE_CHARACTERS", 10**9)
    whole = abc.abc_to_musicxml(data)
    monkeypatch.setattr(abc, "_PIECE_CHARACTERS", 1)
    assert abc.abc_to_musicxml(data) == whole


@pytest.mark.parametrize("note", ["C4|", "C"], ids=["bars", "no barlines"])
def test_a_tune_longer_than_python_can_recurse(note):
    assert len(_pitches(_tune(note * 1200))) == 1200


def test_a_tune_neither_runs_code_nor_includes_a_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "other.abc").write_text("D4|")
    header = "M:open('made','w').close() or 4/4\nL:1/4\nK:C"
    assert _pitches(_tune("C4|\n%%abc-include other.abc", header)) == [60]
    assert not (tmp_path / "made").exists()


def test_the_bars_before_a_long_one_do_not_count_towards_its_limit(monkeypatch):
    monkeypatch.setattr(limits, "MAX_ABC_BAR_CHARACTERS", 100)
    assert len(_read(_tune("C4|" * 50 + "C" * 99 + "|")).notes) == 149


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (_tune("C4|" * 30_000), "25,000 bars"),
        (_tune("Z999999999999|"), "25,000 bars"),
        (_tune("C" * 30_000), "20,000 characters between barlines"),
        (
            _tune(('"C"CE' * 100 + "|\nw:" + "la-la " * 50 + "\n") * 1001),
            "400,000 notes, rests and marks",
        ),
        (_tune("C999999|"), "the limit is 12"),
        (_tune(""), "no music"),
        (_tune("C4|") + "\nX:2\nD4|", "line 8 has no K: line"),
    ],
    ids=["bars", "rests", "one bar", "notes", "one note", "empty", "no key"],
)
def test_what_is_refused(text, cause):
    with pytest.raises(ChordpathError, match=cause):
        _read(text)
