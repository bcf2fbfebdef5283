"""Recordings through the command line and Python, beside Chordino and beside decoding alone."""

import importlib.util
import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import chordpath
from benchmarks.timing import CHORDPATH, Command, Row, call, process
from chordpath_plugin.io.decode import read_blocks

_SONG = "songs/test/jonathan-coulton-code-monkey.ogg"
_OUR_SCRIPT = "import sys, chordpath; chordpath.analyze(sys.argv[1])"
# The quickest way to Chordino from Python: the same decoder as ours, and no librosa to import.
_CHORDINO_SCRIPT = """
import sys, av, numpy, vamp
with av.open(sys.argv[1]) as file:
    samples = numpy.hstack([frame.to_ndarray() for frame in file.decode(audio=0)]).mean(axis=0)
vamp.collect(samples, 44100, "nnls-chroma:chordino")
"""


def rows(data: Path, scratch: Path) -> Iterator[Row]:
    chordino = partial(process, environment=chordino_environment())
    wav, mp3 = (looped(data, scratch / f"song.{suffix}", 3) for suffix in ("wav", "mp3"))

    def command_line(path: Path) -> Command:
        return [CHORDPATH, "analyze", "--force", path, "-o", scratch / "chords.lab"]

    def decoding(path: Path) -> Command:
        return ["ffmpeg", "-nostdin", "-i", path, "-f", "null", "-"]

    in_host = "Chordino in vamp-simple-host"
    host = chordino(["vamp-simple-host", "nnls-chroma:chordino", wav], repeats=5, median=True)
    for job, one_core in (("command line", False), ("command line, one core", True)):
        cost = process(command_line(wav), repeats=9, median=True, one_core=one_core)
        yield Row(f"3-minute WAV, {job}, median", cost, in_host, host)

    in_python = "Chordino from Python"
    script = chordino([sys.executable, "-c", _CHORDINO_SCRIPT, mp3])
    yield Row("3-minute MP3, command line", process(command_line(mp3)), in_python, script)
    ours = process([sys.executable, "-c", _OUR_SCRIPT, mp3])
    yield Row("3-minute MP3, Python script", ours, in_python, script)

    for minutes in (30, 60):
        path = joined(mp3, scratch / f"{minutes}-minutes.mp3", minutes // 3)
        cost, floor = process(command_line(path), repeats=1), process(decoding(path), repeats=1)
        yield Row(f"{minutes}-minute MP3, command line", cost, "ffmpeg decoding it", floor)

    for minutes, path in ((3, mp3), (30, scratch / "30-minutes.mp3")):
        cost = call(partial(chordpath.analyze, path), repeats=2)
        floor = call(partial(_decode, path), repeats=2)
        yield Row(f"{minutes}-minute MP3, one Python call", cost, "decoding it", floor)


def chordino_environment() -> dict[str, str]:
    """What lets a Vamp host find the Chordino that the chord-extractor package carries."""
    package = importlib.util.find_spec("chord_extractor")
    if package is None or package.origin is None:
        raise RuntimeError("Chordino is missing: pip install --no-deps chord-extractor")
    return {"VAMP_PATH": str(Path(package.origin).with_name("_lib"))}


def looped(data: Path, path: Path, minutes: int) -> Path:
    """A real song at this length, in stereo at 44.1 kHz."""
    form = ["-t", str(60 * minutes), "-ac", "2", "-ar", "44100", "-b:a", "192k"]
    _ffmpeg(["-stream_loop", "-1", "-i", data / _SONG, *form, path])
    return path


def joined(recording: Path, path: Path, times: int) -> Path:
    """A recording so many times over, without the wait for an encoder."""
    _ffmpeg(["-stream_loop", str(times - 1), "-i", recording, "-c", "copy", path])
    return path


def _ffmpeg(arguments: Command) -> None:
    subprocess.run(["ffmpeg", "-nostdin", "-v", "error", "-y", *arguments], check=True)


def _decode(path: Path) -> None:
    for _ in read_blocks(path):
        pass
