"""The MusicXML and Stream readers, each case through both."""

import io
import subprocess
import sys
import zipfile

import numpy as np
import pytest
from music21 import chord, converter, harmony, meter, note, roman, stream

from chordpath_core.errors import ChordpathError
from chordpath_core.io import limits
from chordpath_symbolic.musicxml.container import score_bytes
from chordpath_symbolic.musicxml.reader import read_musicxml
from chordpath_symbolic.read import read_notes
from chordpath_symbolic.writeback.xml_text import compressed
from written_music import (
    B_FLAT,
    attributes,
    backup,
    cadence_events,
    cadence_score,
    direction,
    midi,
    notes,
    parsed,
    score,
    spans,
)
from written_music import harmony as symbol

pytestmark = pytest.mark.filterwarnings("ignore")

TUNES = "X:1\nM:4/4\nL:1/4\nK:C\nCEGc|CEGc|CEGc|\n\nX:2\nM:3/4\nL:1/4\nK:G\nDFA|GBd|G3|\n"
_WILD_TEMPO = '<sound tempo="1000000"/>'
_MEI_NOTE = '<note pname="c" oct="4" dur="1"/>'


def _mei(beats=4):
    return (
        '<mei xmlns="http://www.music-encoding.org/ns/mei"><music><score>'
        f'<scoreDef meter.count="{beats}" meter.unit="4"><staffGrp><staffDef n="1"/></staffGrp>'
        f'</scoreDef><section><measure n="1"><staff n="1"><layer n="1">{_MEI_NOTE}</layer></staff>'
        "</measure></section></score></music></mei>"
    )


@pytest.fixture(params=[read_musicxml, lambda xml: read_notes(parsed(xml))], ids=["xml", "stream"])
def read(request):
    return request.param


def test_chords_voices_ties_and_a_change_of_divisions(read):
    start, stop = '<tie type="start"/>', '<tie type="stop"/>'
    first = (
        attributes(2)
        + notes("E4 G4", 4, "<voice>1</voice>")
        + notes("A4", 4, start + "<voice>1</voice>")
        + backup(8)
        + "<forward><duration>2</duration></forward>"
        + notes("C3", 6, "<voice>2</voice>")
    )
    second = attributes(3) + notes("A4", 3, stop) + notes("A4", 1) + notes("", 8)
    wanted = [(0, 2, 64), (0, 2, 67), (1, 4, 48), (2, 5, 69), (5, 16 / 3, 69)]
    assert np.allclose(spans(read(score([first, second]))), wanted)


def test_a_pickup_and_a_split_bar(read):
    measures = [
        attributes(1, "3/4") + notes("G4", 1),
        notes("C4", 3),
        notes("C4", 2),
        notes("G4", 1),
    ]
    bars = read(score(measures, first_bar=0)).timeline.bars
    numbers, beats = bars.locate([0, 1, 4, 6])
    assert (numbers.tolist(), beats.tolist()) == ([0, 1, 2, 3], [3, 1, 1, 3])


def test_a_whole_rest_fills_any_bar(read):
    measures = [attributes(1, "3/4") + notes("", 4, "<type>whole</type>"), "", notes("C4", 3)]
    assert spans(read(score(measures))) == [(6, 9, 60)]


def test_a_transposing_part_sounds_at_concert_pitch(read):
    table = read(score([attributes(more=B_FLAT, fifths=0) + notes("F4", 4)]))
    assert (table.notes["pitch"][0], table.notes["fifths"][0]) == (63, -3)
    assert table.key_signatures.tolist() == [(0, -2)]


def test_what_is_not_a_sounding_note(read):
    drum = (
        "<note><unpitched><display-step>C</display-step><display-octave>5</display-octave>"
        "</unpitched><duration>1</duration></note>"
    )
    grace = (
        "<note><grace/><pitch><step>D</step><octave>4</octave></pitch><type>eighth</type></note>"
    )
    melody = (
        attributes()
        + symbol("F")
        + grace
        + drum
        + notes("B4", 1, "<notehead>slash</notehead>")
        + notes("C4", 2)
    )
    kit = attributes(more="<clef><sign>percussion</sign></clef>") + notes("F4", 4)
    assert spans(read(score([melody], [kit]))) == [(2, 4, 60)]


