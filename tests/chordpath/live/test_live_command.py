import io
import json
import signal
import subprocess
import sys

import mido
import numpy as np
import pytest
from click.testing import CliRunner

from chordpath.cli import cli
from chordpath.live.pcm import Layout, Pcm
from sounds import PROGRESSION, RATE, progression, write_wav

SOUND = progression()
S16 = np.round(SOUND * 32767).astype("<i2").tobytes()
LIVE = ["live", "--model", "textbook"]


def live(*arguments, sound=b""):
    return CliRunner().invoke(cli, [*LIVE, *arguments], input=sound, catch_exceptions=False)


@pytest.fixture
def wav(tmp_path):
    return write_wav(tmp_path / "song.wav", SOUND)


def test_the_three_formats(wav):
    text, lines, lab = (live("-f", f, sound=wav.read_bytes()) for f in ("text", "json", "lab"))
    assert [line.split()[1] for line in text.stdout.splitlines()] == ["C", "Am", "F", "G", "N.C."]
    records = list(map(json.loads, lines.stdout.splitlines()))
    assert records[-1] == {"time": 6.0, "chord": "N", "name": "N.C.", "key": None}
    starts, ends, labels = zip(*map(str.split, lab.stdout.splitlines()), strict=True)
    assert (labels, starts[1:]) == (PROGRESSION, ends[:-1])
    assert list(map(float, starts)) == pytest.approx([0, 1.5, 3, 4.5], abs=0.2)
    assert (text.exit_code, text.stderr) == (0, "")


def test_bare_samples(wav):
    result = live("--rate", str(RATE), sound=S16 + b"\0")
    assert (result.stdout, result.stderr) == (live(sound=wav.read_bytes()).stdout, "")
    assert "assuming --rate 44100 --channels 1 --encoding s16" in live(sound=S16).stderr


class Trickle(io.BytesIO):
    def read1(self, size):
        return super().read1(min(size, 1001))


@pytest.mark.parametrize("codec", ["u8", "s16le", "s24le", "s32le", "f32le", "f64le"])
def test_every_wav_that_ffmpeg_pipes(wav, program, codec):
    command = [program("ffmpeg"), "-i", wav, "-ac", "2", "-c:a", f"pcm_{codec}", "-f", "wav", "-"]
    piped = subprocess.run(command, capture_output=True, check=True).stdout
    pcm = Pcm(Trickle(piped), Layout(1, 1, "u8"))
    assert pcm.layout == Layout(RATE, 2, codec.removesuffix("le"))
    samples = np.concatenate(list(pcm.blocks()))
    assert np.corrcoef(samples[:, 1], SOUND)[0, 1] > 0.99


def test_tags_after_the_samples_are_not_sound(wav):
    tagged = wav.read_bytes() + b"id3 \x00\x80\x00\x00" + bytes(range(256)) * 128
    assert live(sound=tagged).stdout == live(sound=wav.read_bytes()).stdout


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda wav: b"", "holds no samples"),
        (lambda wav: wav[:30], "its WAV header is cut short"),
        (lambda wav: wav.replace(b"fmt ", b"junk"), "its WAV header is damaged"),
        (lambda wav: wav[:20] + b"\x02" + wav[21:], "is a compressed WAV"),
        (lambda wav: b"OggS" + wav, "is not WAV or bare samples"),
    ],
)
def test_input_that_is_not_samples(wav, spoil, cause):
    result = live(sound=spoil(wav.read_bytes()))
    assert (result.exit_code, result.stdout) == (1, "")
    (line,) = result.stderr.splitlines()
    assert line.startswith(f"chordpath: standard input: {cause}")


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
def test_chords_come_while_the_pipe_is_open_and_ctrl_c_gives_the_rest():
    command = [sys.executable, "-m", "chordpath", *LIVE, "--rate", str(RATE), "-f", "lab"]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(
        command, **pipes, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    ) as process:
        process.stdin.write(S16)
        process.stdin.flush()
        assert [process.stdout.readline().split()[2] for _ in range(3)][-1] == b"F:maj"
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 130
        assert process.stdout.read().split()[2:] == [b"G:maj"]
        assert not process.stderr.read().strip()


class Piano(mido.ports.BaseInput):
    """Holds F major, and is unplugged a moment later."""

    polls = 0

    def _receive(self, block):
        self.polls += 1
        if self.polls == 1:
            self._messages.extend(mido.Message("note_on", note=note) for note in (41, 60, 65, 69))
        if self.polls == 50:
            self.close()


def connect(monkeypatch, *names):
    monkeypatch.setattr(mido, "get_input_names", lambda: list(names))
    monkeypatch.setattr(mido, "open_input", Piano)


@pytest.mark.parametrize(
    ("arguments", "others"), [([], ["Midi Through 14:0"]), (["piano"], ["Pads"])]
)
def test_a_midi_port(monkeypatch, arguments, others):
    connect(monkeypatch, *others, "Stage Piano")
    result = live("--midi", *arguments)
    assert [line.split()[1] for line in result.stdout.splitlines()] == ["F", "N.C."]
    assert (result.exit_code, result.stderr) == (0, "chordpath: listening to Stage Piano\n")


@pytest.mark.parametrize(
    ("ports", "arguments", "status", "cause"),
    [
        ([], [], 1, "no MIDI input is connected"),
        (["Pads", "Piano"], [], 2, "one of these inputs: 'Pads', 'Piano'"),
        (["Piano"], ["organ"], 2, "one of these inputs: 'Piano'"),
        (["Piano"], ["--rate", "8000"], 2, "--midi takes none of"),
    ],
)
def test_no_one_port(monkeypatch, ports, arguments, status, cause):
    connect(monkeypatch, *ports)
    result = live("--midi", *arguments)
    assert result.exit_code == status and cause in result.stderr


def test_no_midi_backend(monkeypatch):
    monkeypatch.setattr(mido, "get_input_names", mido.Backend("not_installed").get_input_names)
    assert "pip install python-rtmidi" in live("--midi").stderr
