import re
import subprocess
from itertools import groupby

import numpy as np
import pytest

from chordpath import Chord, ChordpathError
from chordpath.views.sheet import lay_out
from chordpath.views.transposition import Transposition
from chordpath_core.theory.vocabulary import load_vocabulary
from small_songs import analysis_of, run, timeline_of, write_song


def piece(music, bars=None, keys="C", **fields):
    """From words like `G7:2`, a chord and its length in quarters, which is 4 unless given."""
    names, lengths = zip(*((*word.split(":"), 4)[:2] for word in music.split()), strict=True)
    quarters = np.cumsum([0, *map(float, lengths)])
    bars = bars or [(number + 1, "4/4", 4) for number in range(round(quarters[-1] / 4))]
    return analysis_of(names, (quarters / 2).tolist(), keys, timeline_of(bars), **fields)


def lines(chart):
    """The chart after its heading, with runs of spaces closed up."""
    return [" ".join(line.split()) for line in chart.partition("\n\n")[2].splitlines() if line]


def test_a_chart_has_its_facts_and_then_four_bars_to_a_line():
    assert piece("C Am:2 Am7/G:2 F G7:3 G7/B:1 C:8", title="Song").chart() == (
        "Song\n"
        "Key: C major   Tempo: 120 bpm   Time: 4/4\n"
        "\n"
        "1  | C        | Am . Am7/G . | F        | G7 . . G7/B |\n"
        "5  | C        | C            |\n"
    )


@pytest.mark.parametrize(
    ("music", "expected"),
    [
        ("C:3.5 G:4.5", ["1 | C | G |"]),  # pushed
        ("C:4.3 G:3.7", ["1 | C | G |"]),  # late
        ("C:0.5 Dm:0.5 G:2.5 G7:0.5 C", ["1 | C~Dm G . .~G7 | C |"]),
        ("C:3 N:1 C:3 N:1 G", ["1 | C | C | G |"]),  # a breath is not a silence
        ("C:2 N:2 N G", ["1 | C . N.C. . | N.C. | G |"]),
        ("C G N:24 F N:12", ["1 | C | G |", "3 | N.C. | (6 bars)", "9 | F |"]),
        ("N:8 C F G C F", ["1 | N.C. | (2 bars)", "3 | C | F | G | C |", "7 | F |"]),
        ("N:3 G:1 C F G C", ["1 | G | (pickup)", "2 | C | F | G | C |"]),
        ("N:0.5 C:3.5 G", ["1 | N.C. C . . | G |"]),
    ],
)
def test_where_chords_and_silences_are_written(music, expected):
    assert lines(piece(music).chart()) == expected


@pytest.mark.parametrize(
    ("music", "bars", "expected"),
    [
        ("G:0.5 C", [(0, "4/4", 0.5, 3.5), (1, "4/4", 4)], ["0 | G | (pickup)", "1 | C |"]),
        ("N:1 C", [(0, "4/4", 1, 3), (1, "4/4", 4)], ["1 | C |"]),
        ("C:1.5 G:4.5", [(1, "6/8", 3), (2, "6/8", 3)], ["1 | C G | G |"]),
        ("C:3 G:1 C", [(1, "4/4", 3), (1, "4/4", 1, 3), (2, "4/4", 4)], ["1 | C . . G | C |"]),
        ("C:3 G:2", [(1, "3/4", 3), (2, "3/4", 2)], ["1 | C | G . |"]),
    ],
)
def test_pickups_compound_time_and_split_bars(music, bars, expected):
    assert lines(piece(music, bars).chart()) == expected


def test_a_new_key_or_metre_stands_over_its_place():
    bars = [(1, "4/4", 4), (2, "2/4", 2), (3, "4/4", 4), (4, "4/4", 4)]
    song = piece("C G:2 C:2 A7:2 D:4", bars, "C C C D D")
    *_, marks, chords, numerals = song.chart(roman=True).splitlines()
    assert marks.split() == ["2/4", "4/4", "[D", "major]"]
    assert marks.index("2/4") == chords.index("G") == numerals.index("V")
    assert marks.index("[D") == chords.index("A7") == numerals.index("V7")
    assert "{time: 2/4}" in song.chart("chordpro")
    assert "{key: D}\n{comment: Key: D major from A7}\n" in song.chart("chordpro")


