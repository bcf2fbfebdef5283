import subprocess
import zipfile
from fractions import Fraction
from pathlib import Path

import pytest
from click.testing import CliRunner
from lxml import etree

import chordpath
from chordpath.cli import cli
from chordpath_core.theory.chord import Chord
from chordpath_core.theory.quality import SHORTHANDS
from chordpath_symbolic.music21.stream_times import moved_measures
from chordpath_symbolic.musicxml.container import parse_score, score_bytes
from chordpath_symbolic.musicxml.reader import read_parts
from chordpath_symbolic.read import read_notes
from chordpath_symbolic.writeback import engraving
from chordpath_symbolic.writeback.changes import chord_changes, notated_changes
from chordpath_symbolic.writeback.numeral_words import printed
from written_music import (
    B_FLAT,
    attributes,
    backup,
    cadence_events,
    cadence_score,
    direction,
    expected,
    harmony,
    midi,
    notes,
    parsed,
    played,
    score,
    spans,
    symbols,
    without_insertions,
    write_labels,
)

pytestmark = pytest.mark.filterwarnings("ignore")

CADENCE = [(0, "C"), (4, "F"), (8, "G"), (12, "C")]
# A pickup, changes inside held notes and off their divisions, and a change of divisions.
AWKWARD = [(0, "G7"), (1, "C"), (2.5, "Am/C"), (4, "Bb7"), (16 / 3, "F#dim7"), (7, "C")]


# In a file from Finale, music21 takes each <forward> for a rest.
FINALE = "<identification><encoding><software>Finale</software></encoding></identification>"
either_program = pytest.mark.parametrize("head", ["", FINALE], ids=["any program", "Finale"])


def awkward_score(**options):
    whole = "<type>half</type><dot/>"
    top = [
        attributes(1, "3/4") + notes("G4", 1, "<type>quarter</type>"),
        notes("C5", 3, whole),
        attributes(2, "3/4") + notes("D5", 6, whole),
        notes("C5", 6, whole),
    ]
    middle = [
        attributes(6, "3/4") + notes("F4", 6),
        notes("E4", 9) + notes("A4", 9),
        notes("F4", 6) + notes("", 2) + notes("Eb4", 4) + notes("C4", 6),
        notes("E4 G4", 18),
    ]
    bass = [
        attributes(1, "3/4") + notes("G2", 1, "<type>quarter</type>"),
        *(notes(name, 3, whole) for name in ("C3", "Bb2", "C3")),
    ]
    return score(top, middle, bass, first_bar=0, **options)


@pytest.fixture
def annotated(tmp_path):
    def run(data, changes=None, source="in.xml", output="out.xml", **options):
        (tmp_path / source).write_bytes(data)
        if changes:
            options |= {"labels": write_labels(tmp_path / "in.lab", *changes), "time": "quarters"}
        run.counts = chordpath.annotate(tmp_path / source, tmp_path / output, force=True, **options)
        return (tmp_path / output).read_bytes()

    return run


def numerals(xml):
    """Each numeral's part, time and text."""
    return [
        (index, round(mark.quarters, 4), mark.element.findtext(".//words"))
        for index, part in enumerate(read_parts(parse_score(xml)))
        for mark in part.marks
        if mark.element.tag == "direction"
    ]


def test_the_analysis_is_written_and_nothing_else_changes(annotated):
    xml = annotated(cadence_score(), roman=True)
    assert symbols(parsed(xml)) == expected(*CADENCE)
    assert numerals(xml) == [(0, 0, "C: I"), (0, 4, "IV"), (0, 8, "V"), (0, 12, "I")]
    assert without_insertions(xml.decode()).encode() == cadence_score()


@either_program
def test_symbols_and_numerals_land_at_awkward_places(annotated, head):
    original = awkward_score(head=head)
    xml = annotated(original, AWKWARD, roman=True)
    music = parsed(xml)
    assert symbols(music.parts[0]) == expected(*AWKWARD)
    words = music.parts[-1].flatten().getElementsByClass("TextExpression")
    assert [float(word.offset) for word in words] == pytest.approx([at for at, _ in AWKWARD])
    assert len(music["Rest"]) == 1
    assert spans(read_notes(music)) == spans(read_notes(parsed(original)))
    assert without_insertions(xml.decode()).encode() == original
    assert all(offset.text.isdigit() for offset in etree.fromstring(xml).iter("offset"))


def test_numerals_are_printed_with_their_signs():
    texts = ["bb: vii°7", "b: bVI64", "f#: V7b9/#iv", "F blues: IV13", "ii7/5", "I6/9"]
    wanted = ["b♭: vii°⁷", "b: ♭VI⁶₄", "f♯: V⁷♭⁹/♯iv", "F blues: IV¹³", "ii⁷/5", "I⁶/⁹"]
    assert [printed(text) for text in texts] == wanted


