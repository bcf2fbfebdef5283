import math
import tracemalloc

import numpy as np
import pytest
from mido import Message, MetaMessage

from chordpath import ChordpathError, LiveMidi

C, F, G, A_MINOR = (48, 60, 64, 67), (41, 60, 65, 69), (43, 59, 62, 67), (45, 60, 64, 69)


def strike(live, notes, seconds, kind="note_on", **fields):
    return [c for note in notes for c in live.feed(Message(kind, note=note, **fields), seconds)]


def names(changes):
    return [change.chord.name for change in changes]


def test_each_held_chord_is_named_within_100_ms():
    live = LiveMidi()
    for bar, (notes, name) in enumerate([(C, "C"), (A_MINOR, "Am"), (F, "F"), (G, "G")]):
        start = 2.0 * bar
        for finger, note in enumerate(notes):
            assert not strike(live, [note], start + 0.01 * finger)
        (change,) = live.advance(start + 0.1)
        assert (change.time, change.chord.name) == (start, name)
        assert not strike(live, notes, start + 1.9, "note_off")
    assert names(live.finish()) == ["N.C."]


def test_a_longer_lag_hears_an_arpeggio_as_one_chord():
    live = LiveMidi(lag=1)
    changes = [c for n, note in enumerate(A_MINOR) for c in strike(live, [note], 0.2 * n)]
    assert not changes + live.advance(0.99)
    assert [(c.time, c.chord.name) for c in live.advance(1.0)] == [(0, "Am")]


@pytest.mark.parametrize("pedal", [64, 66])
def test_a_pedal_holds_the_chord_and_a_rest_ends_it(pedal):
    live = LiveMidi()
    strike(live, C, 0)
    assert names(live.feed(Message("control_change", control=pedal, value=127), 0.5)) == ["C"]
    assert not strike(live, C, 1, velocity=0)
    assert not live.feed(Message("control_change", control=pedal, value=0), 5)
    assert [(c.time, c.chord.name, c.key) for c in live.advance(60)] == [(7, "N.C.", None)]


@pytest.mark.parametrize(
    "message",
    [
        Message("reset"),
        Message("control_change", control=120),
        Message("control_change", control=123),
    ],
)
def test_panic_messages_end_the_notes(message):
    live = LiveMidi()
    strike(live, C, 0)
    assert names(live.feed(message, 1) + live.advance(9)) == ["C", "N.C."]


def test_drums_and_other_messages_name_nothing():
    live = LiveMidi()
    others = [Message("clock"), Message("sysex"), Message("pitchwheel"), MetaMessage("set_tempo")]
    changes = strike(live, C, 0, channel=9) + [c for m in others for c in live.feed(m, 1)]
    assert not changes + live.finish()


def test_a_note_that_is_let_go_changes_the_chord():
    live = LiveMidi(vocabulary="majmin")
    changes = strike(live, (33, 45, 57, 48, 64), 0) + strike(live, (67,), 2)
    changes += strike(live, (33, 45, 57), 3, "note_off") + live.advance(3.5)
    assert names(changes) == ["Am", "C"]


@pytest.mark.parametrize("seconds", [0.5, math.nan, math.inf])
def test_time_must_run_forward(seconds):
    live = LiveMidi()
    live.advance(1)
    with pytest.raises(ChordpathError, match="seconds since the start"):
        live.advance(seconds)


@pytest.mark.parametrize("lag", [0, 0.08, 1, 10])
def test_any_playing_gives_changes_in_order_and_in_time(lag):
    random, live, now, changes = np.random.default_rng(1), LiveMidi(lag=lag), 0.0, []
    for _ in range(300):
        before, now = now, now + random.choice([0, 0, 0.001, 0.02, 0.3, 3, 40])
        note, value = int(random.integers(58, 66)), int(random.choice([0, 1, 127]))
        message = Message("note_on", note=note, velocity=value)
        if random.random() < 0.2:
            control = int(random.choice([7, 64, 66, 120, 121, 123]))
            message = Message("control_change", control=control, value=value)
        new = live.feed(message, now)
        assert all(before - lag - 1e-9 <= change.time <= now for change in new if change.chord)
        changes += new
    times = [change.time for change in changes + live.finish()]
    assert len(times) > 10 and times == sorted(times)


def test_memory_does_not_grow():
    live = LiveMidi(model="textbook")

    def play(bars):
        for bar in bars:
            notes = (C, F, G)[bar % 3]
            strike(live, notes, bar)
            strike(live, notes, bar + 0.9, "note_off")
        return tracemalloc.get_traced_memory()[0]

    play(range(50))
    tracemalloc.start()
    try:
        early, late = play(range(50, 100)), play(range(100, 300))
    finally:
        tracemalloc.stop()
    assert late - early < 50_000  # these 800 notes alone would take twice that


def test_slow_chords_that_differ_by_one_note_are_told_apart():
    live, changes = LiveMidi(), []
    for bar, notes in enumerate([G, (*G, 65), G, C]):
        changes += strike(live, notes, 2 * bar) + strike(live, notes, 2 * bar + 1.9, "note_off")
    assert names(changes) == ["G", "G7", "G", "C"]
