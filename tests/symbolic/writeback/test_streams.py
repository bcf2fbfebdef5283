import json
import subprocess
import sys
from pathlib import Path

import mido
import pytest
from lxml import etree
from music21 import chord, converter, corpus, harmony, stream

import chordpath
from chordpath_symbolic.read import read_notes
from written_music import (
    B_FLAT,
    attributes,
    backup,
    cadence_events,
    cadence_score,
    expected,
    midi,
    notes,
    parsed,
    score,
    spans,
    symbols,
    write_labels,
)

pytestmark = pytest.mark.filterwarnings("ignore")

EXAMPLES = Path(__file__).parents[3] / "examples"
CADENCE = [(0, "C"), (4, "F"), (8, "G"), (12, "C")]


def _flat():
    names = ["C3 E4 G4", "F2 C4 A4", "G2 B3 D4", "C3 E4 G4"]
    return stream.Stream([chord.Chord(name, quarterLength=4) for name in names])


def _census(music):
    return [len(music[kind]) for kind in ("Note", "Rest", "Voice", "Measure")]


@pytest.mark.parametrize(
    "make",
    [
        lambda: parsed(cadence_score()),
        lambda: parsed(cadence_score()).parts[0],
        lambda: parsed(cadence_score()).flatten(),
        _flat,
    ],
    ids=["score", "part", "flattened score", "flat stream"],
)
def test_a_copy_gains_symbols_that_survive_writing(make, tmp_path):
    original = make()
    result = chordpath.annotate(original, roman=True)
    assert (type(result), symbols(original)) == (type(original), [])
    assert symbols(result) == expected(*CADENCE)
    assert [numeral.figure for numeral in result["RomanNumeral"]] == ["I", "IV", "V", "I"]
    assert _census(result) == _census(original)
    written = result.write("musicxml", tmp_path / "out.musicxml")
    assert spans(read_notes(written)) == spans(read_notes(original))
    again = parsed(written)
    assert symbols(again) == expected(*CADENCE)
    assert [words.content for words in again["TextExpression"]] == ["C: I", "IV", "V", "I"]


@pytest.mark.parametrize("kind", [stream.Stream, stream.Part])
def test_a_stream_without_measures_gains_no_voice_of_rests(kind, tmp_path):
    original = kind(_flat().elements)
    changes = [(0, "C"), (2, "Am7"), (5, "N"), (6, "F"), (9, "G7b9")]
    labels = write_labels(tmp_path / "in.lab", *changes)
    result = chordpath.annotate(original, roman=True, labels=labels, time="quarters")
    assert len(result.getElementsByClass(harmony.ChordSymbol)) == len(changes)
    before, after = (parsed(m.write("musicxml", tmp_path / "out.xml")) for m in (original, result))
    assert _census(after) == _census(before)
    assert symbols(after) == expected(*changes)


def test_musescore_shows_the_numerals(program, tmp_path):
    chordpath.annotate(parsed(cadence_score()), roman=True).write("musicxml", tmp_path / "out.xml")
    environment = {"QT_QPA_PLATFORM": "offscreen", "HOME": str(tmp_path)}
    command = [program("mscore3"), "out.xml", "-o", "out.mscx"]
    subprocess.run(command, cwd=tmp_path, env=environment, check=True, capture_output=True)
    texts = etree.parse(tmp_path / "out.mscx").iterfind(".//StaffText/text")
    assert ["".join(text.itertext()) for text in texts] == ["C: I", "IV", "V", "I"]


def test_musescore_places_a_numeral_inside_a_held_note_of_the_output(program, tmp_path):
    labels = write_labels(tmp_path / "in.lab", (0, "G"), (2, "G7"), (4, "C"))
    music = parsed(score([attributes() + notes("G2", 4), notes("C3", 4)]))
    options = {"labels": labels, "time": "quarters", "key": "C"}
    chordpath.annotate(music, tmp_path / "out.xml", roman=True, **options)
    environment = {"QT_QPA_PLATFORM": "offscreen", "HOME": str(tmp_path)}
    command = [program("mscore3"), "out.xml", "-o", "out.mscx"]
    subprocess.run(command, cwd=tmp_path, env=environment, check=True, capture_output=True)
    (_, seventh) = etree.parse(tmp_path / "out.mscx").find(".//Measure").iter("StaffText")
    assert seventh.xpath("preceding-sibling::location/fractions/text()") == ["-1/2"]