def test_music21_reads_back_every_quality_and_inversion(annotated):
    chords = [Chord.parse(f"{root}:{quality}") for root in ("Eb", "F#") for quality in SHORTHANDS]
    chords += [
        Chord.parse(f"Bb:{label}")
        for label in (
            "maj/3",
            "min7/b7",
            "hdim7/b5",
            "maj/2",
            "sus4/4",
            "maj6/6",
            "min(*b3)",
            "sus2(7)",
        )
    ]
    changes = [(index, str(chord)) for index, chord in enumerate(chords)]
    xml = annotated(score([attributes() + notes("C4", 4), *[notes("C4", 4)] * 20]), changes)
    assert symbols(parsed(xml))[: len(changes)] == expected(*changes)


def test_a_rest_inside_is_no_chord_but_silence_at_the_ends_is_unmarked(annotated):
    changes = [(0, "N"), (2, "C"), (4, "N"), (8, "G"), (12, "N")]
    xml = annotated(cadence_score(), changes)
    assert symbols(parsed(xml)) == expected((2, "C"), (4, "N"), (8, "G"))
    assert annotated(xml, changes) == xml
    assert annotated.counts == (0, 3)


def test_symbols_over_a_clarinet_are_at_written_pitch(annotated):
    original = score(
        [attributes(more=B_FLAT, fifths=2) + notes("D5", 4)], [attributes() + notes("C3 E3 G3", 4)]
    )
    music = parsed(annotated(original, [(0, "C"), (2, "Bb/D")]))
    assert symbols(music) == expected((0, "D"), (2, "C/E"))


def test_a_piano_gets_symbols_on_its_top_staff_and_numerals_on_its_bottom(annotated):
    upper, lower = "<voice>1</voice><staff>1</staff>", "<voice>2</voice><staff>2</staff>"
    measure = (
        attributes(more="<staves>2</staves>")
        + notes("C3", 2, lower)
        + notes("G2", 2, lower)
        + backup(4)
        + notes("G4", 4, upper)
    )
    top, bottom = parsed(annotated(score([measure]), [(0, "C"), (2, "G")], roman=True)).parts
    assert (symbols(top), symbols(bottom)) == (expected((0, "C"), (2, "G")), [])
    assert (len(top["TextExpression"]), len(bottom["TextExpression"])) == (0, 2)


def test_the_users_symbols_stay_unless_replaced(annotated):
    original = cadence_score().replace(b'"2">\n', b'"2">\n' + harmony("D", "minor").encode())
    changes = [(0, "C"), (4, "F"), (6, "G"), (12, "C")]
    assert symbols(parsed(annotated(original, changes))) == expected((0, "C"), (4, "Dm"))
    xml = annotated(original, changes, fill=True)
    assert symbols(parsed(xml)) == expected((0, "C"), (4, "Dm"), (8, "G"), (12, "C"))
    assert annotated.counts == (3, 1)
    assert symbols(parsed(annotated(original, changes, replace=True))) == expected(*changes)


@either_program
def test_annotating_twice_doubles_nothing_and_spares_the_users_words(annotated, head):
    words = direction("<words>IV</words>").encode()
    original = awkward_score(head=head).replace(b"<note>", words + b"<note>", 1)
    once = annotated(original, AWKWARD, roman=True)
    assert annotated(once, AWKWARD, roman=True) == once
    assert annotated.counts == (0, len(AWKWARD))
    assert annotated(once, AWKWARD, roman=True, replace=True) == once
    assert annotated(once, AWKWARD, replace=True) == annotated(original, AWKWARD)


@pytest.mark.parametrize("encoding", ["UTF-16", "UTF-16BE", "Shift_JIS", "KOI8-R"])
def test_the_encoding_and_misleading_text_are_kept(annotated, encoding):
    head = "<!-- <note> Ж --><movement-title><![CDATA[<harmony>]]></movement-title>"
    original = awkward_score(head=head, encoding=encoding)
    xml = annotated(original, AWKWARD, roman=True)
    assert without_insertions(xml.decode(encoding)).encode(encoding) == original
    assert len(etree.fromstring(xml).findall(".//harmony")) == len(AWKWARD)


def test_an_archive_keeps_its_other_members(annotated, tmp_path):
    annotated(cadence_score(), [(0, "N")], output="plain.mxl")
    with zipfile.ZipFile(tmp_path / "plain.mxl", "a") as archive:
        archive.writestr("cover.png", b"picture")
        names = archive.namelist()
    chordpath.annotate(tmp_path / "plain.mxl", tmp_path / "out.mxl")
    with zipfile.ZipFile(tmp_path / "out.mxl") as archive:
        assert (archive.namelist(), archive.read("cover.png")) == (names, b"picture")
    assert symbols(parsed(tmp_path / "out.mxl")) == expected(*CADENCE)


