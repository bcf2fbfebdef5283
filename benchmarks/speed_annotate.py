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
            music = _parsed(path)
            peer = call(music.chordify, repeats=2)
            for job, roman in ((name, False), (f"{name}, with numerals", True)):
                ours = call(partial(chordpath.annotate, music, roman=roman))
                yield Row(f"annotate Stream, {job}", ours, "music21 chordify", peer)


def _file_rows(name: str, path: Path, output: Path, format: str) -> Iterator[Row]:
    def in_music21() -> None:
        music = _parsed(path)
        music.insert(0, music.chordify())
        music.write(format, output)

    ours = call(partial(chordpath.annotate, path, output, roman=True, force=True))
    peer = call(in_music21, repeats=1)
    repeats = 3 if peer.seconds < 2 else 1
    if repeats > 1:  # a first run this short is mostly music21 filling its caches
        peer = call(in_music21, repeats=repeats)
    yield Row(f"annotate {name}, one Python call", ours, _PEER, peer)
    ours = process([CHORDPATH, "annotate", path, "-o", output, "--roman", "--force"])
    peer = process([sys.executable, "-c", _PEER_SCRIPT, path, output, format], repeats=repeats)
    yield Row(f"annotate {name}, command line", ours, _PEER, peer)


def _parsed(path: Path) -> Any:
    return converter.parse(path, forceSource=True, storePickle=False)