def test_cue_notes_take_time_but_are_silent():
    xml = score([attributes() + notes("D4", 2, before="<cue/>") + notes("C4", 2)])
    assert spans(read_musicxml(xml)) == [(2, 4, 60)]


@pytest.mark.parametrize(("tablature", "pitches"), [("E3", [64]), ("G3", [55, 64])])
def test_tablature_counts_unless_it_repeats_a_staff(read, tablature, pitches):
    tab = attributes(more="<clef><sign>TAB</sign><line>5</line></clef>") + notes(tablature, 4)
    assert read(score([attributes() + notes("E4", 4)], [tab])).notes["pitch"].tolist() == pitches


def test_tempo_marks(read):
    unit = "<beat-unit>quarter</beat-unit><beat-unit-dot/>"
    dotted = f"<metronome>{unit}<per-minute>40</per-minute></metronome>"
    measures = [
        attributes() + direction(dotted) + notes("C4", 4),
        '<sound tempo="240"/>' + notes("C4", 4),
    ]
    assert read(score(measures)).timeline.to_seconds([4, 8]).tolist() == [4, 5]


def test_the_pedal_changes_only_releases(read):
    down, up = (direction(f'<pedal type="{kind}" line="yes"/>') for kind in ("start", "stop"))
    measure = (
        attributes() + down + notes("C3", 1) + notes("G3", 1) + notes("C3", 1) + up + notes("D3", 1)
    )
    table = read(score([measure]))
    assert table.notes["offset"].tolist() == [1, 2, 3, 4]
    assert table.notes["release"].tolist() == [2, 3, 3, 4]


def test_timewise():
    def bar(number, upper, lower):
        parts = f'<part id="A">{upper}</part><part id="B">{lower}</part>'
        return f'<measure number="{number}">{parts}</measure>'

    bars = bar(1, notes("E4", 4), notes("C3", 4)) + bar(2, notes("D4", 4), notes("G2", 4))
    table = read_musicxml(f"<score-timewise>{bars}</score-timewise>".encode())
    assert spans(table) == [(0, 4, 48), (0, 4, 64), (4, 8, 43), (4, 8, 62)]


def test_a_score_without_notes_is_an_empty_table(read):
    table = read(score([attributes() + notes("", 4)]))
    assert (len(table.notes), table.end) == (0, 4)


@pytest.mark.parametrize(
    ("xml", "cause"),
    [
        (cadence_score()[:-30], "cut short"),
        (compressed(cadence_score(), b"")[:-30], "cut short"),
        (b"<html/>", "not a MusicXML score"),
        (score([attributes(0) + notes("C4", 4)]), "divisions"),
        (score([notes("C4", "nan")]), "number"),
        (score([notes("H4", 4)]), "not a note name"),
        (score([notes("C4", 10**9)]), "the limit is 12"),
        (
            score([attributes(1, "4000/4") + _WILD_TEMPO, *[notes("C4", 4000)] * 99]),
            "200,000 beats",
        ),
        (score(*[[attributes(more="<staves>30000</staves>")]] * 2), "32,767 parts"),
    ],
    ids=[
        "cut",
        "cut archive",
        "html",
        "divisions",
        "duration",
        "step",
        "enormous",
        "beats",
        "staves",
    ],
)
def test_bad_scores_name_the_file_and_the_cause(tmp_path, xml, cause):
    (tmp_path / "bad.xml").write_bytes(xml)
    with pytest.raises(ChordpathError, match=f"bad.xml: .*{cause}"):
        read_notes(tmp_path / "bad.xml")


def test_an_archive_is_measured_before_it_is_unpacked(monkeypatch):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("score.xml", cadence_score() + b" " * 2**21)
    assert len(read_musicxml(buffer.getvalue()).notes) == 16
    monkeypatch.setattr(limits, "MAX_BYTES", 2**20)
    with pytest.raises(ChordpathError, match="limit of 1 MB"):
        read_musicxml(buffer.getvalue())