def test_changes_inside_held_notes_add_no_voices_or_rests(tmp_path):
    voices = notes("E5", 4, "<voice>1</voice>") + backup(4) + notes("C5", 4, "<voice>2</voice>")
    original = parsed(
        score(
            [attributes() + notes("G4", 1), voices, notes("D5", 4)],
            [attributes() + notes("G2", 1), notes("C3", 4), notes("G2", 4)],
            first_bar=0,
        )
    )
    changes = [(0, "G"), (1, "C"), (2.5, "Bb7"), (5, "N"), (7, "Gmaj9")]
    labels = write_labels(tmp_path / "in.lab", *changes)
    result = chordpath.annotate(original, roman=True, labels=labels, time="quarters")
    assert [symbol.measureNumber for symbol in result.parts[0]["ChordSymbol"]] == [0, 1, 1, 2, 2]
    assert len(result.parts[1]["RomanNumeral"]) == 4
    again = parsed(result.write("musicxml", tmp_path / "out.musicxml"))
    assert symbols(again.parts[0]) == expected(*changes)
    assert _census(again) == _census(original)


def test_midi_export_sounds_only_the_notes(tmp_path):
    original = parsed(cadence_score())
    written = chordpath.annotate(original, roman=True).write("midi", tmp_path / "out.mid")
    assert spans(read_notes(written)) == spans(read_notes(original))


def test_a_transposing_part_gets_written_pitch():
    original = parsed(score([attributes(more=B_FLAT) + notes("D4 F#4 A4", 4)]))
    assert symbols(chordpath.annotate(original)) == expected((0, "D"))
    assert symbols(chordpath.annotate(original.toSoundingPitch())) == expected((0, "C"))


def test_existing_symbols_stay_unless_replaced_and_nothing_doubles():
    original = parsed(cadence_score())
    original.parts[0].measure(2).insert(0, harmony.ChordSymbol("Dm"))
    once = chordpath.annotate(original, roman=True, fill=True)
    twice = chordpath.annotate(once, roman=True)
    assert symbols(twice) == expected((0, "C"), (4, "Dm"), (8, "G"), (12, "C"))
    assert len(twice["RomanNumeral"]) == 4
    replaced = chordpath.annotate(once, replace=True)
    assert symbols(replaced) == expected(*CADENCE)
    assert not replaced["RomanNumeral"]
    assert not replaced["TextExpression"]


def test_each_piece_of_an_opus_states_its_first_chord():
    opus = stream.Opus([parsed(cadence_score()), parsed(cadence_score())])
    assert [symbols(piece) for piece in chordpath.annotate(opus).scores] == [expected(*CADENCE)] * 2


def test_a_chorale_gets_the_analysed_chords(tmp_path):
    chorale = parsed(corpus.getWork("bach/bwv66.6"))
    segments = [segment for segment in chordpath.analyze(chorale).segments if segment.chord]
    result = chordpath.annotate(chorale, tmp_path / "out.mxl")
    assert len(symbols(result)) > 20
    assert set(symbols(result)) <= {(s.start_quarters, s.chord.pitch_classes) for s in segments}
    assert symbols(parsed(tmp_path / "out.mxl")) == symbols(result)


def test_register_adds_our_formats_and_leaves_music21s_own(tmp_path):
    music = parsed(cadence_score())
    try:
        chordpath.register()
        chordpath.register()
        lab = music.write("lab", tmp_path / "a.lab", time="quarters").read_text()
        assert [float(cell) for cell in lab.splitlines()[1].split()[:2]] == [4, 8]
        assert json.loads(music.write("json", tmp_path / "a.json").read_text())
        roman_text = music.write("chordpath-rntxt", tmp_path / "a.rntxt")
        assert [n.figure for n in parsed(roman_text)["RomanNumeral"]] == ["I", "IV", "V", "I"]
    finally:
        converter.resetSubConverters()


def test_the_score_example(tmp_path):
    subprocess.run([sys.executable, EXAMPLES / "annotate_score.py"], cwd=tmp_path, check=True)
    assert len(symbols(parsed(tmp_path / "chorale.musicxml").parts[0])) > 20


def test_the_midi_example(tmp_path):
    (tmp_path / "song.mid").write_bytes(midi(*cadence_events()))
    (tmp_path / "bad.mid").write_bytes(b"MThd")
    command = [sys.executable, EXAMPLES / "label_midi.py", ".", "labelled"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert (run.returncode, run.stderr) == (1, "bad.mid: the MIDI file is cut short\n")
    assert len((tmp_path / "labelled/song.lab").read_text().splitlines()) == 4
    names = [m.text for m in mido.MidiFile(tmp_path / "labelled/song.mid") if m.type == "marker"]
    assert names == ["C", "F", "G", "C"]
