"""Humdrum kern. A space and a bar stand for a tab."""

import numpy as np
import pytest
from music21 import common

from chordpath_core.errors import ChordpathError
from chordpath_symbolic.read import open_music, read_notes
from written_music import (
    parsed,
    spans,
)

pytestmark = pytest.mark.filterwarnings("ignore")


def _kern(*lines):
    return "\n".join(lines).replace(" | ", "\t").encode()


def _read(*lines):
    return read_notes(_kern(*lines), "piece.krn")


def test_ties_tuplets_chords_and_grace_notes():
    table = _read("**kern", "*M2/4", "=1", "8qa", "6c 6e", "12d#", "[4e-", "=2", "2e-]", "==", "*-")
    assert np.allclose(spans(table), [(0, 2 / 3, 60), (0, 2 / 3, 64), (2 / 3, 1, 63), (1, 4, 63)])
    assert table.notes["fifths"].tolist() == [0, 4, 9, -3]


def test_nested_splits_keep_the_staves_in_step():
    table = _read(
        *("**kern | **kern", "=1 | =1", "* | *^", "* | * | *^"),
        *("1C | 2cc | 1g | 4e", ". | . | . | 2.f", ". | 2dd | . | ."),
        *("* | *v | *v | *v", "=2 | =2", "1G | 1b", "*- | *-"),
    )
    assert spans(table) == [
        *((0, 4, 48), (0, 1, 64), (0, 4, 67), (0, 2, 72), (1, 4, 65), (2, 4, 74)),
        *((4, 8, 55), (4, 8, 71)),
    ]


def test_spines_that_swap_start_and_end_keep_their_staves():
    table = _read(
        *("**kern | **kern", "4C | 4e", "*x | *x", "4f | 4D"),
        *("*+ | *-", "* | **kern", "4g | 4cc", "*- | *-"),
    )
    parts = dict(zip(table.notes["pitch"].tolist(), table.notes["part"].tolist(), strict=True))
    assert parts == {48: 2, 50: 2, 64: 1, 65: 1, 67: 1, 72: 0}
    assert table.notes["onset"].tolist() == [0, 0, 1, 1, 2, 2]


def test_a_note_across_a_barline_is_one_note():
    table = _read("**kern | **kern", "1.C | 1e", "=2 | =2", ". | 1f", "2D | .", "*- | *-")
    assert spans(table) == [(0, 6, 48), (0, 4, 64), (4, 8, 65), (6, 8, 50)]
    assert table.timeline.bars.starts.tolist() == [0, 4]


def test_what_the_interpretations_say():
    table = _read(
        *("!!!OTL: F&uuml;r <Elise>", "**kern | **kern | **dynam | **kern"),
        *(
            "*Ipiano | *Ipiano | * | *Iflt",
            "* | * | * | *ITrd1c2",
            "*k[b-] | *k[b-] | * | *k[b-]",
        ),
        *("*M3/0 | *M3/0 | * | *M3/0", "*MM60 | *MM60 | * | *MM60", "*ped | * | * | *"),
        *("4C | 4e | p | 4g", "=1 | =1 | =1 | =1", "0.r | 0.r | . | 0.r", "*Xped | * | * | *"),
        "*- | *- | *- | *-",
    )
    assert table.title == "Für <Elise>"
    assert table.instruments == (("Flute", (0,)), ("Piano", (1, 2)))
    assert spans(table, "release") == [(0, 13, 48), (0, 13, 64), (0, 1, 67)]
    assert table.key_signatures.tolist() == [(0, -1)]
    bars = table.timeline.bars
    assert (bars.numbers.tolist(), bars.numerators[0], bars.denominators[0]) == ([0, 1], 6, 1)
    assert table.timeline.to_seconds(1) == 1


def test_movements_follow_one_another():
    table = _read("**kern", "1c", "*-", "!!!!SEGMENT: two", "**kern | **kern", "1D | 1f", "*- | *-")
    assert spans(table) == [(0, 4, 60), (4, 8, 50), (4, 8, 65)]


def test_a_mark_that_closes_each_piece_is_ignored():
    table = _read("**kern", "1c", "*-", "<eos>", "**kern", "1d", "*-", "<eos>")
    assert spans(table) == [(0, 4, 60), (4, 8, 62)]


def test_the_export_keeps_what_a_reader_of_the_page_needs():
    lines = ("(8c'L | la-", "8dJ) | -di", "=:|! | =:|!", "2e; | .", "*- | *-")
    xml = open_music(_kern("**kern | **text", "*clefF4 | *", *lines)).musicxml
    music = parsed(xml).flatten()
    first, second, last = music.notes
    assert [first.lyric, second.lyric, second.lyrics[0].syllabic] == ["la", "di", "end"]
    assert [first.articulations[0].name, last.expressions[0].name] == ["staccato", "fermata"]
    assert [first.beams.getTypes(), second.beams.getTypes()] == [["start"], ["stop"]]
    assert all(music.getElementsByClass(kind) for kind in ("Slur", "Repeat", "BassClef"))


def test_a_mazurka_ends_on_its_tonic_in_both_hands():
    table = read_notes(common.getCorpusFilePath() / "chopin" / "mazurka06-2.krn")
    assert (table.end, len(table.timeline.bars.starts)) == (216, 75)
    last = table.notes[table.notes["onset"] >= 213]
    assert (set(last["part"]), set(last["pitch"] % 12) <= {1, 4, 8}) == ({0, 1}, True)


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        (["**kern", "4c"], "cut short"),
        (["**kern | **kern", "4c", "*- | *-"], "line 2: has 1 fields for 2 spines"),
        (["**kern", "1c", "*-", "**kern | **kern", "*v | *", "*-"], r"line 5: \*v needs another"),
        (["4c", "**kern", "*-"], "line 1: a spine must be named"),
        (["**kern", *[" ".join(["4c"] * 401)] * 1000, "*-"], "400,000 notes, rests and marks"),
        (["**kern", "*-"], "no notes"),
        (["**kern", "0%1c", "*-"], "impossible length"),
        (["**kern", *["=", "1c"] * 30_000, "*-"], "25,000 bars"),
    ],
    ids=["cut", "fields", "join", "unnamed", "notes", "empty", "length", "bars"],
)
def test_what_is_refused(lines, cause):
    with pytest.raises(ChordpathError, match=cause):
        _read(*lines)
