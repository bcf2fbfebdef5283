"""What only Streams have. What they share with MusicXML is in test_score.py."""

import pytest
from music21 import chord, harmony, meter, note, roman, stream

from chordpath_symbolic.musicxml.reader import read_musicxml
from chordpath_symbolic.read import read_notes
from written_music import (
    attributes,
    direction,
    notes,
    parsed,
    score,
    spans,
)

pytestmark = pytest.mark.filterwarnings("ignore")


def test_a_flat_stream_has_the_bars_of_its_signature_and_no_symbol_notes():
    flat = stream.Stream([meter.TimeSignature("3/4"), chord.Chord("C4 E4", quarterLength=3)])
    flat.append([harmony.ChordSymbol("F"), roman.RomanNumeral("V", "C"), note.Note("D4")])
    table = read_notes(flat)
    assert spans(table) == [(0, 3, 60), (0, 3, 64), (4, 5, 62)]
    assert table.timeline.bars.starts.tolist() == [0, 3]


def test_a_mark_past_the_end_does_not_lengthen_a_pickup():
    segno = direction("<segno/>", "<offset>2</offset>")
    xml = score([attributes() + notes("G4", 2) + segno, notes("C4", 4)], first_bar=0)
    assert spans(read_notes(parsed(xml))) == spans(read_musicxml(xml)) == [(0, 2, 67), (2, 6, 60)]