@pytest.mark.parametrize(("unit", "name"), [(b"<a/>" * 3, "tags"), (b' a=""', "attributes")])
def test_xml_is_counted_before_it_is_parsed(unit, name):
    with pytest.raises(ChordpathError, match=f"limit of .* XML {name}"):
        read_musicxml(unit * 4_000_001)


def test_a_score_saved_in_another_encoding_than_it_declares_says_so():
    text = cadence_score(head="<movement-title>Café</movement-title>").decode()
    with pytest.raises(ChordpathError, match="the encoding it declares"):
        read_musicxml(text.encode("cp1252"))


def test_neither_a_dtd_nor_an_entity_is_opened(tmp_path):
    (tmp_path / "other.txt").write_text("private")
    (tmp_path / "broken.dtd").write_text("<!this would not parse")
    doctype = (
        f'<!DOCTYPE score-partwise SYSTEM "{tmp_path}/broken.dtd" '
        f'[<!ENTITY other SYSTEM "{tmp_path}/other.txt">]>'
    )
    xml = cadence_score(head="<movement-title>Air &other;</movement-title>")
    assert read_musicxml(xml.replace(b"?>\n", b"?>\n" + doctype.encode())).title == "Air"


def test_an_archive_never_names_a_file_outside_itself(tmp_path):
    (tmp_path / "other.xml").write_bytes(cadence_score())
    container = f'<container><rootfile full-path="{tmp_path}/other.xml"/></container>'
    with zipfile.ZipFile(tmp_path / "a.mxl", "w") as archive:
        archive.writestr("META-INF/container.xml", container)
    with pytest.raises(ChordpathError, match="holds no MusicXML score"):
        read_notes(tmp_path / "a.mxl")


