import math

import pytest

from chordpath import Chord, ChordpathError, Key
from chordpath.labels.reading import read_chords, read_keys, read_labels
from small_songs import analysis_of, timeline_of

A_MINOR, B_FLAT, G7 = map(Chord.parse, ("A:min", "Bb:maj", "G:7"))


def saved(tmp_path, text, encoding="utf-8"):
    path = tmp_path / "song.lab"
    path.write_bytes(text.encode(encoding))
    return path


@pytest.mark.parametrize(
    "text",
    [
        "0.0\t1.5\tA:min\n1.5\t3.0\tBb:maj\n3.0\t4.0\tG:7\n",
        "0 1.5 Am\r\n1.5  3 B♭\r\n\r\n3 4 G7",
        "0 1.5\tA minor\n1.5 3\tBb\n3 4\tG 7\n",
        "\ufeffMy song\n2 verses\nStart;End;Label\n0;1,5;Am\n1,5;3;Bb\n3;4;G7\n",
        '"Chord","End (s)","Start (s)"\nAm,1.5,0\nBb,3,1.5\nG7,4,3\n',
        "0.0\t1.5\tAm\n\\\t100.0\t200.0\n1.5\t3.0\tBb\n\\\t-1\t-1\n3.0\t4.0\tG7\n",
        "0.0,0,1.5,Am\n1.5,1,1.5,Bb\n3.0,2,1.0,G7\n",
        "TIME,VALUE,DURATION,LABEL\n0.0,0,1.5,Am\n1.5,1,1.5,Bb\n3.0,2,1.0,G7\n",
        '"song.wav",0.0,1.5,"Am"\n,1.5,1.5,"Bb"\n,3.0,1.0,"G7"\n',
        "0:00 0:01.5 Am\n0:01.5 0:03 Bb\n0:03 0:04 G7\n",
        ",start,end,label\n0,0,1.5,Am\n1,1.5,3,Bb\n2,3,4,G7\n",
        ",0,1,2\n0,0,1.5,Am\n1,1.5,3,Bb\n2,3,4,G7\n",
        "0\t0\tAm\n1.5\t3\tBb\n3\t3\tC\n3\t4\tG7\n4\t4\tN\n",
        "# made by ear\nsep=;\n\uff10\uff0e0;1.5;Am\n1.5;3;Bb\n3;4;G7\n",
        "key,start,end,chord\nrow1,0,1.5,Am\nrow2,1.5,3,Bb\nrow3,3,4,G7\n",
        "3 4 G7\n0 1.5 Am\n1.49 3 Bb\n",
        "start,end,chord,name,key\n0,1.5,A:min,Am,C:maj\n1.5,3,Bb:maj,Bb,\n3,4,G:7,G7,C:maj\n",
    ],
)
def test_spans_as_people_save_them(tmp_path, text):
    assert [*read_chords(saved(tmp_path, text))] == [
        (0, 1.5, A_MINOR),
        (1.5, 3, B_FLAT),
        (3, 4, G7),
    ]


@pytest.mark.parametrize(
    "text",
    [
        '0.000000000,"Am"\n1.500000000,"Bb"\n',
        "0.0\t0.0\tAm\n1.5\t1.5\tBb\n",
        " 0.000000000: Am\n 1.500000000: Bb\n",
        "time,label\n0,Am\n1.5,Bb\n",
    ],
)
def test_an_instant_lasts_until_the_next(tmp_path, text):
    assert [*read_chords(saved(tmp_path, text))] == [(0, 1.5, A_MINOR), (1.5, math.inf, B_FLAT)]


def test_gaps_are_no_chord_and_x_is_unscored(tmp_path):
    labels = read_chords(saved(tmp_path, "1 2 X\n3 4 Am\n", "utf-16"))
    assert [*labels] == [(1, 2, None), (2, 3, Chord.parse("N")), (3, 4, A_MINOR)]