def test_roughly_timed_labels_move_to_the_notes(tmp_path):
    (tmp_path / "in.xml").write_bytes(cadence_score())
    labels = write_labels(tmp_path / "in.lab", (0.02, "Am"), (1.96, "Dm"), (4.04, "E7"))
    chordpath.annotate(tmp_path / "in.xml", tmp_path / "out.xml", labels=labels)
    assert symbols(parsed(tmp_path / "out.xml")) == expected((0, "Am"), (4, "Dm"), (8, "E7"))


def test_midi_becomes_a_score_of_the_same_notes(annotated, tmp_path):
    tune = [*played(0, 1.5, 76), *played(1.5, 5, 79), *played(5, 5.25, 82)]
    xml = annotated(
        midi(*cadence_events(), *tune), [(0, "C"), (4, "Bb"), (8, "G")], source="in.mid"
    )
    assert symbols(parsed(xml)) == expected((0, "C"), (4, "Bb"), (8, "G"))
    table = read_notes(tmp_path / "out.xml")
    assert spans(table) == spans(read_notes(tmp_path / "in.mid"))
    assert table.notes["fifths"][table.notes["pitch"] == 82].tolist() == [-2]


def test_a_score_from_midi_has_the_bars_of_the_analysis(annotated, tmp_path):
    annotated(midi(*cadence_events()), source="in.mid", metre="3/4")
    table = read_notes(tmp_path / "out.xml")
    assert table.timeline.metre == (3, 4)
    assert spans(table) == spans(read_notes(tmp_path / "in.mid"))


def test_each_tied_note_counts_once_towards_the_size_of_a_score(annotated, monkeypatch):
    held = midi(*played(0, 40, 60, 64, 67))  # for ten bars
    monkeypatch.setattr(engraving, "_MOST_HEADS", 29)
    with pytest.raises(chordpath.ChordpathError, match="limit of 29 notes and rests"):
        annotated(held, source="in.mid")
    monkeypatch.setattr(engraving, "_MOST_HEADS", 30)
    annotated(held, source="in.mid")


def test_midi_without_bars_is_not_made_a_score(annotated):
    with pytest.raises(chordpath.ChordpathError, match=r"in\.mid: its ticks are not beats"):
        annotated(midi(*cadence_events(), division=0xE728), source="in.mid")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (
            "in.krn",
            "**kern\n*M4/4\n=1\n1c 1e 1g\n=2\n1c 1f 1a\n=3\n1B 1d 1g\n=4\n1c 1e 1g\n==\n*-\n",
        ),
        (
            "in.abc",
            "X:1\nM:4/4\nL:1/1\nK:C\n[CEG]|[CFA]|\n\nX:2\nM:4/4\nL:1/1\nK:C\n[B,DG]|[CEG]|\n",
        ),
    ],
    ids=["kern", "two ABC tunes"],
)
def test_other_notations_become_musicxml(annotated, name, text):
    music = parsed(annotated(text.encode(), CADENCE, source=name))
    assert symbols(music) == expected(*CADENCE)
    assert len(read_notes(music).notes) == 12
    assert music.metadata.composer is None


def test_a_tunebook_keeps_its_titles_and_a_missing_voice_rests(annotated, tmp_path):
    book = (
        "X:1\nT:Solo & <co>\nM:3/4\nL:1/4\nK:C\nG|c3|e3|c2|\n\n"
        "X:2\nT:Duet\nM:4/4\nL:1/4\nK:G\nV:1\nB4|A4|B4|\nV:2\nG,4|D,4|G,4|\n"
    )
    xml = annotated(book.encode(), [(0, "C"), (13, "D"), (17, "G")], source="in.abc")
    music = parsed(xml)
    assert symbols(music) == expected((0, "C"), (9, "C"), (13, "D"), (17, "G"))
    assert [words.content for words in music["TextExpression"]] == ["Solo & <co>", "Duet"]
    assert spans(read_notes(music)) == spans(read_notes(tmp_path / "in.abc"))


def test_an_overfull_bar_is_exported_note_for_note(annotated, tmp_path):
    """music21's usual export ties such a tune's later notes over the wrong barlines."""
    tune = "X:1\nM:3/4\nL:1/8\nK:C\nGAB|c2A2FF|A2G2GCE|G2F2D2|A2G2GAB|c2A2F2|c6|\n"
    annotated(tune.encode(), source="in.abc")
    assert spans(read_notes(tmp_path / "out.xml")) == spans(read_notes(tmp_path / "in.abc"))


