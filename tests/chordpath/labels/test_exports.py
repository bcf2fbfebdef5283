import csv
import json
import random
import sys
from fractions import Fraction
from itertools import pairwise

import mir_eval
import pytest
from music21 import converter, roman

import chordpath
from chordpath import ChordpathError
from chordpath.labels.exports import render
from chordpath.labels.exports.plain import cell, printable
from small_songs import analysis_of, timeline_of

TWO_BARS = timeline_of([(1, "4/4", 4), (2, "4/4", 4)])
PIECE = analysis_of(["N", "Bb7/D", "Eb", "Eb"], [0, 0.5, 2, 3, 4], "Eb Eb Eb Cm", TWO_BARS)


def test_lab_joins_a_chord_across_a_key_change():
    assert render(PIECE, "lab") == (
        "0.000000\t0.500000\tN\n0.500000\t2.000000\tBb:7/3\n2.000000\t4.000000\tEb:maj\n"
    )


def test_keys_in_quarters():
    expected = "0.000000\t6.000000\tEb:maj\n6.000000\t8.000000\tC:min\n"
    assert render(PIECE, "keys", "quarters") == expected


def test_csv_and_json_hold_the_same_values():
    rows = list(csv.DictReader(render(PIECE, "csv").splitlines()))
    document = json.loads(render(PIECE, "json"))
    assert ",".join(rows[1].values()) == "0.5,2.0,Bb:7/3,Bb7/D,Eb:maj,V65,1.0,1,2.0,major,V65"
    assert {name: str(document["segments"][1][name]) for name in rows[1]} == rows[1]
    assert [document[name] for name in ("key", "tempo_bpm", "metre")] == ["Eb:maj", 120, "4/4"]


def test_the_table_has_bars_only_where_they_are_known():
    assert str(PIECE).splitlines()[0] == "Eb major, 120 bpm, 4/4"
    assert str(PIECE).splitlines()[4].split() == ["0.50", "2.00", "1", "2", "Bb7/D", "V65", "1.00"]
    free = str(analysis_of(["C"], [0, 1], tuning_hz=442.0)).splitlines()
    assert free[0] == "C major, no steady beat, A = 442.0 Hz"
    assert "bar" not in free[2]


def test_rounding_never_makes_labels_overlap(tmp_path):
    import jams

    rng = random.Random(0)
    edges = [0.0]
    for _ in range(300):
        edges.append(edges[-1] + rng.choice([1e-8, rng.random(), 30 * rng.random()]))
    piece = analysis_of(["C", "G7", "F#7b5"] * 100, edges, "Am")
    piece.write(tmp_path / "a.lab")
    piece.write(tmp_path / "a.jams")
    intervals, _ = mir_eval.io.load_labeled_intervals(str(tmp_path / "a.lab"))
    assert intervals[0, 0] == 0
    assert (intervals[1:, 0] == intervals[:-1, 1]).all()
    assert (intervals[:, 1] > intervals[:, 0]).all()
    loaded = jams.load(str(tmp_path / "a.jams"), validate=True, strict=True)
    intervals, labels = loaded.annotations["chord", 0].to_interval_values()
    assert (intervals[1:, 0] >= intervals[:-1, 1]).all()
    assert set(labels) == {"C:maj", "G:7", "F#:7(*5,b5)"}
    assert [key.value for key in loaded.annotations["key_mode", 0].data] == ["A:minor"]


@pytest.mark.parametrize(
    ("bars", "quarters"),
    [
        ([(0, "3/4", 1, 2), (1, "3/4", 3), (2, "3/4", 2)], "0 1 5/2 4"),
        ([(0, "4/4", 3, 1), (1, "4/4", 4), (2, "4/4", 4)], "0 3 9"),
        ([(1, "4/4", 1, 3), (2, "4/4", 4)], "0 1 3"),
        ([(1, "4/4", 4), (2, "4/4", 3), (2, "4/4", 1, 3), (3, "4/4", 4)], "0 6 7 8 9"),
        ([(1, "4/4", 3), (2, "4/4", 1, 3), (3, "4/4", 4), (4, "4/4", 4)], "0 3 4 9"),
        (
            [(1, "4/4", 4), (2, "3/8", 1.5), (3, "6/8", 3), (4, "5/4", 5), (5, "2/2", 4)],
            "0 9/2 6 29/2",
        ),
        ([(1, "4/4", 4), (2, "3/4", 3), (3, "3/4", 3), (4, "3/4", 3)], "0 11"),
        ([(1, "2/4", 2), (2, "2/4", 2)], "0 1/3 2/3 7/6 5/4 25/12 31/8"),
        ([(7, "4/4", 4), (8, "4/4", 6.5), (12, "4/4", 2), (1, "4/4", 4)], "0 9 21/2 13"),
        ([(1, "12/16", 3), (2, "11/8", 5.5)], "0 1/4 8"),
    ],
)
def test_romantext_parses_at_the_right_offsets(bars, quarters):
    timeline, offsets = timeline_of(bars), [Fraction(q) for q in quarters.split()]
    names = ["Bb", "F7/A", "Gm", "Ebm", "Cm7", "D", "Bb/F"][: len(offsets)]
    edges = [float(offset) / 2 for offset in (*offsets, timeline.bars.end)]
    piece = analysis_of(names, edges, " ".join(["Bb", *["Bbm"] * (len(names) - 1)]), timeline)
    expected = [(q, s.chord.pitch_classes) for q, s in zip(offsets, piece.segments, strict=True)]
    read = read_romantext(render(piece, "rntxt"))
    assert [change for change in read if change[0] < timeline.bars.end] == expected


