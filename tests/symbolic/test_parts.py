"""Choosing parts."""

import pytest

from chordpath_core.errors import ChordpathError
from chordpath_symbolic.parts import select_parts
from chordpath_symbolic.read import read_notes
from written_music import (
    backup,
    midi,
    notes,
    played,
    raw_midi,
    score,
    track,
)


def _named(name, *events):
    return track((0, f"ff 03 {len(name):02x} {name.encode().hex()}"), *events)


BAND = raw_midi(
    _named("Song"),
    _named("Violin I", *played(0, 1, 61)),
    _named("Kit", *played(0, 1, 36, channel=9)),
    _named("Violin II", *played(0, 1, 63, channel=1)),
    _named("Guitar, 2", *played(0, 1, 64, channel=2), *played(0, 1, 65, channel=3)),
)


def _chosen(data, parts):
    return select_parts(read_notes(data), parts).notes["pitch"].tolist()


@pytest.mark.parametrize(
    ("parts", "pitches"),
    [
        (None, [61, 63, 64, 65]),
        ("1,3", [61, 63]),
        (" 3 - 4, ", [63, 64, 65]),
        (4, [64, 65]),
        ("violin i", [61]),
        ("VIOLIN", [61, 63]),
        ("Guitar, 2", [64, 65]),
        ([1, "guitar"], [61, 64, 65]),
    ],
)
def test_tracks_by_number_or_name(parts, pitches):
    assert _chosen(BAND, parts) == pitches


def test_the_channels_of_a_single_track():
    data = midi(*played(0, 1, 60), *played(0, 1, 64, channel=4), format=0)
    assert _chosen(data, "2") == _chosen(data, "channel 5") == [64]


@pytest.mark.parametrize(("parts", "pitches"), [("1", [48, 64]), ("2", [67]), ("1.2", [48])])
def test_a_piano_is_one_part(parts, pitches):
    piano = notes("E4", 4, "<staff>1</staff>") + backup(4) + notes("C3", 4, "<staff>2</staff>")
    assert _chosen(score([piano], [notes("G4", 4)]), parts) == pitches


@pytest.mark.parametrize(
    ("parts", "cause"),
    [
        ("5", "no part '5'"),
        ("0", "no part"),
        ("1.2", "no part"),
        ("viola", "no part"),
        ("", "no part"),
        ("kit", "no pitched"),
    ],
)
def test_errors_list_the_parts(parts, cause):
    with pytest.raises(ChordpathError, match=f"{cause}.*are 1 Violin I, 2 Kit, 3 Violin II, 4 "):
        _chosen(BAND, parts)
