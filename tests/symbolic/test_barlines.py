"""Parts that disagree about the length of a bar, through both score readers."""

import pytest

import chordpath
from chordpath_symbolic.musicxml.reader import read_musicxml
from chordpath_symbolic.read import read_notes
from written_music import attributes, backup, notes, parsed, score, spans, symbols, write_labels

pytestmark = pytest.mark.filterwarnings("ignore")

either_reader = pytest.mark.parametrize(
    "read", [read_musicxml, lambda xml: read_notes(parsed(xml))], ids=["MusicXML", "music21"]
)
WHOLE_BAR_REST = '<note><rest measure="yes"/><duration>1</duration><voice>2</voice></note>'


def duet(upper, lower):
    """The two bars stand between full ones."""
    return score(
        [attributes() + notes("E5", 4), upper, notes("F5", 4)],
        [attributes() + notes("C3", 4), lower, notes("F3", 4)],
    )


@either_reader
@pytest.mark.parametrize(
    ("upper", "lower", "barline"),
    [
        (notes("D5", 2), notes("G3", 4), 8),
        (notes("D5", 2), notes("G3", 2) + notes("", 2), 8),
        (notes("D5", 4), notes("", 4) + notes("", 4), 8),
        (notes("D5", 4) + notes("B4", 3), notes("G3", 4), 11),
        (notes("D5", 1), notes("G3", 2), 6),
    ],
    ids=["a short part", "a missing rest", "a spare rest", "a cadenza", "both short"],
)
def test_parts_meet_again_at_the_barline(read, upper, lower, barline):
    table = read(duet(upper, lower))
    assert spans(table)[-2:] == [(barline, barline + 4, 53), (barline, barline + 4, 77)]
    assert (table.timeline.bars.starts.tolist(), table.end) == ([0, 4, barline], barline + 4)


@either_reader
def test_a_part_that_rests_through_the_pickup_is_not_late(read):
    voice = [attributes() + WHOLE_BAR_REST, notes("E5", 4)]
    piano = [attributes() + notes("G3", 1), notes("C3", 4)]
    assert spans(read(score(voice, piano, first_bar=0))) == [(0, 1, 55), (1, 5, 48), (1, 5, 76)]


@either_reader
def test_parts_in_different_metres_keep_their_own_bars(read):
    upper = [attributes(1, "3/4") + notes("E5", 3), notes("F5", 3)]
    lower = [attributes(1, "2/4") + notes("C3", 2), notes("F3", 2)]
    assert spans(read(score(upper, lower)))[2:] == [(2, 4, 53), (3, 6, 77)]


@either_reader
def test_a_whole_bar_rest_in_one_voice_fills_a_short_bar_as_in_music21(read):
    short = notes("D5", 1, "<voice>1</voice>") + backup(1) + WHOLE_BAR_REST
    table = read(score([attributes() + notes("E5", 4), short, notes("F5", 4)]))
    assert spans(table)[-1] == (8, 12, 77)


def test_symbols_land_in_their_bars_in_a_part_that_was_out_of_step(tmp_path):
    source = tmp_path / "in.xml"
    source.write_bytes(duet(notes("D5", 2), notes("G3", 4)))
    labels = write_labels(tmp_path / "in.lab", (0, "C"), (4, "G"), (8, "F"))
    chordpath.annotate(source, tmp_path / "out.xml", labels=labels, time="quarters")
    copy = chordpath.annotate(parsed(source), labels=labels, time="quarters")
    for music in (parsed(tmp_path / "out.xml"), copy):
        places = [(symbol.measureNumber, symbol.offset) for symbol in music["ChordSymbol"]]
        assert places == [(1, 0), (2, 0), (3, 0)]
    assert symbols(chordpath.annotate(copy)) == symbols(copy)
