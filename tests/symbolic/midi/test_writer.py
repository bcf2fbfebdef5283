import io
from dataclasses import replace

import mido
import numpy as np
import pytest

from chordpath_symbolic.midi.reader import read_midi
from chordpath_symbolic.midi.writer import file_bytes, midi_bytes, note_events
from chordpath_symbolic.musicxml.reader import read_musicxml
from written_music import attributes, cadence_score, notes, score, spans


def test_notes_tempo_and_bars_come_back():
    pickup = attributes(3, "3/4") + '<sound tempo="90"/>' + notes("G4", 3)
    triplets = notes("C4 E4", 1) + notes("C4", 2) + '<sound tempo="60"/>' + notes("D4", 6)
    table = read_musicxml(score([pickup, triplets, notes("C4", 9)], first_bar=0))
    data = midi_bytes(table)
    again = read_midi(data)
    assert np.allclose(spans(again), spans(table))
    assert again.timeline.bars.starts.tolist() == [0, 1, 4]
    assert again.timeline.bars.numbers.tolist() == [0, 1, 2]
    assert mido.MidiFile(file=io.BytesIO(data)).length == pytest.approx(2 * 2 / 3 + 5, abs=1e-5)


def test_more_parts_than_channels_keep_their_programs_and_avoid_the_drums():
    table = read_musicxml(cadence_score())
    many = np.tile(table.notes[:1], 20)
    many["part"] = many["program"] = np.arange(20)
    again = read_midi(midi_bytes(replace(table, notes=many)))
    assert again.notes["program"].tolist() == list(range(20))


def test_a_wait_longer_than_a_delta_time_holds():
    data = file_bytes([note_events(0, 2**28 + 5, 0, 60, 64)])
    assert (
        sum(message.time for message in mido.MidiFile(file=io.BytesIO(data)).tracks[0]) == 2**28 + 5
    )
