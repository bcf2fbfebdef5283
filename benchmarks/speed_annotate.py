"""Annotating scores, MIDI files and Streams, beside music21's parse, `chordify` and write."""

import sys
import warnings
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from music21 import converter, corpus

import chordpath
from benchmarks.timing import CHORDPATH, Row, call, process

_PEER = "music21 parse, chordify, write"
_PEER_SCRIPT = """
import sys
from music21 import converter
music = converter.parse(sys.argv[1], forceSource=True, storePickle=False)
music.insert(0, music.chordify())
music.write(fp=sys.argv[2], fmt=sys.argv[3])
"""
_SCORES = {
    "chorale": "bach/bwv66.6.mxl",
    "song": "schumann_robert/dichterliebe_no2.xml",
    "quartet movement": "beethoven/opus18no1/movement1.mxl",
}
_COLLECTION = "when-in-rome/test/*.mxl"
_SHORT_SECONDS = 2


def rows(data: Path, scratch: Path) -> Iterator[Row]:
    scores = {name: Path(str(corpus.getWork(work))) for name, work in _SCORES.items()}
    songs = {
        "piano song": min(data.glob("pop909-cl/test/*.mid")),
        "band song": min(data.glob("rwc-pop/test/*.mid")),
    }
    with warnings.catch_warnings(action="ignore"):
        for name, path in scores.items():
            yield from _file_rows(f"MusicXML {name}", path, scratch / "out.musicxml", "musicxml")
        for name, path in songs.items():
            yield from _file_rows(f"MIDI {name}", path, scratch / "out.mid", "midi")
        for name, path in scores.items():
            yield from _stream_rows(name, path)
        yield from _median_rows(sorted(data.glob(_COLLECTION)), scratch / "out.musicxml")


def _median_rows(paths: list[Path], output: Path) -> Iterator[Row]:
    """For each job, the score whose ratio is the median."""
    name = f"median of {len(paths)} scores"
    by_score = [
        (_call_row(f"MusicXML, {name}", path, output, "musicxml"), *_stream_rows(name, path))
        for path in paths
    ]
    for own in zip(*by_score, strict=True):
        yield sorted(own, key=lambda row: row.ratio)[len(own) // 2]


def _stream_rows(name: str, path: Path) -> Iterator[Row]:
    music = _parsed(path)
    peer = call(music.chordify)
    for job, roman in ((name, False), (f"{name}, with numerals", True)):
        ours = call(partial(chordpath.annotate, music, roman=roman))
        yield Row(f"annotate Stream, {job}", ours, "music21 chordify", peer)


def _file_rows(name: str, path: Path, output: Path, format: str) -> Iterator[Row]:
    yield (row := _call_row(name, path, output, format))
    ours = process([CHORDPATH, "annotate", path, "-o", output, "--roman", "--force"])
    repeats = 3 if row.peer and row.peer.seconds < _SHORT_SECONDS else 1
    peer = process([sys.executable, "-c", _PEER_SCRIPT, path, output, format], repeats=repeats)
    yield Row(f"annotate {name}, command line", ours, _PEER, peer)


def _call_row(name: str, path: Path, output: Path, format: str) -> Row:
    def in_music21() -> None:
        music = _parsed(path)
        music.insert(0, music.chordify())
        music.write(format, output)

    ours = call(partial(chordpath.annotate, path, output, roman=True, force=True))
    peer = call(in_music21, repeats=1)
    if peer.seconds < _SHORT_SECONDS:  # a first run this short is much music21 filling its caches
        peer = call(in_music21)
    return Row(f"annotate {name}, one Python call", ours, _PEER, peer)


def _parsed(path: Path) -> Any:
    return converter.parse(path, forceSource=True, storePickle=False)
