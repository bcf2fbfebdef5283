"""Pictures, the comparison with a reference, and the notebook's display."""

import matplotlib.image
import numpy as np
import pytest
from lxml import etree, html

import chordpath
from chordpath import ChordpathError
from chordpath.result import public
from chordpath.views.comparison import compare, verdicts
from small_songs import analysis_of, midi_song, run, write_song
from sounds import RATE, progression, write_wav

NASTY = r"</text><script>alert(1)</script> $\frac$ & 曲"


@pytest.fixture(scope="module")
def song(tmp_path_factory):
    path = write_song(tmp_path_factory.mktemp("pictures") / "song.mid", "C F C F G")
    return chordpath.analyze(path, model="textbook")


def labels_of(ticks):
    return [tick.get_text() for tick in ticks]


def svg_texts(path):
    return [element.text for element in etree.parse(path).iter("{*}text")]


def test_the_piano_roll_and_chroma_show_what_was_played(song):
    roll, chroma = (axes.images[0] for axes in song.plot("notes", "chroma", start=2, end=4).axes)
    lowest = round(roll.get_extent()[2] + 0.5)
    assert (lowest + np.flatnonzero(roll.get_array().any(axis=1))).tolist() == [41, 60, 65, 69]
    assert np.flatnonzero(chroma.get_array().mean(axis=1) > 0.2).tolist() == [0, 5, 9]
    assert chroma.axes.get_xlim() == (2, 4)


def test_the_path_runs_through_the_best_scores(song):
    (axes,) = song.plot("scores").axes
    names, scores = labels_of(axes.get_yticklabels()), axes.images[0].get_array()
    runs = [(start, end, int(row)) for (start, row), (end, _) in axes.collections[0].get_segments()]
    assert [names[row] for *_, row in runs] == list("CFCFG")
    for start, end, row in runs:
        assert scores[:, int((start + end) / 2 / 10 * scores.shape[1])].argmax() == row


def test_transitions_are_counted_from_row_to_column(song):
    (axes,) = song.plot("transitions").axes
    assert labels_of(axes.get_yticklabels()) == ["C", "F", "G"]
    assert axes.images[0].get_array().tolist() == [[0, 2, 0], [1, 0, 1], [0, 0, 0]]


def test_numerals_stand_above_the_chords_on_request(song):
    (axes,) = song.plot("chords", roman=True).axes
    found = [(text.get_text(), text.get_position()) for text in axes.texts]
    assert [name for name, _ in found[5:]] == [segment.numeral for segment in song.segments]
    assert [(x, y + 1) for _, (x, y) in found[5:]] == [place for _, place in found[:5]]


def test_verdicts_and_figures_agree_with_evaluate(tmp_path):
    (path := tmp_path / "truth.lab").write_text("0 1 Db/F\n1 3 G7\n3 4 Gm\n4 5 X\n5 9 D\n")
    analysis = analysis_of(["C#", "G", "Am"], [0, 1.5, 4.5, 6])
    comparison = compare(analysis, path)
    assert list(verdicts(comparison.reference, analysis.chords)) == [
        (0, 1, "same chord"),
        (1, 1.5, "miss"),
        (1.5, 3, "same triad"),
        (3, 4, "same root"),
        (4, 5, "not scored"),
        (5, 6, "miss"),
    ]
    assert f"majmin {chordpath.evaluate(path, analysis)['majmin']:.1f}%" in comparison.summary


def test_a_reference_is_spelled_in_the_key_of_the_music(tmp_path):
    (path := tmp_path / "truth.lab").write_text("0 1 A#:maj\n")
    reference = compare(analysis_of(["Bb"], [0, 1], "F"), path).reference
    assert [chord.name for chord in reference.values] == ["Bb"]


