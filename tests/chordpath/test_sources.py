import io
import os
import subprocess
import sys
import threading

import mido
import numpy as np
import pytest
from click.testing import CliRunner

import chordpath
from chordpath import ChordpathError
from chordpath.cli import cli
from small_songs import midi_song, write_song
from sounds import progression, write_wav

CHROMA = "time,C,C#,D,Eb,E,F,F#,G,Ab,A,Bb,B\n" + "".join(
    f"{row / 10},0,0,1,0,0,0,1,0,0,1,0,0\n" for row in range(30)
)


def chords(source):
    return [(s.start, s.chord) for s in chordpath.analyze(source, model="textbook").segments]


class Trickle(io.RawIOBase):
    """A pipe that gives three bytes at a time."""

    def __init__(self, data):
        self._data = io.BytesIO(data)

    def readable(self):
        return True

    def read(self, size=-1):
        return self._data.read(min(size, 3 if self._data.tell() < 64 else size))


@pytest.fixture(params=["song.mid", "song.wav", "song.musicxml"])
def path(request, tmp_path):
    path = tmp_path / request.param
    if path.suffix == ".wav":
        return write_wav(path, progression())
    song = write_song(tmp_path / "song.mid")
    if path != song:
        chordpath.annotate(song, path)
    return path


def test_bytes_and_open_files_give_what_the_path_gives(path):
    data, expected = path.read_bytes(), chords(path)
    after_a_header = io.BytesIO(b"header" + data)
    after_a_header.seek(6)
    with path.open("rb") as file:
        for source in (data, bytearray(data), file, after_a_header, Trickle(data)):
            assert chords(source) == expected
        assert not file.closed


@pytest.mark.skipif(sys.platform == "win32", reason="has no named pipes among its files")
def test_a_named_pipe(path, tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    writer = threading.Thread(target=pipe.write_bytes, args=[path.read_bytes()])
    writer.start()
    assert chords(pipe) == chords(path)
    writer.join()


def test_midi_on_standard_input(tmp_path):
    command = [sys.executable, "-m", "chordpath", "analyze", "-", "-f", "lab"]
    found = subprocess.check_output(command, input=write_song(tmp_path / "a.mid").read_bytes())
    assert found.split()[2::3] == [b"C:maj", b"F:maj", b"G:maj", b"C:maj"]


def test_chroma_in_an_open_file_is_known_by_its_name(tmp_path):
    (tmp_path / "a.csv").write_text(CHROMA)
    with (tmp_path / "a.csv").open("rb") as file:
        analysis = chordpath.analyze(file, model="textbook")
    assert [s.chord.name for s in analysis.segments] == ["D"]
    assert (analysis.source, analysis.file_name) == (None, "a.csv")


def test_other_libraries_objects_and_arrays(tmp_path):
    import pretty_midi

    song = str(write_song(tmp_path / "song.mid"))
    pretty = pretty_midi.PrettyMIDI(song)
    rows = [(note.start, note.end, note.pitch) for note in pretty.instruments[0].notes]
    for source in (pretty, rows, np.array(rows)):
        assert chords(source) == chords(song)


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (b"", "is empty"),
        (b"not music" * 99, "is not audio"),
        (io.StringIO("MThd"), "mode 'rb'"),
        (42, "cannot analyse a int"),
    ],
    ids=["empty", "words", "text", "number"],
)
def test_what_is_not_music_is_named(source, cause):
    with pytest.raises(ChordpathError, match=cause):
        chordpath.analyze(source)


@pytest.mark.parametrize("name", ["song.mid", "song.wav"])
def test_annotate_reads_notes_and_sound_from_standard_input(name, tmp_path):
    midi_song().save(tmp_path / "song.mid")
    write_wav(tmp_path / "song.wav", progression())
    call = ["annotate", "-", "-o", str(tmp_path / "piped.mid")]
    assert CliRunner().invoke(cli, call, input=(tmp_path / name).read_bytes()).exit_code == 0
    piped = mido.MidiFile(tmp_path / "piped.mid")
    assert {"C", "G"} <= {message.text for message in piped if message.type == "marker"}


def test_a_table_of_chroma_needs_no_name():
    assert [chord.name for _, chord in chords(CHROMA.encode())] == ["D"]


@pytest.mark.parametrize(("name", "title"), [("songs.zip/take.wav", "take"), ("<stdin>", "")])
def test_an_open_recording_is_called_as_its_file_would_be(name, title, tmp_path):
    file = io.BytesIO(write_wav(tmp_path / "song.wav", progression()).read_bytes())
    file.name = name
    analysis = chordpath.analyze(file, model="textbook")
    assert (analysis.title, analysis.file_name) == (title, title and "take.wav")
