"""The Vamp plugin beside Chordino, in the same hosts."""

import os
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.speed_audio import chordino_environment, looped
from benchmarks.timing import CHORDPATH, Command, Row, process

_OURS, _CHORDINO = "chordpath:chords", "nnls-chroma:chordino"
_PYTHON_HOST = """
import json, sys, wave, numpy, vamp
with wave.open(sys.argv[2]) as file:
    stereo = numpy.frombuffer(file.readframes(file.getnframes()), "<i2").reshape(-1, 2)
samples = (stereo[:, 0].astype("f4") + stereo[:, 1]) / 65536
choices = json.loads(sys.argv[3]) if sys.argv[3:] else {}
assert len(vamp.collect(samples, 44100, sys.argv[1], **choices)["list"]) > 3
"""
_HINTED_SECTIONS = '{"output": "sections", "parameters": {"key": 5, "tempo": 160, "metre": 1}}'


def rows(data: Path, scratch: Path) -> Iterator[Row]:
    folder = scratch / "vamp"
    for verb in ("install", "check"):  # a broken plugin would be quick to return its error
        process([CHORDPATH, "vamp", verb, "--dir", folder], repeats=1)
    search_path = os.pathsep.join([str(folder), chordino_environment()["VAMP_PATH"]])

    def row(job: str, host: Command, audio: Path, repeats: int = 3, one_core: bool = False) -> Row:
        run = partial(
            process, repeats=repeats, one_core=one_core, environment={"VAMP_PATH": search_path}
        )
        return Row(job, run([*host, _OURS, audio]), "Chordino", run([*host, _CHORDINO, audio]))

    simple, python = ["vamp-simple-host"], [sys.executable, "-c", _PYTHON_HOST]
    short, song, long = (looped(data, scratch / f"vamp-{n}.wav", n) for n in (1, 3, 30))
    yield row("1-minute WAV, vamp-simple-host", simple, short)
    yield row("3-minute WAV, vamp-simple-host", simple, song)
    yield row("3-minute WAV, vamp-simple-host, one core", simple, song, one_core=True)
    yield row("3-minute WAV, Python Vamp host", python, song)
    yield row("30-minute WAV, vamp-simple-host", simple, long, repeats=1)
    hinted = partial(process, repeats=1, environment={"VAMP_PATH": search_path})
    tenth, whole = (hinted([*python, _OURS, audio, _HINTED_SECTIONS]) for audio in (song, long))
    yield Row("30-minute WAV, hints and sections, Python Vamp host", whole, "a tenth of it", tenth)