def read_romantext(text):
    """The offset and pitch classes at each change."""
    score = converter.parseData(text, format="romantext").flatten()
    assert all(numeral.quarterLength > 0 for numeral in score[roman.RomanNumeral])
    heard = [
        (Fraction(item.offset), frozenset(pitch.pitchClass for pitch in item.pitches))
        for item in score.getElementsByClass(["RomanNumeral", "Rest"])
    ]
    return [now for before, now in pairwise([(0, None), *heard]) if now[1] != before[1]]


def test_romantext_rests_and_titles():
    piece = analysis_of(["N", "C", "N"], [0, 1, 1.5, 4], timeline=TWO_BARS, title="a\nm1 V")
    assert read_romantext(render(piece, "rntxt")) == [(0, set()), (2, {0, 4, 7}), (3, set())]


@pytest.mark.sweep
def test_romantext_of_real_scores(data):
    for path in sorted((data / "when-in-rome" / "train").glob("*.mxl"))[::-12]:
        analysis = chordpath.analyze(path)
        read = dict(read_romantext(render(analysis, "rntxt")))
        read = [offset for offset in read if offset < analysis.timeline.bars.end]
        starts = [segment.start_quarters for segment in analysis.segments]
        assert all(min(abs(offset - start) for start in starts) < 0.04 for offset in read), path
        sounds = [segment.chord.pitch_classes for segment in analysis.segments]
        assert len(read) >= sum(a != b for a, b in pairwise(sounds)), path


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("a.rntxt", {}, "needs bars"),
        ("a.lab", {"time": "quarters"}, "no steady beat"),
        ("a.lab", {"time": "bars"}, "not a unit"),
        ("a.lab", {"format": "pdf"}, "not a format"),
        ("a.pdf", {}, "extension"),
    ],
)
def test_what_cannot_be_written_leaves_nothing(tmp_path, name, options, cause):
    with pytest.raises(ChordpathError, match=cause):
        analysis_of(["C"], [0, 1]).write(tmp_path / name, **options)
    assert not list(tmp_path.iterdir())


def test_text_stays_text():
    assert printable("a\x1b[2J\nb\udce9\u202e") == r"a\x1b[2J\nb\udce9\u202e"
    assert [cell(text) for text in ("=1+1", " @x", "a;-b", "a-b")] == [
        "'=1+1",
        "' @x",
        "a;'-b",
        "a-b",
    ]
    assert "\x1b" not in str(analysis_of(["C"], [0, 1], title="\x1b]0;x\a"))


def test_intervals_are_mir_evals():
    intervals, labels = PIECE.to_intervals()
    assert (intervals.tolist(), labels) == ([[0, 0.5], [0.5, 2], [2, 4]], ["N", "Bb:7/3", "Eb:maj"])
    assert mir_eval.chord.evaluate(intervals, labels, intervals, labels)["tetrads_inv"] == 1


def test_grids_give_each_beat_and_bar_its_longest_chord():
    bars = timeline_of([(0, "6/8", 0.5, 2.5), (1, "6/8", 3), (2, "3/4", 3)])
    piece = analysis_of(["G", "C", "F", "Dm", "G7"], [0, 0.25, 0.6, 1.75, 2.5, 3.25], "C", bars)

    def grid(per):
        table = piece.to_dataframe(per, time="quarters")
        assert table.to_csv(index=False, lineterminator="\n") == render(
            piece, f"{per}s", "quarters"
        )
        return table[["start", "bar", "name"]].to_numpy().tolist()

    assert grid("bar") == [[0, 0, "G"], [0.5, 1, "F"], [3.5, 2, "Dm"]]
    assert grid("beat") == [
        *([0, 0, "G"], [0.5, 1, "F"], [2, 1, "F"]),
        *([3.5, 2, "Dm"], [4.5, 2, "Dm"], [5.5, 2, "G7"]),
    ]
    assert len(piece.to_dataframe()) == 5
    with pytest.raises(ChordpathError, match="no steady beat"):
        analysis_of(["C"], [0, 1]).to_dataframe("bar")


def test_pandas_is_optional(monkeypatch):
    monkeypatch.setitem(sys.modules, "pandas", None)
    with pytest.raises(ImportError, match="pip install pandas"):
        PIECE.to_dataframe()