def test_a_reference_may_be_in_quarters_or_give_only_instants(song, tmp_path):
    (path := tmp_path / "truth.lab").write_text("0 C\n4 F\n8 C\n12 F\n16 G\n")
    reference = compare(song, path, "quarters").reference
    assert list(verdicts(reference, song.chords)) == [(0, 10, "same chord")]
    path.write_text("100 104 C\n")
    with pytest.raises(ChordpathError, match=r"truth\.lab: its first label comes after"):
        compare(song, path)


def test_the_command_draws_a_recording_with_the_models_matrix(tmp_path):
    take = write_wav(tmp_path / "take.wav", progression())
    (matrix := tmp_path / "moves.csv").write_text(",C,Am,F\nC,9,1,1\nAm,1,9,1\nF,1,1,9\n")
    (truth := tmp_path / "truth.lab").write_text("0 6 C\n")
    options = ["--model", "textbook", "--transitions", matrix, "--reference", truth]
    assert run("view", take, "-o", tmp_path / "a.svg", *options).exit_code == 0
    texts = " ".join(svg_texts(tmp_path / "a.svg"))
    for words in (
        "Against the whole reference",
        "Chroma",
        "decoded path",
        "model's transition matrix",
    ):
        assert words in texts


def test_png_and_pdf_are_what_they_say(song, tmp_path):
    for name in ("a.PNG", "a.pdf"):
        arguments = ["--panel", "chords", "--start", "0:02", "--end", "6.5"]
        assert run("view", song.source, "-o", tmp_path / name, *arguments).exit_code == 0
    assert matplotlib.image.imread(tmp_path / "a.PNG").shape[1] == 1440
    assert (tmp_path / "a.pdf").read_bytes().startswith(b"%PDF")


@pytest.mark.filterwarnings("error")
def test_a_title_stays_text_whatever_the_users_settings(song, tmp_path):
    with matplotlib.rc_context({"text.usetex": True, "svg.fonttype": "path"}):
        data = public(song, title=NASTY + "\0\uffff").plot("chords").encoded("svg")
    (path := tmp_path / "a.svg").write_bytes(data)
    assert NASTY + "\\x00\ufffd" in svg_texts(path)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("source", [(np.zeros(RATE), RATE), (progression()[:300], RATE), ""])
def test_next_to_nothing_can_be_shown(source):
    analysis = chordpath.analyze(source or midi_song(""))
    assert analysis.plot()._repr_png_().startswith(b"\x89PNG")
    assert "Segments: " in analysis._repr_html_()


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        (["-o", "a.jpg"], 2, "must end in .html"),
        (["-o", "pages"], 2, "for a folder, write pages/"),
        (["-o", "a.png", "--capo", "2"], 2, "--capo is only for a page"),
        (["-o", "a.html", "--end", "3"], 2, "--end is only for a picture"),
        (["-o", "a.png", "--start", "soon"], 2, "not a time"),
        (["-o", "a.png", "--start", "5", "--end", "4"], 2, "later than"),
        (["-o", "a.png", "--start", "1:00"], 1, "song.mid: ends at 10.0 seconds"),
        (["-o", "a.html", "--reference", "lost.lab"], 1, "lost.lab: no such file"),
    ],
)
def test_a_wrong_call_writes_nothing(song, tmp_path, monkeypatch, arguments, status, words):
    monkeypatch.chdir(tmp_path)
    result = run("view", song.source, *arguments)
    assert (result.exit_code, len(result.stderr.splitlines())) == (status, 1)
    assert words in result.stderr
    assert not list(tmp_path.iterdir())


def test_a_notebook_gets_a_strip_a_chart_and_the_segments_with_no_script(song):
    cell = html.fromstring(public(song, title=NASTY)._repr_html_())
    assert {element.tag for element in cell.iter()} == {"div", "b", "pre", "details", "summary"}
    assert cell.findtext(".//b") == NASTY
    assert cell.xpath("//div[@title]/text()") == list("CFCFG")
    chart, segments = cell.xpath("//pre/text()")
    assert chart.split()[:5] == ["1", "|", "C", "|", "F"]
    assert len(segments.splitlines()) == 1 + 5
