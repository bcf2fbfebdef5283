"""What a channel plays, by each standard's rules."""

import pytest

from chordpath_symbolic.read import read_notes
from written_music import (
    midi,
    played,
)

GM, GM2 = "f0 05 7e 7f 09 01 f7", "f0 05 7e 7f 09 03 f7"
GS, XG = "f0 0a 41 10 42 12 40 00 7f 00 41 f7", "f0 08 43 10 4c 00 00 7e 00 f7"


def _gs(address):
    return f"f0 0a 41 10 42 12 40 {address} 00 f7"


def _xg(address):
    return f"f0 08 43 10 4c 08 {address} f7"


def _pitches(setup, channel=0, key=60):
    events = [(0, message) for message in setup]
    return read_notes(midi(*events, *played(0, 1, key, channel=channel))).notes["pitch"].tolist()


@pytest.mark.parametrize(
    ("reset", "channel", "bank", "pitched"),
    [
        (GM, 0, 127, True), (GM, 0, 120, True), (GM, 9, 121, False),
        (GM2, 0, 120, False), (GM2, 9, 121, True), (GM2, 0, 127, True), (GM2, 9, 0, False),
        (GS, 0, 127, True), (GS, 9, 0, False),
        (XG, 0, 127, False), (XG, 0, 64, False), (XG, 9, 0, True),
    ],
)  # fmt: skip
def test_banks(reset, channel, bank, pitched):
    setup = [reset, f"b{channel} 00 {bank:02x}", f"c{channel} 00"]
    assert _pitches(setup, channel) == [60] * pitched


@pytest.mark.parametrize(
    ("setup", "channel", "pitches"),
    [
        ([GS, _gs("11 16 42")], 0, [62]),
        ([GS, _gs("11 16 42")], 1, [60]),
        ([_gs("11 16 42"), GS], 0, [60]),
        ([XG, _xg("02 08 3d")], 2, [57]),
        ([XG, _xg("02 08 42"), "b2 65 00", "b2 64 02", "b2 06 41"], 2, [63]),
        ([GS, _gs("10 02 03"), _gs("14 02 10")], 3, []),
        ([XG, _xg("05 04 01"), _xg("05 08 42"), _xg("01 04 7f")], 1, [62]),
        (["b0 65 00", "b0 64 02", "b0 06 42", "b0 79 00", "b0 06 0c"], 0, [62]),
    ],
    ids=[
        "GS key shift", "another part's", "undone", "XG note shift", "with tuning",
        "drums moved", "part moved", "reset ends an RPN",
    ],
)  # fmt: skip
def test_settings_of_one_part(setup, channel, pitches):
    assert _pitches(setup, channel) == pitches


@pytest.mark.parametrize(("key", "pitches"), [(2, []), (15, []), (16, [16]), (21, [21])])
def test_keyswitches_are_below_hearing(key, pitches):
    assert _pitches([], key=key) == pitches
