"""The sets that chords are measured on, each as the files that a user would give."""

import shutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from benchmarks.rendered import rendered
from chordpath_core.theory.chord import Chord
from chordpath_core.theory.spans import Spans
from chordpath_core.theory.timeline import Timeline
from chordpath_plugin.features.spectrum import FRAME_SECONDS
from chordpath_symbolic.midi.writer import midi_bytes
from chordpath_symbolic.notes import NoteTable
from training.data.corpus import BILLBOARD_START_SECONDS, Corpus, from_bytes
from training.data.lead_sheets import lead_sheet

_MUSIC_SUFFIXES = (".mid", ".mxl", ".npz", ".ogg", ".mp3", ".wav")
_LABEL_SUFFIXES = (".lab", ".keys.lab", ".tonics")
_MELODY_QUARTER_SECONDS = 0.5


def _as_it_is(path: Path, scratch: Path) -> Path:
    return path


def _as_chroma_table(path: Path, scratch: Path) -> Path:
    chroma = from_bytes(np.load(path)["chroma"])
    times = BILLBOARD_START_SECONDS + FRAME_SECONDS * np.arange(len(chroma))
    np.savetxt(scratch / "chroma.csv", np.column_stack([times, chroma]), "%.5f", ",")
    return scratch / "chroma.csv"


def _as_musicxml(midi: Path, scratch: Path) -> Path:
    """As music21 notates it."""
    path = scratch / "musicxml" / f"{midi.stem}.musicxml"
    if not path.exists():
        from music21 import converter  # slow to import

        path.parent.mkdir(exist_ok=True)
        score = converter.parse(midi, forceSource=True)
        score.write("musicxml", path)  # type: ignore[no-untyped-call]
    return path


@dataclass(frozen=True)
class ChordSet:
    folder: str  # within the data folder
    model: str  # the shipped one that its input gets
    convert: Callable[[Path, Path], Path] = _as_it_is
    time: str = "seconds"  # of its labels
    live: bool = False
    peers: str | None = ""  # how their folders' names end; None if none had this input
    measures: tuple[str, ...] | None = None  # the only ones that its labels can support


SETS = {
    "pop909-cl": ChordSet("pop909-cl", "midi"),
    "rwc-pop": ChordSet("rwc-pop", "midi"),
    "rwc-pop-offgrid": ChordSet("rwc-pop-offgrid", "midi"),
    "asap": ChordSet("asap", "midi"),
    "clear-chords": ChordSet("clear-chords", "midi"),
    "clear-chords-live": ChordSet("clear-chords", "midi", live=True, peers=None),
    "jazz-bands": ChordSet("jazz-bands", "midi"),
    "idioms": ChordSet("idioms", "midi"),
    "melodies": ChordSet("lead-sheets", "midi", measures=("root", "majmin", "seg")),
    "when-in-rome": ChordSet("when-in-rome", "score", time="quarters"),
    "dcml": ChordSet("dcml", "score", time="quarters"),
    "clear-chords-musicxml": ChordSet("clear-chords", "score", _as_musicxml, peers=None),
    "billboard": ChordSet("billboard", "audio", _as_chroma_table),
    "recordings": ChordSet("recordings", "audio"),
    "songs": ChordSet("songs", "audio", measures=("root", "majmin")),  # model-labelled triads
    **{
        f"{folder}-rendered": ChordSet(folder, "audio", rendered, peers="-rendered")
        for folder in ("clear-chords", "jazz-bands", "idioms", "rwc-pop")
    },
    "clear-chords-rendered-live": ChordSet(
        "clear-chords", "audio", rendered, live=True, peers=None
    ),
}


def pieces(chosen: ChordSet, data: Path, split: str, scratch: Path) -> list[Path]:
    """The music files, each with its labels beside it."""
    if chosen.folder == "lead-sheets":
        return list(_melodies(data, scratch))
    paths = sorted((data / chosen.folder / split).iterdir())
    return [p for p in paths if p.suffix in _MUSIC_SUFFIXES and p.with_suffix(".lab").exists()]


def peers(chosen: ChordSet, data: Path) -> list[Path]:
    found = sorted((data / chosen.folder).glob("peers/*")) if chosen.peers is not None else []
    return [peer for peer in found if peer.name.endswith("-rendered") == bool(chosen.peers)]


def copy_labels(paths: list[Path], folder: Path) -> Path:
    """A folder with the labels of these pieces alone."""
    folder.mkdir(parents=True)
    for labels in (path.with_suffix(suffix) for path in paths for suffix in _LABEL_SUFFIXES):
        if labels.exists():
            shutil.copyfile(labels, folder / labels.name)
    return folder


def _melodies(data: Path, scratch: Path) -> Iterator[Path]:
    """The tunes of the lead sheets that training sets aside, as MIDI, beside their own chords."""
    folder = scratch / "melodies"
    folder.mkdir(exist_ok=True)
    for path in Corpus(data, scratch, validation=True).paths("sheets"):
        if sheet := lead_sheet(path, scratch):
            song, midi = sheet.song, folder / f"{path.stem}.mid"
            timeline = Timeline(np.arange(2.0), np.arange(2) * _MELODY_QUARTER_SECONDS, song.bars)
            midi.write_bytes(midi_bytes(NoteTable(sheet.melody, timeline, song.bars.end)))
            # A pickup before the first symbol has no chord to get right.
            labels = [Chord(c.root, c.quality) if c else "X" for c in song.chords]
            spans = Spans(timeline.to_seconds(song.edges), labels)
            rows = (f"{start}\t{end}\t{label}\n" for start, end, label in spans)
            midi.with_suffix(".lab").write_text("".join(rows), encoding="utf-8")
            yield midi
