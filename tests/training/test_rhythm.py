import numpy as np
import pytest

from sounds import band

pytest.importorskip("torch")

from chordpath_plugin.rhythm.bar_pointer import decode_beats
from chordpath_plugin.rhythm.grids import beat_grids, beat_ratios
from chordpath_plugin.rhythm.network import beat_logits
from training import rhythm
from training.rhythm_clips import Clip, clip


def test_the_recipe_learns_the_bars_that_it_is_shown():
    beats = np.arange(37) * 0.45
    on_the_second_beat = (np.arange(37) - 1) % 3  # which no shipped model would say
    example = rhythm.example(Clip(band(beats, 3), beats, on_the_second_beat, (3, 4)))
    weights = rhythm.fit([example] * 12, [example])
    grids = beat_grids(example.pulses, beat_ratios(example.pulses), example.channels)
    scored = [(grid, beat_logits(weights, inputs)) for grid, inputs in grids]
    found = decode_beats(example.pulses, scored, None, None)
    assert {tuple(metre) for metre in found.metres.tolist()} == {(3, 4)}
    assert np.abs(found.seconds[found.positions == 0, None] - beats[1::3]).min(axis=0).max() < 0.05


@pytest.mark.sweep
def test_a_clip_has_its_onsets_on_its_beats(data, program, tmp_path):
    program("mma"), program("fluidsynth")
    for number in range(3):
        sound = clip(data, tmp_path, number)
        example = rhythm.example(sound)
        twelfths = np.interp(example.pulses, sound.beats, 12 * np.arange(len(sound.beats)))
        assert np.median(np.abs((twelfths + 1) % 2 - 1)) < 0.5
