"""Fuzz the MIDI reader and write-back: only our own error may come out.

pip install atheris; PYTHONPATH=tests python tests/fuzz/fuzz_midi.py -max_total_time=60
"""

import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["chordpath_symbolic"]):
    from chordpath_core.errors import ChordpathError
    from chordpath_core.theory.chord import Chord
    from chordpath_symbolic.midi.reader import read_midi
    from chordpath_symbolic.writeback import midi as writeback
    from chordpath_symbolic.writeback.changes import Additions, Change
from written_music import cadence_events, midi, played, raw_midi, track

CONTROLS = [
    (0, "f0 0a 41 10 42 12 40 11 15 02 18 f7"), (0, "ff 58 04 06 03 18 08"), (0, "ff 21 01 01"),
    (1, "ff 51 03 07 a1 20"), (1, "b0 40 7f"), (2, "b0 42 7f"), (3, "b0 07 20"), (4, "b0 7b 00"),
    (5, "b0 65 00"), (5, "b0 64 02"), (5, "b0 06 42"), (6, "c0 05"), (6, "ff 06 02 416d"),
]  # fmt: skip
SEEDS = [
    midi(*CONTROLS, *cadence_events()),
    raw_midi(track(*CONTROLS), track(*played(0, 1, 60)), format=2),
    writeback.wrapped(midi(*played(0, 1, 60), division=0xE728), b""),
]


def one_input(data):
    try:
        table = read_midi(data)
        notes = table.notes
        assert (notes["onset"] < notes["offset"]).all()
        assert (notes["offset"] <= notes["release"]).all()
        assert (notes["release"] <= table.end).all()
        changes = [Change(0, Chord.parse("C"))]
        options = Additions(chord_track=True)
        writeback.annotate_midi(writeback.unwrapped(data), table, changes, options)
    except ChordpathError:
        pass


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as corpus:
        for index, seed in enumerate(SEEDS):
            Path(corpus, str(index)).write_bytes(seed)
        atheris.Setup([*sys.argv, corpus], one_input)
        atheris.Fuzz()
