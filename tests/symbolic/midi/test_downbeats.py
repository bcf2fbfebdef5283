import io

import mido
import numpy as np
import pytest

from accompaniments import broken_chords, table_of
from chordpath_symbolic.midi.downbeats import settled_bars
from chordpath_symbolic.read import read_notes


def walking_bass():
    """Under short rootless chords, and lowest in the middle of each bar."""
    bars = [((43, 41, 38, 40), (53, 57, 59, 64)), ((48, 43, 36, 42), (52, 55, 59, 62))] * 6
    rows = []
    for bar, (line, chord) in enumerate(bars):
        rows += [(4 * bar + beat, 4 * bar + beat + 1, pitch) for beat, pitch in enumerate(line)]
        rows += [(4 * bar + at, 4 * bar + at + 0.6, pitch) for at in (0, 5 / 3) for pitch in chord]
    return np.array(rows)


def settled(rows, metre=(4, 4), drums=False):
    table = table_of(rows, metre)
    return settled_bars(table.timeline.bars, table.notes, drums=drums)


@pytest.mark.parametrize("start", [1, 2, 3, 1.5, 3.5])
def test_bars_start_where_the_chords_do(start):
    bars = settled(broken_chords([4] * 24, start, step=1 if start % 1 else 0.5))
    assert bars.starts[1:].tolist() == (start + 4 * np.arange(24)).tolist()
    assert bars.numbers[:2].tolist() == [0, 1]


def test_a_waltz_in_a_file_that_says_four():
    bars = settled(broken_chords([3] * 32))
    assert bars.starts.tolist() == list(range(0, 96, 3))
    assert set(bars.numerators.tolist()) == {3}


def test_a_short_bar_that_the_file_does_not_mark():
    bars = settled(broken_chords([4] * 16 + [2] + [4] * 16, 1))
    assert bars.numerators[1:].tolist() == [4] * 16 + [2] + [4] * 16


@pytest.mark.parametrize(
    ("rows", "metre"),
    [
        (broken_chords([4] * 24), (4, 4)),
        (broken_chords([2] * 48), (4, 4)),
        (broken_chords([8] * 12), (4, 4)),
        (broken_chords([3.5] + [4] * 23), (4, 4)),
        (broken_chords([1.5, 2.5] * 24), (4, 4)),
        (walking_bass(), (4, 4)),
        (broken_chords([3] * 24), (6, 8)),
        (broken_chords([4] * 4, 1), (4, 4)),
        (np.array([(n + 1, n + 2, 60 + n // 4 % 5) for n in range(96)]), (4, 4)),
    ],
    ids=[
        "plain",
        "two a bar",
        "two bars",
        "pushed",
        "charleston",
        "walking",
        "jig",
        "short",
        "melody",
    ],
)
def test_a_file_keeps_its_own_bars_unless_they_are_plainly_wrong(rows, metre):
    own = table_of(rows, metre).timeline.bars
    assert settled(rows, metre).starts.tolist() == own.starts.tolist()


def test_drums_keep_the_beat_where_the_file_has_it():
    assert not (settled(broken_chords([4] * 24, 1.5, step=1), drums=True).starts % 1).any()


def test_a_midi_file_is_read_with_its_settled_bars():
    rows = broken_chords([4] * 24, 1)
    events = sorted(
        (round(480 * row[end]), 80 - 80 * end, int(row[2])) for row in rows for end in (0, 1)
    )
    waits = np.diff([tick for tick, _, _ in events], prepend=0).tolist()
    track = [
        mido.Message("note_on", note=pitch, velocity=velocity, time=wait)
        for (_, velocity, pitch), wait in zip(events, waits, strict=True)
    ]
    file = io.BytesIO()
    mido.MidiFile(tracks=[mido.MidiTrack(track)]).save(file=file)
    assert read_notes(file.getvalue()).timeline.bars.starts[:3].tolist() == [0, 1, 5]
