"""MIDI files beside chorder, scores beside music21's `chordify`."""

import shutil
import sys
import warnings
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from music21 import converter, corpus

import chordpath
from benchmarks.timing import CHORDPATH, Command, Row, call, process

_CHORDER_SCRIPT = """
import pathlib, sys, chorder, miditoolkit
for path in sys.argv[1:]:
    chorder.Dechorder.dechord(miditoolkit.MidiFile(path))
"""
_MUSIC21_SCRIPT = """
import sys
from music21 import converter
converter.parse(sys.argv[1], forceSource=True, storePickle=False).chordify()
"""
_MUSIC21 = "music21 parse, chordify"


def rows(data: Path, scratch: Path) -> Iterator[Row]:
    yield from _midi_rows(data, scratch)
    scores = {
        "chorale": Path(str(corpus.getWork("bach/bwv66.6.mxl"))),
        "song with piano": min(data.glob("when-in-rome/test/lieder*.mxl")),
        "quartet movement": Path(str(corpus.getWork("beethoven/opus18no1/movement1.mxl"))),
    }
    for name, path in scores.items():
        with warnings.catch_warnings(action="ignore"):
            peer = call(partial(_chordify, path))
        ours = call(partial(chordpath.analyze, path))
        yield Row(f"MusicXML {name}, one Python call", ours, _MUSIC21, peer)
        ours = process([CHORDPATH, "analyze", "--force", path, "-o", scratch / "chords.lab"])
        peer = process([sys.executable, "-c", _MUSIC21_SCRIPT, path])
        yield Row(f"MusicXML {name}, command line", ours, _MUSIC21, peer)


def _midi_rows(data: Path, scratch: Path) -> Iterator[Row]:
    for name in ("pop909-cl", "rwc-pop"):
        songs = sorted(data.glob(f"{name}/test/*.mid"))
        (scratch / name).mkdir(exist_ok=True)
        shutil.rmtree(scratch / f"{name}-chords", ignore_errors=True)
        for song in songs:
            shutil.copy(song, scratch / name)
        command: Command = [CHORDPATH, "analyze", scratch / name, "-o", scratch / f"{name}-chords"]
        ours = process(command, one_core=True, repeats=1)  # a second run would skip every file
        peer = process([sys.executable, "-c", _CHORDER_SCRIPT, *songs], one_core=True, repeats=1)
        yield Row(f"{len(songs)} MIDI songs of {name}, one core", ours, "chorder", peer)

    song = min(data.glob("pop909-cl/test/*.mid"))
    ours = process([CHORDPATH, "analyze", "--force", song, "-o", scratch / "chords.lab"])
    peer = process([sys.executable, "-c", _CHORDER_SCRIPT, song])
    yield Row("one MIDI song, command line", ours, "chorder", peer)
    yield Row("one MIDI song, one Python call", call(partial(chordpath.analyze, song)))


def _chordify(path: Path) -> None:
    music: Any = converter.parse(path, forceSource=True, storePickle=False)
    music.chordify()
