"""The one door to the readers."""

import io
import os
import subprocess
import sys

import pytest

from chordpath_core.errors import ChordpathError
from chordpath_symbolic.read import note_format, read_notes
from chordpath_symbolic.writeback.xml_text import compressed
from written_music import (
    cadence_events,
    cadence_score,
    midi,
    notes,
    played,
    score,
    spans,
)


def test_reading_files_imports_no_heavy_library(tmp_path):
    (tmp_path / "a.mid").write_bytes(midi(*cadence_events()))
    (tmp_path / "a.xml").write_bytes(cadence_score())
    (tmp_path / "a.abc").write_text("X:1\nK:C\nC|")
    script = (
        "import sys; from chordpath_symbolic.read import read_notes\n"
        "for name in 'a.mid', 'a.xml', 'a.abc':\n"
        "    read_notes(name); print(*sorted({'lxml', 'mido', 'music21'} & set(sys.modules)))"
    )
    assert (
        subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path).split()
        == [b"lxml"] * 2
    )


@pytest.mark.parametrize("suffix", [".abc", ".krn", ".mei", ".capx", ".nwc", ".mid", ".mxl"])
def test_prose_is_not_music(tmp_path, suffix):
    (tmp_path / f"a{suffix}").write_text("A cabbage faded.\n")
    with pytest.raises(ChordpathError, match=f"a{suffix}: "):
        read_notes(tmp_path / f"a{suffix}")


FILES = {
    "MIDI": midi(*played(0, 4, 60)),
    "MusicXML": score([notes("C4", 4)]),
    "UTF-16": score([notes("C4", 4)], encoding="UTF-16"),
    "mxl": compressed(score([notes("C4", 4)]), b""),
    "ABC": b"%abc-2.1\n\nX:1\nK:C\nC8|",
    "kern": b"!!!COM: Anon\n**kern\n1c\n*-\n",
}


@pytest.mark.parametrize("wrapped", [bytes, bytearray, io.BytesIO])
@pytest.mark.parametrize("data", FILES.values(), ids=FILES)
def test_bytes_and_open_files_are_known_by_their_start(data, wrapped):
    assert note_format(data)
    assert spans(read_notes(wrapped(data))) == [(0, 4, 60)]


@pytest.mark.parametrize("head", [b"RIFF....WAVEfmt ", b"OggS", b"ID3", b"0.0,1,0,0", b"<html>"])
def test_other_files_are_not_notes(head):
    assert note_format(head, "song") is None


def test_a_name_gives_the_format_of_the_others(tmp_path):
    (tune := tmp_path / "a.tntxt").write_bytes(b"tinyNotation: 4/4 c1")
    assert spans(read_notes(tune.read_bytes(), "in/a.TNTXT")) == [(0, 4, 60)]
    with tune.open("rb") as file:
        assert spans(read_notes(file)) == [(0, 4, 60)]


def test_a_pipe():
    reading, writing = os.pipe()
    os.write(writing, FILES["MIDI"])
    os.close(writing)
    with os.fdopen(reading, "rb", buffering=0) as pipe:
        assert spans(read_notes(pipe)) == [(0, 4, 60)]


@pytest.mark.parametrize(
    ("source", "cause"),
    [(b"", "empty"), (io.StringIO("X:1"), "open as text"), (3.5, "notes from a float")],
)
def test_what_cannot_be_read(source, cause):
    with pytest.raises(ChordpathError, match=cause):
        read_notes(source)
