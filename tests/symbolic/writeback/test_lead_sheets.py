"""Scores that have chord symbols of their own."""

import pytest
from music21 import harmony as symbols
from music21 import roman, stream

import chordpath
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
    chordpath.annotate(
        source, tmp_path / "out.xml", roman=True, replace=replace, fill=True, key="C"
    )
    words = Score.read((tmp_path / "out.xml").read_bytes()).root.iter("words")
    assert " ".join(word.text for word in words) == f"C: {figures}"
    annotated = chordpath.annotate(parsed(sheet), roman=True, replace=replace, fill=True, key="C")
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


def _annotated(tmp_path, sheet, name="sheet.xml", **options):
    """The counts, and the numerals."""
    (source := tmp_path / name).write_bytes(sheet)
    counts = chordpath.annotate(source, tmp_path / "out.xml", force=True, **options)
    root = Score.read((tmp_path / "out.xml").read_bytes()).root
    return counts, root.xpath("//direction[.//other-direction]//words/text()")


def test_a_symbol_lasts_until_the_next_and_an_upbeat_stays_bare(tmp_path):
    bars = [harmony("C", "dominant") + notes("E4", 4), notes("D4 F4 Bb4", 4), notes("F4 A4 C5", 4)]
    sheet = score([attributes() + notes("G4 B4 D5", 1), *bars], first_bar=0)
    assert _annotated(tmp_path, sheet)[0] == (0, 1)
    assert (tmp_path / "out.xml").read_bytes() == sheet
    assert len(chordpath.annotate(parsed(sheet))["ChordSymbol"]) == 1
    assert _annotated(tmp_path, sheet, fill=True)[0].added >= 2


def test_the_key_follows_the_symbols_and_not_the_melody(tmp_path):
    tune = {("D", "minor-seventh"): "A4", ("G", "dominant"): "B4", ("C", "major"): "E5"}
    bars = [harmony(*symbol) + notes(name, 2) + notes("A4", 2) for symbol, name in tune.items()] * 2
    sheet = score([attributes() + bars[0], *bars[1:]])
    assert _annotated(tmp_path, sheet, roman=True)[1] == ["C: ii⁷", "V⁷", "I", "ii⁷", "V⁷", "I"]
    numerals = chordpath.annotate(parsed(sheet), roman=True)[roman.RomanNumeral]
    assert [numeral.figure for numeral in numerals] == ["ii7", "V7", "I"] * 2


def test_the_key_is_spelled_as_the_symbols_are(tmp_path):
    tune = 'X:1\nM:4/4\nL:1/1\nK:F#\n"F#"A|"G#m7"B|"C#7"G|"F#"F|\n'
    numerals = _annotated(tmp_path, tune.encode(), "tune.abc", roman=True)[1]
    assert numerals == ["F♯: I", "ii⁷", "V⁷", "I"]


@pytest.mark.parametrize("melody", ["", "C5"], ids=["rests", "one note"])
def test_a_sheet_of_chords_alone_gets_numerals(tmp_path, melody):
    chords = [harmony("G"), harmony("C"), harmony("D", "dominant"), harmony("G")]
    bars = [symbol + notes("", 4) for symbol in chords[1:]]
    sheet = score([attributes() + chords[0] + notes(melody, 4), *bars])
    assert _annotated(tmp_path, sheet, roman=True) == ((0, 4), ["G: I", "IV", "V⁷", "I"])


def test_filling_a_bar_between_symbols_does_not_change_the_key(tmp_path):
    numerals = _annotated(tmp_path, OWN, roman=True, fill=True)[1]
    assert [":" in numeral for numeral in numerals] == [True, False, False, False]


def test_a_symbol_ends_with_its_tune(tmp_path):
    head = "M:4/4\nL:1/1\nK:C\n"
    book = f'X:1\n{head}"C"[CEG]|[CFA]|\n\nX:2\n{head}[CEG]|[B,DG]|[CEG]|\n'
    assert _annotated(tmp_path, book.encode(), "book.abc")[0] == (3, 1)


@pytest.mark.sweep
def test_no_symbol_is_added_after_a_real_sheets_first(data, tmp_path):
    paths = sorted(data.glob("lead-sheets/train/*.mxl"))
    assert len(paths) > 300
    for path in paths:
        chordpath.annotate(path, tmp_path / "out.xml", force=True)
        before, after = (Score.read(p.read_bytes()).symbols() for p in (path, tmp_path / "out.xml"))
        assert not before or after[-len(before) :] == before, path


def _read(content):
    xml = score([attributes() + f"<harmony>{content}</harmony>" + notes("C4", 4)])
    return Score.read(xml).symbols()[0].chord


@pytest.mark.parametrize(
    ("kind", "name"),
    [
        ("<kind>augmented-seventh</kind>", "C7#5"),
        ("<kind>augmented-ninth</kind>", "C9#5"),
        ("<kind>half-diminished-ninth</kind>", "Cm9b5"),
        ("<kind>major-11th</kind>", "Cmaj11"),
        ("<kind>maj69</kind>", "C6/9"),
        ('<kind text="7alt">other</kind>', "C7#5#9"),
    ],
)
def test_other_programs_kinds(kind, name):
    assert _read(f"<root><root-step>C</root-step></root>{kind}").name == name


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
