import re
import subprocess
from dataclasses import replace
from itertools import groupby

import numpy as np
import pytest

from chordpath import Chord, ChordpathError
from chordpath.views.diagrams import diagram
from chordpath.views.notation import Style, written_bars
from chordpath.views.transposition import Transposition
from chordpath_core.theory.vocabulary import EXTENDED_QUALITIES, load_vocabulary, on_every_root
from small_songs import analysis_of, run, timeline_of, write_song


def piece(music, bars=None, keys="C", **fields):
    """From words like `G7:2`, a chord and its length in quarters, which is 4 unless given."""
    names, lengths = zip(*((*word.split(":"), 4)[:2] for word in music.split()), strict=True)
    quarters = np.cumsum([0, *map(float, lengths)])
    bars = bars or [(number + 1, "4/4", 4) for number in range(round(quarters[-1] / 4))]
    fields.setdefault("known_sections", ())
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
    song = analysis_of(
        ["N", "C", "G", "N", "Am", "N"], [0, 1, 3.5, 65, 80, 84, 90], known_sections=()
    )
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
    assert lines(piece("A7 E#dim7 A", keys="D").chart()) == ["1 | A7 | Fdim7 | A |"]
    assert lines(piece("A Fdim7 F#m", keys="A").chart()) == ["1 | A | E#dim7 | F#m |"]
    assert lines(piece("Gdim7/Db G#m", keys="G#m").chart()) == ["1 | Gdim7/C# | G#m |"]
    assert lines(piece("Gdim7/Db Fm", keys="Fm").chart()) == ["1 | Gdim7/Db | Fm |"]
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


def test_a_chart_keeps_the_bars_of_the_analysis(tmp_path):
    chart = piece("N:1" + " C G" * 6 + " C:3", source=tmp_path / "a.mid").chart()
    assert lines(chart)[:2] == [
        "1 | N.C. C . . |",
        "2 |: C G . . | G C . . | C G . . | G C . . :| x3",
    ]


def test_brief_doubtful_chords_between_beats_are_not_written():
    song = piece("D:0.5 A:0.5 G:2.5 A:0.25 G:0.25 C")
    doubtful = replace(song, segments=tuple(replace(s, confidence=0.5) for s in song.segments))
    assert lines(doubtful.chart()) == ["1 | D G . . | C |"]
    assert lines(song.chart()) == ["1 | D~A G . .~A~G | C |"]


def test_compound_time_is_counted_in_dotted_beats():
    chart = piece("C:3 F:1.5 G:7.5", [(1, "12/8", 6), (2, "12/8", 6)]).chart()
    assert "Tempo: 80 bpm (dotted quarter)   Time: 12/8" in chart
    assert lines(chart) == ["1 | C . F G | G |"]


def test_nashville_numbers_stay_as_they_are_in_any_key():
    song = piece("G Em7 D/F#:2 F:2 D7", keys="G")
    for choices in ({}, {"transpose": 3}, {"capo": 5}):
        assert lines(song.chart(nashville=True, **choices)) == ["1 | 1 | 6m7 | 5/7 . b7 . | 5(7) |"]
    assert "<b>5<sup>7</sup></b>" in song.chart("html", nashville=True)
    assert "[Em7]6m7 / / /" in song.chart("chordpro", nashville=True)


@pytest.mark.parametrize(
    ("diagrams", "instrument", "chords"),
    [
        (None, "guitar", "C G"),
        ("ukulele", "ukulele", "C G"),
        ("piano", "piano", "Eb Bb"),
        ("none", "", ""),
    ],
)
def test_diagrams_show_each_chord_once_and_follow_the_capo(diagrams, instrument, chords):
    chart = piece("Eb Bb Eb N:8 Eb", keys="Eb").chart("html", capo=3, diagrams=diagrams)
    expected = [diagram(Chord.parse(name), instrument) for name in chords.split()]
    assert re.findall("<svg.*?</svg>", chart) == expected


@pytest.mark.parametrize(
    ("name", "own", "title"),
    [
        ("jonathan-coulton-code-monkey.ogg", "", "Jonathan Coulton Code Monkey"),
        ("don't_stop.mp3", "don't_stop", "Don't Stop"),
        ("op10-3.mxl", "", "op10-3"),
        ("Ob-La-Di_take_2.wav", "", "Ob-La-Di take 2"),
        ("a.mid", "the  long-way\nhome", "the long-way home"),
    ],
)
def test_a_file_name_is_made_into_a_title(tmp_path, name, own, title):
    assert piece("C", source=tmp_path / name, title=own).chart().splitlines()[0] == title


def test_chordpro_has_no_white_key_with_an_accidental():
    assert "| [Gb]/ / [B]/ / |" in piece("Gb:2 Cb:2", keys="Gb").chart("chordpro")
    chart = piece("F#m C#7/E# G#/B# E#dim", keys="F#m").chart("chordpro")
    assert re.findall(r"\[(.*?)\]", chart) == ["F#m", "C#7/F", "G#/C", "Fdim"]
    assert "{key: B}" in piece("Cb", keys="Cb").chart("chordpro")


