"""Each reader, hint and output on some music, and on ten times as much.

A ratio of 0.10 means that the time grows as the input does, and a lower one that it grows faster.
"""

import re
from collections.abc import Callable, Iterator
from copy import deepcopy
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import mido
import numpy as np
from lxml import etree
from music21 import corpus

import chordpath
from benchmarks.speed_audio import joined, looped
from benchmarks.timing import CHORDPATH, Cost, Row, call, process
from chordpath.labels.exports import EXTENSIONS
from chordpath_plugin.features.spectrum import FRAME_SECONDS
from chordpath_symbolic.musicxml.container import score_bytes

_TIMES = (1, 10)
_SCORE = "schubert/Lindenbaum.xml"
_KERN = "palestrina/Agnus_01.krn"
_TUNEBOOK, _TUNES = "airdsAirs/book3.abc", 10
_TIMING = {"tempo": 160, "metre": "3/4", "downbeat": 2}


def rows(data: Path, scratch: Path) -> Iterator[Row]:
    song = looped(data, scratch / "growth.mp3", 2)
    makers: dict[str, tuple[str, Callable[[Path, int], object]]] = {
        "MIDI": (".mid", partial(_midi, min(data.glob("rwc-pop/test/*.mid")))),
        "MIDI with no grid": (".mid", partial(_midi, min(data.glob("asap/test/*.mid")))),
        "MusicXML": (".musicxml", _musicxml),
        "kern": (".krn", _kern),
        "ABC tunebook": (".abc", _tunebook),
        "chroma table": (".csv", partial(_chroma, min(data.glob("billboard/test/*.npz")))),
        "MP3": (".mp3", partial(joined, song)),
    }
    inputs = {}
    for name, (suffix, make) in makers.items():
        inputs[name] = [scratch / f"{name} x{times}{suffix}" for times in _TIMES]
        for path, times in zip(inputs[name], _TIMES, strict=True):
            make(path, times)
        yield from _analysing(name, inputs[name])

    for name in ("MIDI", "MP3"):
        yield from _analysing(f"{name}, a key, a chord a bar", inputs[name], key="E", per="bar")
        yield from _outputs(name, inputs[name], scratch)
    for name in ("MIDI with no grid", "MP3"):
        yield from _analysing(f"{name}, tempo, metre and downbeat", inputs[name], **_TIMING)
    for name in ("MIDI", "MusicXML", "kern", "ABC tunebook"):
        annotate = partial(chordpath.annotate, output=scratch / "out.mxl", roman=True, force=True)
        yield _row(f"{name}, annotated as a score, Python", inputs[name], _calling(annotate))


def _analysing(job: str, paths: list[Path], **hints: Any) -> Iterator[Row]:
    def command(path: Path) -> Cost:
        options = (f"--{name}={value}" for name, value in hints.items())
        return process([CHORDPATH, "analyze", path, *options], repeats=1)

    yield _row(f"{job}, command line", paths, command)
    yield _row(f"{job}, Python", paths, _calling(partial(chordpath.analyze, **hints)))


def _outputs(name: str, paths: list[Path], scratch: Path) -> Iterator[Row]:
    """What can be done with an analysis. A copy of it has not yet found its sections."""

    def write_all(analysis: chordpath.Analysis) -> None:
        for extension in EXTENSIONS.values():
            analysis.write(scratch / f"out{extension}")

    def labels(analysis: chordpath.Analysis) -> Path:
        return Path(f"{analysis.source}.lab")

    jobs: dict[str, Callable[[Any], object]] = {
        "sections": lambda own: replace(own).sections,
        "every format": lambda own: write_all(replace(own)),
        "chart": lambda own: replace(own).chart(),
        "page": lambda own: replace(own).view(scratch / "out.html"),
        "corrected labels": lambda own: own.with_labels(labels(own)),
        "every chord pinned": lambda own: chordpath.analyze(own.source, pin=labels(own)),
        "evaluate": lambda own: chordpath.evaluate(labels(own), labels(own)),
    }
    analyses = list(map(chordpath.analyze, paths))
    for analysis in analyses:
        analysis.write(labels(analysis))
    for job, function in jobs.items():
        yield _row(f"{name}, {job}, Python", analyses, _calling(function))


def _calling(function: Callable[[Any], object]) -> Callable[[Any], Cost]:
    return lambda source: call(partial(function, source), repeats=2)


def _row(job: str, sources: list[Any], cost: Callable[[Any], Cost]) -> Row:
    small, large = map(cost, sources)
    return Row(job, large, "a tenth of it", small)


def _midi(song: Path, path: Path, times: int) -> None:
    original = mido.MidiFile(song)
    track = mido.merge_tracks(original.tracks)[:-1]  # without its end
    mido.MidiFile(ticks_per_beat=original.ticks_per_beat, tracks=[track * times]).save(path)


def _musicxml(path: Path, times: int) -> None:
    root = etree.fromstring(score_bytes(_work(_SCORE)))
    for part in root.iterfind("part"):
        part.extend(map(deepcopy, list(part) * (times - 1)))
    path.write_bytes(etree.tostring(root))


def _kern(path: Path, times: int) -> None:
    text = _work(_KERN)
    first, last = text.index(b"\n="), text.rindex(b"\n=")
    path.write_bytes(text[:first] + text[first:last] * times + text[last:])


def _tunebook(path: Path, times: int) -> None:
    tunes = re.split(rb"(?m)^(?=X:)", _work(_TUNEBOOK))[1:]
    path.write_bytes(b"".join(tunes[:_TUNES] * times))


def _chroma(song: Path, path: Path, times: int) -> None:
    chroma = np.tile((np.load(song)["chroma"] / 48) ** 2, (times, 1))
    np.savetxt(path, np.c_[np.arange(len(chroma)) * FRAME_SECONDS, chroma], "%.4f", ",")


def _work(name: str) -> bytes:
    return Path(str(corpus.getWork(name))).read_bytes()
