"""Other libraries' objects."""

import io

import pretty_midi
import pytest

import chordpath
from chordpath_symbolic.read import read_notes
from written_music import (
    cadence_events,
    midi,
    spans,
)

DATA = midi(*cadence_events())


def test_pretty_midi():
    assert spans(read_notes(pretty_midi.PrettyMIDI(io.BytesIO(DATA)))) == spans(read_notes(DATA))


@pytest.mark.parametrize("unit", ["tick", "quarter", "second"])
def test_symusic(unit):
    score = pytest.importorskip("symusic").Score.from_midi(DATA, unit)  # not on Python 3.15
    assert spans(read_notes(score)) == spans(read_notes(DATA))
    assert chordpath.analyze(score).segments == chordpath.analyze(DATA).segments


def test_more_instruments_than_channels_keep_their_own_programs():
    music = pretty_midi.PrettyMIDI()
    for program in [*range(15), 123]:  # birdsong would fall on the first one's channel
        music.instruments.append(pretty_midi.Instrument(program))
        music.instruments[-1].notes.append(pretty_midi.Note(80, 60, 0, 1))
    assert read_notes(music).notes["program"].tolist() == list(range(15))
