"""Live messages give the notes that a file of them would."""

import numpy as np
import pytest

from chordpath_symbolic.midi.live import Keyboard
from chordpath_symbolic.read import read_notes
from written_music import (
    midi,
    spans,
)


def _playing(seed):
    """A message each sixteenth: keys that go down and up in turn, and both pedals."""
    random, down = np.random.default_rng(seed), set()
    for step in range(400):
        target = int(random.choice([60, 62, 64, 65, 67, -64, -66]))
        down ^= {target}
        status = 0xB0 if target < 0 else 0x90
        yield step / 4, bytes([status, abs(target), 100 * (target in down)])


@pytest.mark.parametrize("seed", range(3))
def test_pedals_hold_as_in_a_file_however_much_is_forgotten(seed):
    events, keyboard = list(_playing(seed)), Keyboard()
    for quarters, message in events:
        keyboard.play(message, quarters, quarters)
        keyboard.table(min(quarters - 2, 90), quarters)
    filed = read_notes(midi(*((at, message.hex()) for at, message in events), (100, "b0 0a 40")))
    recent = [(max(a - 90, 0), b - 90, p) for a, b, p in spans(filed, "release") if b > 90]
    assert np.allclose(sorted(spans(keyboard.table(90, 100), "release")), sorted(recent), atol=1e-4)


def test_messages_of_one_instant_act_in_their_order():
    keyboard, sounding = Keyboard(), []
    for message in ("90 3c 50", "b0 78 00", "90 3e 50", "b0 40 7f", "80 3e 00", "b0 79 00"):
        keyboard.play(bytes.fromhex(message), 1.0, 1.0)
        sounding.append(keyboard.sounding)
    assert sounding == [1, 0, 1, 1, 1, 0]