def test_without_a_beat_there_are_times_and_no_bars():
    song = analysis_of(["N", "C", "G", "N", "Am", "N"], [0, 1, 3.5, 65, 80, 84, 90])
    assert "Key: C major   No steady beat" in song.chart()
    assert lines(song.chart()) == ["0:01 0:03", "C G", "1:05", "N.C. (15 seconds)", "1:20", "Am"]
    assert "[C]0:01   [G]0:03\n" in song.chart("chordpro")


@pytest.mark.parametrize("format", ["text", "chordpro", "html"])
def test_silence_says_so(format):
    assert "No chords found." in piece("N:16").chart(format)


def test_a_crowded_line_is_halved_to_fit_the_page():
    chart = piece("F#m7b5/C:1 B7/D#:1 Em7/G:1 C#dim7:1 " * 4).chart()
    assert [line.count("|") for line in lines(chart)] == [3, 3]
    assert max(map(len, chart.splitlines())) <= 80


@pytest.mark.parametrize(
    ("choices", "heading", "chords"),
    [
        ({}, "Key: F major", "F Bb C7/E Dm"),
        ({"transpose": -1}, "Key: E major", "E A B7/D# C#m"),
        ({"transpose": 3}, "Transposed up 3 semitones.", "Ab Db Eb7/G Fm"),
        ({"capo": 3}, "Capo 3: play these D major shapes as written, which", "D G A7/C# Bm"),
        ({"capo": 2, "transpose": 4}, "sound in A major.", "G C D7/F# Em"),
        ({"capo": 2, "transpose": 2}, "F major shapes", "F Bb C7/E Dm"),
    ],
)
def test_transposing_and_the_capo(choices, heading, chords):
    chart = piece("F A# C7/E Dm", keys="F").chart(roman=True, **choices)
    assert heading in chart
    assert lines(chart) == [f"1 | {' | '.join(chords.split())} |", "I IV V65 vi"]


@pytest.mark.parametrize(
    ("music", "key", "fret"),
    [("Ab Db Eb Fm", "Ab", 1), ("Bb Eb F Gm", "Bb", 3), ("G C D", "G", 0), ("E7 A7 B7", "E", 0)],
)
def test_the_easiest_capo_leaves_open_chords(music, key, fret):
    song = piece(music, keys=key)
    assert song.chart(capo="auto") == song.chart(capo=fret)


def test_names_and_numerals_are_those_that_players_know():
    assert lines(piece("G#m Fm7 E", keys="G#m").chart()) == ["1 | G#m | Fm7 | E |"]
    assert lines(piece("F#m Fdim", keys="F#m").chart()) == ["1 | F#m | E#dim |"]
    assert lines(piece("Gb B", keys="Gb").chart()) == ["1 | Gb | Cb |"]
    assert lines(piece("C F7 C Bb7").chart(roman=True))[1] == "I IV7 I bVII7"


def test_chordpro_gives_the_shapes_and_their_key_beside_the_capo():
    chart = piece("Cm Fm:2 G7:2", keys="Cm", title="Song").chart("chordpro", capo=3)
    assert chart.startswith("{title: Song}\n{key: Am}\n{capo: 3}\n{tempo: 120}\n{time: 4/4}\n")
    assert lines(chart) == ["| [Am]/ / / / | [Dm]/ / [E7]/ / |"]


def test_the_original_chordpro_program_transposes_every_chord(program, tmp_path):
    (path := tmp_path / "song.cho").write_text(piece("C Am:2 F:2 G7").chart("chordpro"))
    drawn = subprocess.run([program("chordii"), "-G", "-x", "2", path], capture_output=True)
    assert re.findall(rb"\(([A-G]\w*)\) show", drawn.stdout) == [b"D", b"Bm", b"G", b"A7"]


def test_a_title_stays_text():
    song = piece("C", title='a}\n{image: x} <img src="x"> %{user} [G] \x1b[2J\\')
    title, key, *_ = song.chart("chordpro").splitlines()
    assert re.fullmatch(r"\{title: [^{}<>\[\]\\]+\}", title)
    assert key == "{key: C}"
    assert "\x1b" not in song.chart()
    assert "<img" not in song.chart("html")


