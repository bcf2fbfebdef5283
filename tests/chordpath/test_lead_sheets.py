"""Scores that have chord symbols of their own."""

import pytest
from music21 import harmony as symbols
from music21 import roman, stream

import chordpath
from chordpath_core.theory.chord import Chord
from chordpath_core.theory.quality import SHORTHANDS
from chordpath_symbolic.writeback.harmony import harmony_content
from chordpath_symbolic.writeback.musicxml import Score
from chordpath_symbolic.writeback.streams import stream_symbols
from small_songs import run
from written_music import B_FLAT, attributes, cadence_score, harmony, notes, parsed, score

pytestmark = pytest.mark.filterwarnings("ignore")


def lead_sheet(*written, more=""):
    """Played as C, F, G and C in concert pitch, whatever is written above."""
    played = ["D3 F#4 A4", "G2 D4 B4", "A2 C#4 E4", "D3 F#4 A4"]
    played = played if more else ["C3 E4 G4", "F2 C4 A4", "G2 B3 D4", "C3 E4 G4"]
    bars = [symbol + notes(names, 4) for symbol, names in zip(written, played, strict=True)]
    return score([attributes(more=more) + bars[0], *bars[1:]])


OWN = lead_sheet(harmony("C"), harmony("D", "minor"), "", harmony("A", "minor"))
FOR_CLARINET = lead_sheet(
    harmony("D"), harmony("E", "minor"), "", harmony("B", "minor"), more=B_FLAT
)


@pytest.mark.parametrize("sheet", [OWN, FOR_CLARINET], ids=["in C", "in B flat"])
@pytest.mark.parametrize(("replace", "figures"), [(False, "I ii V vi"), (True, "I IV V I")])
def test_numerals_agree_with_the_symbols_above_them(tmp_path, sheet, replace, figures):
    (source := tmp_path / "sheet.xml").write_bytes(sheet)
    chordpath.annotate(source, tmp_path / "out.xml", roman=True, replace=replace)
    words = Score.read((tmp_path / "out.xml").read_bytes()).root.iter("words")
    assert " ".join(word.text for word in words) == f"C: {figures}"
    annotated = chordpath.annotate(parsed(sheet), roman=True, replace=replace)
    assert " ".join(numeral.figure for numeral in annotated[roman.RomanNumeral]) == figures


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("sheet.musicxml", OWN),
        ("clarinet.xml", FOR_CLARINET),
        ("tune.abc", b'X:1\nM:4/4\nL:1/4\nK:C\n"C"CEGc|"Dm"FAcA|GBdB|"Am"cGEC|]\n'),
    ],
    ids=["MusicXML", "transposing", "ABC"],
)
def test_a_chart_of_the_sheets_own_chords(tmp_path, name, text):
    (sheet := tmp_path / name).write_bytes(text)
    chart = run("chart", sheet, "--labels", sheet, "--transpose", 2).stdout
    assert "| D | Em | Em | Bm |" in " ".join(chart.split())


def test_a_chart_says_when_it_passes_over_the_sheets_chords(tmp_path):
    (sheet := tmp_path / "sheet.xml").write_bytes(OWN)
    (plain := tmp_path / "plain.xml").write_bytes(cadence_score())
    assert f"--labels {sheet}" in run("chart", sheet).stderr
    assert run("chart", sheet, "--labels", sheet).stderr == run("chart", plain).stderr == ""


def test_a_score_without_symbols_is_no_label_file(tmp_path):
    (plain := tmp_path / "plain.xml").write_bytes(cadence_score())
    with pytest.raises(chordpath.ChordpathError, match="has no chord symbols"):
        chordpath.analyze(plain).with_labels(plain)


def _read(content):
    xml = score([attributes() + f"<harmony>{content}</harmony>" + notes("C4", 4)])
    return Score.read(xml).symbols()[0].chord


@pytest.mark.parametrize("quality", [*SHORTHANDS, "min7(11)", "7(*3)"])
def test_what_we_write_is_read_back(quality):
    for label in (f"Bb:{quality}", f"F#:{quality}/5"):
        assert _read(harmony_content(Chord.parse(label))) == Chord.parse(label)


@pytest.mark.parametrize(
    "content",
    [
        "<kind>major</kind>",
        "<root><root-step>C</root-step></root><kind>Tristan</kind>",
        "<root><root-step>C</root-step><root-alter>0.5</root-alter></root><kind>major</kind>",
        "<root><root-step>C</root-step></root><kind>other</kind>",
    ],
)
def test_a_symbol_that_has_no_name_is_no_chord(content):
    assert not _read(content)


def test_music21s_figures():
    figures = ["C7#5", "Cm7b5", "B-7/D", "C7sus4", "C7b9", "Cadd9"]
    music = stream.Stream()
    for offset, symbol in enumerate([*map(symbols.ChordSymbol, figures), symbols.NoChord()]):
        music.insert(offset, symbol)
    names = [symbol.chord.name for symbol in stream_symbols(music)]
    assert names == [*(figure.replace("-", "b") for figure in figures), "N.C."]