def test_keys(tmp_path):
    labels = read_keys(saved(tmp_path, "0\t1\tSilence\n1\t2\tKey\tA:minor\n2\t3\tB♭ major\n"))
    assert [key for _, _, key in labels] == [None, Key.parse("Am"), Key.parse("Bb")]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("0 1 C\n1 2 H7\n", "line 2: 'H7' is not a chord"),
        ("0 am\n1 C\n", "line 1: 'am' is not a chord"),
        ("0 1\n1 2 C\n", "line 1: has times but no label"),
        ("0 1 C\none 2 C\n", "line 2: 'one' is not a time"),
        ("O\t1\tC\n1\t2\tG\n", "line 1: 'O' is not a time"),
        ("#REF!\t1\tC\n1\t2\tG\n", "line 1: '#REF!' is not a time"),
        ("\t1\tC\n1\t2\tG\n", "line 1: has one time where"),
        ("0 1 C\n5 2 C\n7 9 C", "line 2: ends at 2, before"),
        ("0.0 Cmajor7th!\n1.5 G\n", "line 1: .* is not a chord"),
        ("O.0 Am\n1.5 G\n", "line 1: 'O.0' is not a time"),
        ("0.0s 1.5s Am\n1.5 3 G\n", "line 1: '0.0s' is not a time"),
        ("My song\n0.o\t1.5\tAmm!\n1.5\t3\tG\n", "line 2: '0.o' is not a time"),
        ("0.0 1.5Am\n1.5 3 G\n", "line 1: "),
        ("0.0-1.5 Am\n1.5 3 G\n", "line 1: '0.0-1.5' is not a time"),
        ("0 Quux\n1 Quux\n", "line 1: 'Quux' is not a chord"),
        ("start_frame,end_frame,chord\n0,43,C\n", "line 1: its times are in frame"),
        ("Start (ms),End (ms),Chord\n0,430,C\n", "line 1: its times are in ms"),
        ("0 1e12 C\n", "the limit is 12"),
        ("some words\n", "holds no labels"),
        ("", "empty"),
    ],
)
def test_faults_are_named(tmp_path, text, cause):
    with pytest.raises(ChordpathError, match=f"song.lab: .*{cause}"):
        read_chords(saved(tmp_path, text))


def test_labels_take_the_place_of_the_chords(tmp_path):
    timeline = timeline_of([(1, "4/4", 4), (2, "4/4", 4)])
    like = analysis_of(["C", "F"], [0, 2, 4], "C F", timeline, title="Song")
    in_seconds = like.with_labels(saved(tmp_path, "0.667 D7\n2.000 C7\n9 F\n"))
    in_quarters = like.with_labels(saved(tmp_path, "1.333333 D7\n4 C7\n"), "quarters")
    for analysis in (in_seconds, in_quarters):
        assert [(s.chord.name, s.roman, s.bar, s.beat) for s in analysis.segments] == [
            ("N.C.", None, 1, 1),
            ("D7", "V7/V", 1, 2.33333),
            ("C7", "V7", 2, 1),
        ]
        assert (analysis.duration, analysis.title) == (4, "Song")
    with pytest.raises(ChordpathError, match="after the end"):
        like.with_labels(saved(tmp_path, "9 10 C\n"))


def test_a_mistyped_end_does_not_swallow_the_labels_after_it(tmp_path):
    with pytest.raises(ChordpathError, match="from 10 to 20 lies inside one that ends at 100"):
        read_chords(saved(tmp_path, "0 100 C\n10 20 G\n20 30 F\n"))


@pytest.mark.parametrize("separator", [" ", ",", "\t", ";"])
def test_a_comma_in_a_harte_label_splits_nothing(tmp_path, separator):
    labels = ["C:7(b9,13)", "G:sus4(b7,9)/5"]
    text = "".join(f"{n}{separator}{n + 1}{separator}{c}\n" for n, c in enumerate(labels))
    assert list(map(str, read_chords(saved(tmp_path, text)).values)) == labels


@pytest.mark.parametrize("title", ["Song in C", "12 Bar Blues", "Prelude No. 1 in C", "1999"])
def test_a_title_is_no_label_even_where_the_labels_start_late(tmp_path, title):
    assert [*read_chords(saved(tmp_path, f"{title}\n1 2 Am\n"))] == [(1, 2, A_MINOR)]


def test_a_header_may_state_quarters(tmp_path):
    path = saved(tmp_path, "start_quarters,end_quarters,chord\n0,4,Am\n")
    assert read_labels(path).time == "quarters"


@pytest.mark.parametrize(
    ("name", "size", "limit"),
    [
        ("a.lab", 32 * 2**20, "32 MB"),
        ("a.lab", 1_000_000, "1,000,000 lines"),
        ("a.jams", 64 * 2**20, "64 MB"),
        ("a.rntxt", 4 * 2**20, "4 MB"),
    ],
)
def test_a_file_past_its_limit_is_refused(tmp_path, name, size, limit):
    (tmp_path / name).write_bytes(b"\n" * (size + 1))
    with pytest.raises(ChordpathError, match=f"{name}: holds more than the limit of {limit}"):
        read_labels(tmp_path / name)