def test_mei_is_read_and_its_entities_are_not_opened(tmp_path):
    (tmp_path / "a.mei").write_text(_mei())
    assert spans(read_notes(tmp_path / "a.mei")) == [(0, 4, 60)]
    (tmp_path / "other.txt").write_text(_MEI_NOTE)
    doctype = f'<!DOCTYPE mei [<!ENTITY other SYSTEM "{tmp_path}/other.txt">]>'
    (tmp_path / "a.mei").write_text(doctype + _mei().replace(_MEI_NOTE, "&other;"))
    with pytest.raises(ChordpathError, match="cannot read it as MEI"):
        read_notes(tmp_path / "a.mei")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.abc", "X:1\nM:4/4\nL:1/4\nK:C\nC999|D|E|F|\n"),
        ("a.abc", "X:1\nM:999/4\nL:1/4\nK:C\nC|D|E|F|\n"),
        ("a.krn", "**kern\n*M999/4\n=1\n4c\n*-\n"),
        ("a.tntxt", "tinyNotation: 999/4 c4 d e"),
        ("a.mei", _mei(beats=999)),
    ],
    ids=["ABC note", "ABC", "kern", "TinyNotation", "MEI"],
)
def test_an_enormous_count_never_reaches_music21(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    with pytest.raises(ChordpathError, match="counts 999 units; the limit is 256"):
        read_notes(tmp_path / name)


def test_abc_may_hold_years_and_a_spaced_tempo(tmp_path):
    header = "X:1903\nT:Air a1903\nM:4/4\nL:1/4\nQ:1/4 = 300\nK:C\n"
    (tmp_path / "a.abc").write_text(header + '"^c1903"CDEF|G4|c4| % c1903\n')
    table = read_notes(tmp_path / "a.abc")
    assert table.timeline.to_seconds(table.end) == pytest.approx(12 / 5)


def test_reading_files_imports_no_heavy_library(tmp_path):
    (tmp_path / "a.mid").write_bytes(midi(*cadence_events()))
    (tmp_path / "a.xml").write_bytes(cadence_score())
    script = (
        "import sys; from chordpath_symbolic.read import read_notes\n"
        "for name in 'a.mid', 'a.xml':\n"
        "    read_notes(name); print(*sorted({'lxml', 'mido', 'music21'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path) == b"\nlxml\n"


def test_a_flat_stream_has_the_bars_of_its_signature_and_no_symbol_notes():
    flat = stream.Stream([meter.TimeSignature("3/4"), chord.Chord("C4 E4", quarterLength=3)])
    flat.append([harmony.ChordSymbol("F"), roman.RomanNumeral("V", "C"), note.Note("D4")])
    table = read_notes(flat)
    assert spans(table) == [(0, 3, 60), (0, 3, 64), (4, 5, 62)]
    assert table.timeline.bars.starts.tolist() == [0, 3]


def test_tunes_follow_one_another_and_leave_no_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(converter, "PickleFilter", None)
    (tmp_path / "tunes.abc").write_text(TUNES, newline="\r\n", encoding="utf-8-sig")
    table = read_notes(tmp_path / "tunes.abc")
    assert spans(table)[11:14] == [(11, 12, 72), (12, 13, 62), (13, 14, 66)]
    assert table.timeline.bars.starts.tolist() == [0, 4, 8, 12, 15, 18]


def test_kern(tmp_path):
    (tmp_path / "a.krn").write_text("**kern\n*M2/4\n=1\n4c\n[4e-\n=2\n2e-]\n==\n*-\n")
    assert spans(read_notes(tmp_path / "a.krn")) == [(0, 1, 60), (1, 4, 63)]


@pytest.mark.parametrize("suffix", [".abc", ".krn", ".mei", ".capx", ".nwc", ".mid", ".mxl"])
def test_prose_is_not_music(tmp_path, suffix):
    (tmp_path / f"a{suffix}").write_text("A cabbage faded.\n")
    with pytest.raises(ChordpathError, match=f"a{suffix}: "):
        read_notes(tmp_path / f"a{suffix}")


def test_a_kern_file_cut_short_is_an_error(tmp_path):
    (tmp_path / "a.krn").write_text("**kern\n*M2/4\n=1\n4c\n4e")
    with pytest.raises(ChordpathError, match="cut short"):
        read_notes(tmp_path / "a.krn")


def _sound(table):
    """Which pitch, spelled how, sounds when; however it is shared among staves and ties."""
    sounding = []
    rows = sorted((p, f, round(a, 5), round(b, 5)) for a, b, _, p, *_, f in table.notes.tolist())
    for pitch, fifths, start, stop in rows:
        if sounding and sounding[-1][:2] == [pitch, fifths] and sounding[-1][3] >= start:
            sounding[-1][3] = max(sounding[-1][3], stop)
        else:
            sounding.append([pitch, fifths, start, stop])
    return sounding


def _disagreements(paths):
    """Compares the two readers. music21 plays cue notes, so both are shown them as plain notes."""
    assert paths
    for path in paths:
        xml = score_bytes(path.read_bytes()).replace(b"<cue/>", b"").replace(b"<cue />", b"")
        ours, theirs = read_musicxml(xml), read_notes(parsed(xml))
        starts = [table.timeline.bars.starts.round(5).tolist() for table in (ours, theirs)]
        if _sound(ours) != _sound(theirs) or starts[0] != starts[1]:
            yield path.name


def test_the_readers_agree_on_the_format_suite(data):
    assert list(_disagreements(sorted(data.glob("formats/musicxml/*.*l")))) == [
        "21f-Chord-ElementInBetween.xml",  # music21 breaks a chord at a <direction>
        "32c-MultipleNotationChildren.xml",  # it sounds an <accidental> that has no <alter>
    ]


@pytest.mark.sweep
def test_the_readers_agree_on_when_in_rome(data):
    assert list(_disagreements(sorted(data.glob("when-in-rome/*/*.mxl")))) == []


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_an_accented_title_in_abc(tmp_path, encoding):
    (tmp_path / "tune.abc").write_text("X:1\nT:Bourrée à deux\nL:1/4\nK:C\nCEGc|\n", encoding)
    assert read_notes(tmp_path / "tune.abc").title == "Bourrée à deux"