def test_every_extended_name_survives_the_original_chordpro_program(program, tmp_path):
    shapes = [f"{quality}{bass}" for quality in EXTENDED_QUALITIES for bass in ("", "/b7")]
    chords = [on_every_root(shape)[index % 12] for index, shape in enumerate(shapes)]
    bars = [(number + 1, "4/4", 4) for number in range(len(chords))]
    song = analysis_of(chords, range(0, 2 * len(bars) + 1, 2), "C", timeline_of(bars))
    (path := tmp_path / "song.cho").write_text(song.chart("chordpro", full=True))
    drawn = subprocess.run([program("chordii"), "-G", "-x", "2", path], capture_output=True)
    names = re.findall(r"\(([A-G]\S+|[A-G])\) show", drawn.stdout.decode("latin-1"))
    for name, chord in zip(names, chords, strict=True):
        assert (
            Chord.parse(name.replace("\\", "")).pitch_classes == chord.transposed(2).pitch_classes
        )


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
    sounding = None
    for bar in written_bars(song, Style(Transposition(shift))):
        for place, beat in enumerate(bar.beats):
            for symbol in (s for s in beat if s and s.chord):
                written.append(notes := symbol.chord.transposed(-shift).pitch_classes)
                assert not re.search("bb|##", symbol.name)
                if song.timeline and bar.whole and notes != sounding:
                    starts = [s.start for s in song.segments if s.chord.pitch_classes == notes]
                    assert min(abs(2 * (bar.seconds - start) + place) for start in starts) < 1
                sounding = notes
    played = [chord.pitch_classes for chord in chords if chord]
    assert [notes for notes, _ in groupby(written)] == [notes for notes, _ in groupby(played)]
    assert all(song.chart(format, roman=True) for format in ("text", "chordpro", "html"))


@pytest.mark.parametrize(
    "choices",
    [
        {"capo": -1},
        {"transpose": 0.5},
        {"format": "pdf"},
        {"bars_per_line": 0},
        {"diagrams": "banjo"},
        {"diagrams": "piano"},
    ],
)
def test_python_refuses_what_makes_no_chart(choices):
    with pytest.raises(ChordpathError, match=str(*choices.values())):
        piece("C").chart(**choices)


def test_the_command_prints_and_writes_by_extension(tmp_path):
    song = write_song(tmp_path / "song.mid")
    printed = run("chart", song, "--model", "textbook", "--transpose", "-2", "--bars-per-line", 2)
    assert lines(printed.stdout) == ["1 | Bb | Eb |", "3 | F | Bb |"]
    for name, opening in [("a.txt", "Song\n"), ("a.CHO", "{title: Song}"), ("a.html", "<!doc")]:
        assert run("chart", song, "-o", tmp_path / name).exit_code == 0
        assert (tmp_path / name).read_text().startswith(opening)


def test_a_chart_is_replaced_only_by_force(tmp_path):
    song, chart = write_song(tmp_path / "song.mid"), tmp_path / "song.txt"
    chart.write_text("mine")
    assert (run("chart", song, "-o", chart).exit_code, chart.read_text()) == (1, "mine")
    assert run("chart", song, "-o", chart, "--force").exit_code == 0
    assert chart.read_text().startswith("Song")


def test_corrected_labels_take_the_place_of_the_analysis(tmp_path):
    song, labels = write_song(tmp_path / "song.mid"), tmp_path / "fixed.txt"
    labels.write_text("0 2.03 C\n2.03 4 Dm7\n4 5 A#\n5 6 G7\n6 8 C:maj\n")
    assert lines(run("chart", song, "--labels", labels).stdout) == ["1 | C | Dm7 | A# . G7 . | C |"]
    refused = run("chart", song, "--labels", labels, "-o", labels)
    assert (refused.exit_code, labels.read_text()[:6]) == (1, "0 2.03")


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        (["song.mid", "--capo", "12"], 2, "not a fret"),
        (["song.mid", "-o", "chart.pdf"], 2, "use .txt, .cho or .html"),
        (["song.mid", "--diagrams", "piano"], 2, "Only an HTML chart"),
        (["song.lab"], 2, "--labels song.lab"),
        (["song.mid"], 1, "song.mid: no such file"),
    ],
)
def test_a_wrong_call_gets_one_line(tmp_path, monkeypatch, arguments, status, words):
    monkeypatch.chdir(tmp_path)
    result = run("chart", *arguments)
    assert (result.exit_code, len(result.stderr.splitlines())) == (status, 1)
    assert words in result.stderr


def test_the_users_own_chords_keep_their_spelling_and_are_never_flicker():
    found = piece("C:2.5 D:0.5 C:1 A#m7")
    doubtful = [replace(segment, confidence=0.3) for segment in found.segments]
    own = replace(found, segments=tuple(replace(segment, given=True) for segment in doubtful))
    assert lines(replace(found, segments=tuple(doubtful)).chart()) == ["1 | C | Bbm7 |"]
    assert lines(own.chart()) == ["1 | C . .~D C | A#m7 |"]
    assert "Cm7" in own.chart(transpose=2)