def test_the_command_reports_and_refuses(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in.xml").write_bytes(cadence_score())

    def run(*arguments):
        result = CliRunner().invoke(cli, ["annotate", *arguments])
        return result.exit_code, result.output

    assert run("in.xml", "-o", "a.xml") == (0, "a.xml: added 4 chord symbols\n")
    assert "added 0 chord symbols, kept 4" in run("a.xml", "-o", "b.xml")[1]
    assert run("in.xml", "-o", "in.xml", "--force")[0] == 1
    assert "use --force" in run("in.xml", "-o", "a.xml", "--roman")[1]
    assert run("in.xml", "-o", "a.xml", "--roman", "--key", "F lydian", "--force")[0] == 0
    assert numerals(Path("a.xml").read_bytes())[0][2] == "F lydian: V"
    assert Path("in.xml").read_bytes() == cadence_score()
    assert run("missing.xml", "-o", "c.xml") == (
        1,
        "chordpath: missing.xml: no such file or directory\n",
    )
    assert run("in.xml", "-o", "c.pdf")[0] == run("in.xml", "-o", "c.xml", "--chord-track")[0] == 2
    assert not list(tmp_path.glob("c.*"))


@pytest.fixture
def in_musescore(program, tmp_path):
    def load():
        environment = {"QT_QPA_PLATFORM": "offscreen", "HOME": str(tmp_path)}
        command = [program("mscore3"), "out.xml", "-o", "out.mscx"]
        subprocess.run(command, cwd=tmp_path, env=environment, check=True, capture_output=True)
        return etree.parse(tmp_path / "out.mscx")

    return load


def test_musescore_shows_no_chord_without_a_root(annotated, in_musescore):
    annotated(cadence_score(), [(0, "C"), (4, "N"), (8, "G")])
    silence = in_musescore().findall(".//Harmony")[1]
    assert (silence.findtext("root"), silence.findtext("name")) == (None, "N.C.")


@either_program
def test_musescore_keeps_the_positions(annotated, in_musescore, head):
    annotated(awkward_score(head=head), AWKWARD, roman=True)
    root = in_musescore()
    for staff, tag in ((1, "Harmony"), (3, "StaffText")):
        times = []
        for start, voice in zip(
            (0, 1, 4, 7), root.iterfind(f"Score/Staff[@id='{staff}']/Measure/voice"), strict=True
        ):
            at = start
            for element in voice:
                if element.tag == tag:
                    times.append(float(at))
                elif element.tag == "Chord":
                    at += 1 if element.findtext("durationType") == "quarter" else 3
                elif element.tag == "location":
                    at += 4 * Fraction(element.findtext("fractions"))
        assert times == pytest.approx([at for at, _ in AWKWARD])


def _check_score(path, output):
    """Only insertions, and music21 finds each analysed chord where it was analysed."""
    counts = chordpath.annotate(path, output, force=True, roman=True)
    before, after = (score_bytes(file.read_bytes()) for file in (path, output))
    codec = "utf-16" if before[:2] in (b"\xff\xfe", b"\xfe\xff") else "latin-1"
    assert without_insertions(after.decode(codec)) == without_insertions(before.decode(codec)), path
    assert (
        after.decode(codec).count("<harmony")
        == before.decode(codec).count("<harmony") + counts.added
    )
    again = output.with_stem("again")
    assert chordpath.annotate(output, again, force=True, roman=True).added == 0, path
    assert score_bytes(again.read_bytes()) == after, path
    if b"<harmony" in before:
        chordpath.annotate(path, output, force=True, roman=True, replace=True)
    analysis = chordpath.analyze(path)
    changes = chord_changes(notated_changes(analysis, read_notes(path)))
    assert {round(c.quarters, 4) for c in changes} <= {
        round(s.start_quarters, 4) for s in analysis.segments
    }, path
    music = parsed(output)
    moved = moved_measures(music)  # music21 starts a part late if it rests through the pickup
    for part in music.parts:
        for measure in list(part.getElementsByClass("Measure")):
            part.setElementOffset(measure, moved.get(id(measure), measure.offset))
    if b"<transpose" in before:
        music.toSoundingPitch(inPlace=True)
    assert symbols(music) == expected(*((c.quarters, str(c.chord)) for c in changes)), path


def test_the_format_suite(data, tmp_path):
    paths = sorted(data.glob("formats/musicxml/*.*l"))
    assert len(paths) > 100
    for path in paths:
        _check_score(path, tmp_path / f"out{path.suffix}")


@pytest.mark.sweep
def test_every_when_in_rome_score(data, tmp_path):
    paths = sorted(data.glob("when-in-rome/*/*.mxl"))
    assert len(paths) > 700
    for path in paths:
        _check_score(path, tmp_path / "out.mxl")