@pytest.mark.parametrize(
    ("name", "music", "expected"),
    [
        ("a.mid", "N:1" + " C G" * 6 + " C:3", "1 | C | G | C | G |"),
        ("a.mid", "N:2.75" + " C G:2 F:2" * 6 + " C:1.25", "1 | C | G . F . | C | G . F . |"),
        ("a.mid", "C:3.5" + " G C" * 6 + " G:0.5", "1 | C | G | C | G |"),
        ("a.mxl", "N:1" + " C G" * 6 + " C:3", "1 | N.C. C . . | C G . . | G C . . | C G . . |"),
    ],
)
def test_only_a_midi_file_has_its_barlines_moved(tmp_path, name, music, expected):
    chart = piece(music, source=tmp_path / name).chart()
    assert lines(chart)[0] == expected
    assert ("Barlines moved" in chart) == (name == "a.mid" and music[0] == "N")


@pytest.mark.parametrize("seed", range(20))
def test_no_chord_is_lost_reordered_or_moved_by_more_than_a_beat(seed):
    random, vocabulary = np.random.default_rng(seed), load_vocabulary("full")
    chords = [vocabulary[index] for index in random.integers(len(vocabulary) - 1, size=40)]
    chords = [Chord.parse("N") if random.random() < 0.2 else chord for chord in chords]
    edges = np.append(0, np.cumsum(random.choice([0.05, 0.25, 0.4, 1, 2, 9], size=40)))
    bars = [(number + 1, "3/4", 3) for number in range(int(edges[-1] / 1.5) + 1)]
    song = analysis_of(chords, edges.tolist(), timeline=timeline_of(bars) if seed % 4 else None)
    shift = int(random.integers(-11, 12))
    written = []
    for line in lay_out(song, Transposition(shift)).lines:
        for bar in line.bars:
            for place, beat in enumerate(bar.beats):
                for symbol in (s for s in beat if s and s.chord and not s.restated):
                    written.append(symbol.chord.transposed(-shift).pitch_classes)
                    assert not re.search("bb|##", symbol.chord.name)
                    if song.timeline and bar.whole:
                        assert abs(3 * (int(bar.label) - 1) + place - 2 * symbol.seconds) < 1
    played = [chord.pitch_classes for chord in chords if chord]
    assert [notes for notes, _ in groupby(written)] == [notes for notes, _ in groupby(played)]
    assert all(song.chart(format, roman=True) for format in ("text", "chordpro", "html"))


@pytest.mark.parametrize(
    "choices", [{"capo": -1}, {"transpose": 0.5}, {"format": "pdf"}, {"bars_per_line": 0}]
)
def test_python_refuses_what_makes_no_chart(choices):
    with pytest.raises(ChordpathError, match=str(*choices.values())):
        piece("C").chart(**choices)


def test_the_command_prints_and_writes_by_extension(tmp_path):
    song = write_song(tmp_path / "song.mid")
    printed = run("chart", song, "--model", "textbook", "--transpose", "-2", "--bars-per-line", 2)
    assert lines(printed.stdout) == ["1 | Bb | Eb |", "3 | F | Bb |"]
    for name, opening in [("a.txt", "song\n"), ("a.CHO", "{title: song}"), ("a.html", "<!doc")]:
        assert run("chart", song, "-o", tmp_path / name).exit_code == 0
        assert (tmp_path / name).read_text().startswith(opening)


def test_corrected_labels_take_the_place_of_the_analysis(tmp_path):
    song, labels = write_song(tmp_path / "song.mid"), tmp_path / "fixed.txt"
    labels.write_text("0 2.03 C\n2.03 4 Dm7\n4 5 A#\n5 6 G7\n6 8 C:maj\n")
    assert lines(run("chart", song, "--labels", labels).stdout) == ["1 | C | Dm7 | Bb . G7 . | C |"]
    refused = run("chart", song, "--labels", labels, "-o", labels)
    assert (refused.exit_code, labels.read_text()[:6]) == (1, "0 2.03")


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        (["song.mid", "--capo", "12"], 2, "not a fret"),
        (["song.mid", "-o", "chart.pdf"], 2, "use .txt, .cho or .html"),
        (["song.lab"], 2, "--labels song.lab"),
        (["song.mid"], 1, "song.mid: no such file"),
    ],
)
def test_a_wrong_call_gets_one_line(tmp_path, monkeypatch, arguments, status, words):
    monkeypatch.chdir(tmp_path)
    result = run("chart", *arguments)
    assert (result.exit_code, len(result.stderr.splitlines())) == (status, 1)
    assert words in result.stderr
