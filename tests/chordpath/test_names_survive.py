"""Every quality over every bass, through everything that chordpath writes."""

import io
import json
import re
import subprocess

import mido
import pytest
from lxml import etree

import chordpath
from chordpath import Chord, Key
from chordpath_core.theory.vocabulary import EXTENDED_QUALITIES, identity
from chordpath_symbolic.writeback.musicxml import Score
from chordpath_symbolic.writeback.streams import stream_symbols
from written_music import attributes, notes, parsed, score

pytestmark = pytest.mark.filterwarnings("ignore")

BASSES = ("1", "b2", "2", "b3", "3", "4", "b5", "5", "b6", "6", "b7", "7")
CHORDS = [
    Key.parse("Eb" if row % 2 else "A").spell(
        Chord.parse(f"C:{quality}/{bass}").transposed(row + 5 * column)
    )
    for row, quality in enumerate(EXTENDED_QUALITIES)
    for column, bass in enumerate(BASSES)
]
# music21 takes several milliseconds over a symbol, so it gets each quality over two basses.
SOME = [c for n, c in enumerate(CHORDS) if n % 12 in (0, n // 12 % 11 + 1)]


def piece(folder, chords):
    """A score with a note on every beat, and labels with a chord on each."""
    bars = [notes("C4", 1) * 4] * -(-len(chords) // 4)
    (source := folder / "in.xml").write_bytes(score([attributes() + bars[0], *bars[1:]]))
    rows = (f"{beat}\t{beat + 1}\t{chord}\n" for beat, chord in enumerate(chords))
    (labels := folder / "in.lab").write_text("".join(rows))
    return source, {"labels": labels, "time": "quarters", "model": "textbook"}


def test_musicxml(tmp_path):
    source, options = piece(tmp_path, CHORDS)
    chordpath.annotate(source, tmp_path / "out.xml", roman=True, **options)
    assert [s.chord for s in Score.read((tmp_path / "out.xml").read_bytes()).symbols()] == CHORDS


def test_streams_and_music21s_own_export(tmp_path):
    source, options = piece(tmp_path, SOME)
    music = chordpath.annotate(parsed(source), **options)
    for version in (music, parsed(music.write("musicxml", tmp_path / "out.xml"))):
        assert [symbol.chord for symbol in stream_symbols(version)] == SOME
        sounds = [(set(s.pitchClasses), s.bass().pitchClass) for s in version["ChordSymbol"]]
        assert sounds == [(chord.pitch_classes, chord.bass.pitch_class) for chord in SOME]


def test_musescore_prints_names_for_the_same_chords(program, tmp_path):
    chords = [Chord.parse(f"C:{quality}") for quality in EXTENDED_QUALITIES]
    source, options = piece(tmp_path, chords)
    chordpath.annotate(source, tmp_path / "out.xml", **options)
    environment = {"QT_QPA_PLATFORM": "offscreen", "HOME": str(tmp_path)}
    command = [program("mscore3"), "out.xml", "-o", "out.mscx"]
    subprocess.run(command, cwd=tmp_path, env=environment, check=True, capture_output=True)
    names = [h.findtext("name", "") for h in etree.parse(tmp_path / "out.mscx").iter("Harmony")]
    assert [Chord.parse(f"C{name}") for name in names] == chords


def test_midi_markers(tmp_path):
    source, options = piece(tmp_path, CHORDS)
    chordpath.annotate(source, tmp_path / "out.mid", roman=True, **options)
    file = mido.MidiFile(file=io.BytesIO((tmp_path / "out.mid").read_bytes()))
    texts = [message.text for message in file if message.type == "marker"]
    assert all(text.isascii() and "[" not in text for text in texts)
    assert [Chord.parse(text.split()[0]) for text in texts] == CHORDS
    assert chordpath.annotate(tmp_path / "out.mid", tmp_path / "again.mid") == (0, len(CHORDS))


def test_jams_and_chordpro(tmp_path):
    source, options = piece(tmp_path, CHORDS)
    analysis = chordpath.analyze(source, model="textbook").with_labels(
        options["labels"], "quarters"
    )
    analysis.write(tmp_path / "out.jams")
    annotations = json.loads((tmp_path / "out.jams").read_text())["annotations"]
    (chords,) = (a["data"] for a in annotations if a["namespace"] == "chord")
    assert [Chord.parse(row["value"]) for row in chords] == CHORDS

    lines = [line for line in analysis.chart("chordpro").splitlines() if line[:1] not in "{#"]
    names = re.findall(r"(?<![^\s[])[A-G][^\s\]]*", "\n".join(lines))
    assert [identity(Chord.parse(name)) for name in names] == list(map(identity, CHORDS))
