"""What chordpath writes, it reads back."""

import json
import pickle
from dataclasses import replace
from pathlib import Path

import pytest
from music21 import corpus

import chordpath
from chordpath import Chord, ChordpathError, Key, Section
from chordpath.labels.exports import render
from chordpath.labels.reading import read_chords, read_keys
from chordpath_core.theory.key import SCALES
from chordpath_core.theory.vocabulary import EXTENDED_QUALITIES
from small_songs import analysis_of, timeline_of

MUSIC = Path(__file__).parents[3] / "examples" / "music"
TWO_BARS = timeline_of([(1, "4/4", 4), (2, "4/4", 4)])


@pytest.fixture(scope="module", params=["song.mid", "song.ogg", "bwv66.6"])
def analysis(request):
    is_file = request.param.startswith("song")
    return chordpath.analyze(MUSIC / request.param if is_file else corpus.parse(request.param))


@pytest.mark.parametrize("time", ["seconds", "quarters"])
def test_load_restores_the_whole_analysis(analysis, tmp_path, time):
    analysis.write(tmp_path / "a.json", time=time)
    loaded = pickle.loads(pickle.dumps(chordpath.load(tmp_path / "a.json")))
    for format in ("json", "rntxt", "bars", "beats"):
        assert render(loaded, format, time) == render(analysis, format, time)
    assert (str(loaded), loaded.chart()) == (str(analysis), analysis.chart())


@pytest.mark.parametrize("name", ["a.json", "a.jams", "a.rntxt", "a.csv"])
def test_every_format_scores_as_the_analysis_does(analysis, tmp_path, name):
    analysis.write(tmp_path / name)
    for sides in ((analysis, tmp_path / name), (tmp_path / name, analysis)):
        figures = chordpath.evaluate(*sides)
        assert min(figures["exact"], figures["key"]) > (97 if name == "a.rntxt" else 99.99)


def every_quality():
    chords = [Chord.parse(f"{root}:{quality}") for quality in EXTENDED_QUALITIES for root in "CD"]
    chords += map(Chord.parse, ("F/G", "Am7/C", "C7/Bb", "N"))
    bars = timeline_of([(number + 1, "4/4", 4) for number in range(len(chords))])
    return analysis_of(chords, [2 * n for n in range(len(chords) + 1)], "C", bars)


@pytest.mark.parametrize("name", ["a.lab", "a.csv", "a.json", "a.jams", "a.rntxt"])
def test_every_name_is_read_back(tmp_path, name):
    piece = every_quality()
    piece.write(tmp_path / name)
    assert list(read_chords(tmp_path / name).values) == list(piece.chords.values)


def test_jams_takes_every_name_and_scale_and_the_sections():
    piece = every_quality()
    keys = [Key.parse(f"E {scale}") for scale in SCALES] * 20
    segments = tuple(replace(s, key=key) for s, key in zip(piece.segments, keys, strict=False))
    jam = replace(piece, segments=segments, known_sections=(Section(0, 8, "A"),)).to_jams()
    assert jam.validate(strict=True)
    assert [tuple(o)[:3] for o in jam.annotations["segment_open", 0]] == [(0, 8, "A")]


@pytest.mark.parametrize("name", ["a.csv", "a.json", "a.jams"])
@pytest.mark.parametrize("scale", SCALES)
def test_scales_are_read_back(tmp_path, name, scale):
    piece, key = analysis_of(["C"], [0, 1]), Key.parse(f"C {scale}")
    replace(piece, segments=(replace(piece.segments[0], key=key),)).write(tmp_path / name)
    assert list(read_keys(tmp_path / name).values) == [key]


def test_sections_are_not_searched_for_unless_they_are_written():
    piece = analysis_of(["C", "G"], [0, 2, 4], timeline=TWO_BARS)
    for format in ("lab", "keys", "csv", "bars"):
        render(piece, format)
    assert "sections" not in vars(piece)


