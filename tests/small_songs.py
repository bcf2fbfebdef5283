"""Tiny pieces with known chords, and the command line run in this process."""

import mido
import numpy as np
from click.testing import CliRunner

from chordpath import Analysis, Chord, Key, Segment
from chordpath.cli import cli
from chordpath_core.decoding.decoder import with_timeline
from chordpath_core.theory.roman import numerals
from chordpath_core.theory.timeline import Bars, Timeline


def midi_song(names="C F G C"):
    """A bar of repeated block chords for each name: two seconds at 120 bpm."""
    track = mido.MidiTrack()
    for name in names.split():
        chord = Chord.parse(name)
        pitches = [36 + chord.bass.pitch_class, *(60 + note for note in chord.pitch_classes)]
        for _ in range(4):
            track += [mido.Message("note_on", note=pitch, velocity=80) for pitch in pitches]
            track += [
                mido.Message("note_off", note=pitch, time=480 * (pitch == pitches[0]))
                for pitch in pitches
            ]
    return mido.MidiFile(tracks=[track])


def write_song(path, names="C F G C"):
    path.parent.mkdir(parents=True, exist_ok=True)
    midi_song(names).save(path)
    return path


def timeline_of(bars):
    """At 120 bpm, from (number, signature, length) or (number, signature, length, lead-in)."""
    lengths = [float(bar[2]) for bar in bars]
    signatures = np.array([[int(part) for part in bar[1].split("/")] for bar in bars])
    table = Bars(
        np.cumsum([0, *lengths[:-1]]),
        np.array([bar[0] for bar in bars]),
        *signatures.T,
        np.array([float(bar[3]) if len(bar) > 3 else 0.0 for bar in bars]),
        sum(lengths),
    )
    return Timeline(np.array([0.0, 2.0]), np.array([0.0, 1.0]), table)


def analysis_of(names, edges, keys="C", timeline=None, **fields):
    """Chords between edges in seconds, in one key or in one for each."""
    chords = [Chord.parse(name) if isinstance(name, str) else name for name in names]
    keys = [Key.parse(key) for key in keys.split()]
    keys = keys * len(chords) if len(keys) == 1 else keys
    rows = zip(edges[:-1], edges[1:], chords, keys, numerals(chords, keys), strict=True)
    analysis = Analysis(tuple(Segment(*row) for row in rows), **fields)
    return with_timeline(analysis, timeline) if timeline else analysis


def run(*arguments):
    return CliRunner().invoke(cli, list(map(str, arguments)), catch_exceptions=False)


def labels_in(path):
    return [line.split("\t")[2] for line in path.read_text().splitlines()]
