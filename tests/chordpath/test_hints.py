"""Hints as they reach the decoder. What the decoder makes of them is tested beside it."""

import math

import pytest

import chordpath
import chordpath_symbolic.analyze
from chordpath import Chord, ChordpathError, Key
from small_songs import midi_song, run, write_song
from sounds import progression, write_wav


@pytest.fixture
def told(monkeypatch):
    """The hints of each decoding of notes."""
    seen, analyze_notes = [], chordpath_symbolic.analyze.analyze_notes

    def spy(table, *, hints, **options):
        seen.append(hints)
        return analyze_notes(table, hints=hints, **options)

    monkeypatch.setattr(chordpath_symbolic.analyze, "analyze_notes", spy)
    return seen


@pytest.mark.parametrize("command", ["analyze", "annotate", "chart", "view"])
def test_every_command_passes_every_hint(command, told, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "pins.lab").write_text("2 4 Dm7\n")
    options = "--tempo 120 --meter 4/4 --downbeat 0:02 --per bar --parts 1 --pin pins.lab -o out/"
    song = write_song(tmp_path / "song.mid")
    result = run(command, song, "--key", "D dorian", *options.split())
    assert result.exit_code == 0, result.stderr
    hints = told[-1]
    assert (hints.tempo_bpm, hints.metre, hints.downbeat_seconds) == (120, (4, 4), 2)
    assert hints.per == "bar"
    assert [*hints.keys] == [(0, math.inf, Key.parse("D dorian"))]
    assert [*hints.pins] == [(2, 4, Chord.parse("Dm7"))]


def test_files_in_quarters_are_converted_and_gaps_left_free(told, tmp_path):
    (tmp_path / "pins.lab").write_text("0 4 N\n8 12 X\n12 16 Am\n")
    (tmp_path / "keys.txt").write_text("0 8 C major\n8 16 A minor\n")
    files = {"pin": tmp_path / "pins.lab", "key": str(tmp_path / "keys.txt")}
    chordpath.analyze(midi_song(), **files, time="quarters")
    assert told[-1].pins.known() == [(0, 2, Chord.parse("N")), (6, 8, Chord.parse("Am"))]
    assert [(end, key.name) for _, end, key in told[-1].keys] == [(4, "C major"), (8, "A minor")]


def test_a_pin_is_held_as_it_is_spelled():
    analysis = chordpath.analyze(midi_song(), pin=[(2, 4, "A#m7")], key=Key.parse("F"))
    assert [(s.chord.name, s.given) for s in analysis.segments[:2]] == [
        ("C", False),
        ("A#m7", True),
    ]
    assert analysis.key.name == "F major"


@pytest.mark.parametrize(
    ("hint", "cause"),
    [
        ({"key": "H major"}, "neither a file nor a key"),
        ({"key": ""}, "neither a file nor a key"),
        ({"key": 5}, "give a name"),
        ({"tempo": 0}, "must be 20 to 400"),
        ({"tempo": math.nan}, "must be 20 to 400"),
        ({"metre": "4/5"}, "not a metre"),
        ({"metre": (0, 4)}, "not a metre"),
        ({"downbeat": -1}, "must be a time"),
        ({"downbeat": 90}, "outside the music"),
        ({"per": "phrase"}, "choose from bar"),
        ({"parts": "7"}, "no part '7'"),
        ({"pin": [(0, 2, "C"), (20, 24, "C")]}, "after the end"),
        ({"pin": [(4, 2, "C")]}, "before its start"),
        ({"pin": [(0, 2, "Q")]}, "not a chord"),
        ({"pin": [1, 2]}, "rows of start, end and chord"),
        ({"pin": "gone.lab"}, "gone.lab: no such file"),
    ],
)
def test_a_hint_that_cannot_hold_is_refused(hint, cause):
    with pytest.raises(ChordpathError, match=cause):
        chordpath.analyze(midi_song(), **hint)


def test_a_bad_value_is_a_wrong_call_and_a_bad_file_a_failure(tmp_path):
    song = write_song(tmp_path / "song.mid")
    (tmp_path / "pins.lab").write_text("0 1 Q\n")
    assert run("chart", song, "--metre", "waltz").exit_code == 2
    assert run("chart", song, "--pin", tmp_path / "pins.lab").exit_code == 1


def test_a_recording_has_no_parts(tmp_path):
    with pytest.raises(ChordpathError, match=r"a\.wav: a recording has no parts"):
        chordpath.analyze(write_wav(tmp_path / "a.wav", progression()), parts=1)


def test_pins_in_the_other_unit_are_refused_though_they_fit_inside_the_music(tmp_path):
    song, pins = midi_song("C F G Am Dm E Bb Ab Eb Db"), tmp_path / "pins.lab"
    pins.write_text("4 8 F\n8 12 G\n12 16 Am\n16 20 Dm\n")
    with pytest.raises(ChordpathError, match="in quarters, not seconds"):
        chordpath.analyze(song, pin=pins)
    pins.write_text("2 4 F\n4 6 G\n6 8 Am\n8 10 Dm\n")
    with pytest.raises(ChordpathError, match="in seconds, not quarters"):
        chordpath.analyze(song, pin=pins, time="quarters")
    assert sum(segment.given for segment in chordpath.analyze(song, pin=pins).segments) == 4


def test_a_few_corrections_are_not_taken_for_another_unit(tmp_path):
    (tmp_path / "mine.lab").write_text("0 4 X\n4 8 F\n8 10 X\n10 12 G\n12 999 X\n")
    analysis = chordpath.analyze(midi_song("C F G Am Dm E Bb Ab"))
    corrected = analysis.with_labels(tmp_path / "mine.lab")
    assert [s.chord.name for s in corrected.segments if s.given] == ["F", "G"]


def test_what_was_pinned_is_still_known_after_saving(tmp_path):
    analysis = chordpath.analyze(midi_song(), pin=[(2, 4, "Dm7")])
    analysis.write(tmp_path / "song.json")
    loaded = chordpath.load(tmp_path / "song.json")
    assert [s.chord.name for s in loaded.segments if s.given] == ["Dm7"]


def test_a_recordings_beats_convert_pins_in_quarters(tmp_path):
    recording = write_wav(tmp_path / "song.wav", progression())
    analysis = chordpath.analyze(recording, tempo=120, pin=[(4, 8, "F#m")], time="quarters")
    pinned = [(s.start_quarters, s.end_quarters) for s in analysis.segments if s.given]
    assert pinned == [pytest.approx((4, 8), abs=0.01)]


def test_pins_from_an_iterator_reach_every_worker(tmp_path):
    songs = [write_song(tmp_path / name) for name in ("a.mid", "b.mid")]
    results = chordpath.analyze_many(songs, jobs=2, pin=zip([0], [2], ["Dm"], strict=True))
    assert [analysis.segments[0].chord.name for _, analysis in results] == ["Dm", "Dm"]


def test_given_keys_still_change_under_a_chord_of_the_labels(tmp_path):
    (tmp_path / "keys.txt").write_text("0 3 C major\n3 8 F major\n")
    (tmp_path / "mine.lab").write_text("0 2 C\n2 4 Dm\n4 8 X\n")
    analysis = chordpath.analyze(midi_song(), key=tmp_path / "keys.txt")
    corrected = analysis.with_labels(tmp_path / "mine.lab")
    assert [(end, key.name) for _, end, key in corrected.keys] == [(3, "C major"), (8, "F major")]