def test_load_takes_a_label_file_and_json_without_a_timeline(tmp_path):
    assert chordpath.load(MUSIC / "song.lab").segments[0].chord.name == "Eb"
    document = json.loads(render(analysis_of(["C", "G"], [0, 2, 4], timeline=TWO_BARS), "json"))
    del document["timeline"], document["sections"]
    (tmp_path / "a.json").write_text(json.dumps(document))
    assert [(s.chord.name, s.bar) for s in chordpath.load(tmp_path / "a.json").segments] == [
        ("C", 1),
        ("G", 2),
    ]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"segments"', '"other"', "is not the JSON"),
        ('"G:maj"', '"Q"', "not a chord"),
        ('"end": 2.0', '"end": NaN', "is not the JSON"),
        ('"time": "seconds",', '"time": "seconds"', "line 6: is not JSON"),
        ('"numerators": [4, 4]', '"numerators": [4, 999999999]', "timeline is damaged"),
        ('"denominators": [4, 4]', '"denominators": [4, 0]', "timeline is damaged"),
        ('"seconds": [0.0, 1.0]', '"seconds": [0.0, 0.0]', "timeline is damaged"),
    ],
)
def test_a_damaged_file_is_named(tmp_path, old, new, cause):
    text = render(analysis_of(["C", "G"], [0, 2, 4], timeline=TWO_BARS), "json")
    assert old in text
    (tmp_path / "a.json").write_text(text.replace(old, new))
    with pytest.raises(ChordpathError, match=f"a.json: .*{cause}"):
        chordpath.load(tmp_path / "a.json")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("words", "is not RomanText"),
        ("m1 C: I\nm99999999 V", "limit"),
        ("m1 C: Qx", "RomanText|no chord"),
    ],
)
def test_bad_romantext_is_named(tmp_path, text, cause):
    (tmp_path / "a.rntxt").write_text(text)
    with pytest.raises(ChordpathError, match=cause):
        read_chords(tmp_path / "a.rntxt")


def test_an_analysts_romantext_is_placed_by_its_bar_numbers(tmp_path):
    bars = timeline_of([(0, "4/4", 1, 3), (1, "4/4", 4), (1, "4/4", 4), (2, "4/4", 4)])
    (tmp_path / "a.rntxt").write_text("Time Signature: 4/4\nm1 c: i b3 It6\nm2 V\n")
    piece = analysis_of(["F", "Cm", "F", "G"], [0, 0.5, 2.5, 4.5, 6.5], timeline=bars)
    piece = piece.with_labels(tmp_path / "a.rntxt")
    assert [(s.bar, s.beat, str(s.chord)) for s in piece.segments if s.chord] == [
        (1, 1, "C:min"),
        (1, 3, "Ab:7(*5)"),
        (2, 1, "G:maj"),
    ]


def test_romantext_with_a_pickup_a_pivot_a_copy_a_variant_and_a_gap(tmp_path):
    lines = [
        "Time Signature: 6/8",
        "m0 b2 G: V",
        "m1 I b2 vi D: ii",
        "m1var1 IV",
        "m2 V7",
        "m4-5 = m1-2",
    ]
    (tmp_path / "a.rntxt").write_text("\r\n".join(lines))
    assert [(start, chord.name) for start, _, chord in read_chords(tmp_path / "a.rntxt")] == [
        *((0, "D"), (1.5, "G"), (3, "Em"), (4.5, "A7")),
        *((10.5, "D"), (12, "Em"), (13.5, "A7")),
    ]


def test_romantext_for_an_edition_that_numbers_its_pickup(tmp_path):
    bars = timeline_of([(1, "4/4", 1, 3), (2, "4/4", 4), (3, "4/4", 4)])
    (tmp_path / "a.rntxt").write_text("m0 b4 C: V\nm1 I\nm2 IV7\n")
    piece = analysis_of(["G", "C", "F"], [0, 0.5, 2.5, 4.5], timeline=bars)
    segments = piece.with_labels(tmp_path / "a.rntxt").segments
    assert [(s.bar, s.chord.name) for s in segments] == [(1, "G"), (2, "C"), (3, "Fmaj7")]
