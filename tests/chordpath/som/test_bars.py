import random

import numpy as np
import pytest

from chordpath import ChordpathError
from chordpath.som import grid
from chordpath.som.bars import cut_bars
from chordpath.som.melody_extraction import melody_notes
from chordpath.som.settings import NAMED, Settings
from chordpath_symbolic.midi.reader import read_midi
from chordpath_symbolic.read import read_notes
from som_tunes import line, midi, tune

ABSOLUTE = Settings(pitch="absolute")
QUARTERS = [(beat, 1, 60) for beat in range(4)]


def cut(*parts, settings=ABSOLUTE, **options):
    return cut_bars(read_midi(midi(*parts, **options)), settings)


def test_triplets_and_sixteenths_keep_their_places():
    onsets = [0, 1 / 3, 2 / 3, 1, 1.25, 1.75, 2, 2 + 2 / 3, 3 + 1 / 3]
    bars, left_out = cut(line(onsets, range(60, 69), 4))
    assert bars.ticks.tolist() == [0, 4, 8, 12, 15, 21, 24, 32, 40]
    assert bars.classes.tolist() == list(range(9))
    assert not left_out


def test_loose_playing_lands_on_the_written_places():
    rng = random.Random(0)
    written = [1 + 4 * bar + at for bar in range(20) for at in (0, 0.5, 0.75, 1, 2, 3)]
    bars, _ = cut([(at + rng.uniform(-0.04, 0.04), 0.15, 60) for at in written])
    assert bars.ticks.tolist() == [round(12 * at) % 48 for at in written]


def test_no_quarter_is_ever_divided_both_ways():
    quarters = np.sort(np.random.default_rng(0).uniform(0, 3.8, (2000, 6)), axis=1)
    owners = np.arange(2000).repeat(6)
    ticks = grid.quantise(quarters.ravel(), owners, np.ones(12000, bool)).reshape(-1, 6)
    assert (ticks % 3 != 0).any()
    assert (grid.can_follow(ticks[:, :-1], ticks[:, 1:]) | (np.diff(ticks) == 0)).all()


@pytest.mark.parametrize("metre", [(2, 4), (3, 4), (6, 8), (7, 8), (5, 16), (3, 2), (12, 8)])
def test_any_metre(metre):
    steps = 16 * metre[0] // metre[1]
    bars, _ = cut([(n / 4, 0.25, 60 + n % 7) for n in range(3 * steps)], metre=metre)
    assert bars.counts.tolist() == [steps] * 3
    assert bars.metres.tolist() == [list(metre)] * 3


def test_each_bar_left_out_has_its_reason():
    notes = [
        (3, 1, 67),
        *((4 + at, 1, 60) for at in range(4)),
        *((12 + at, 1, 60) for at in range(4)),
    ]
    notes += [(16 + n / 8, 1 / 8, 60 + n % 5) for n in range(30)]
    bars, left_out = cut([*notes, (20, 1, 62), (21, 1, 62)])
    assert left_out == {
        "are pickups or do not fill their metre": 1,
        "hold no note of the melody": 1,
        "have notes too quick for the grid": 1,
    }
    assert bars.numbers.tolist() == [2, 4, 6]
    assert bars.repeats.tolist() == [False, True, False]
    assert not bars.follows.any()
    assert cut(QUARTERS[:3], metre=(3, 4), settings=NAMED["paper"])[1] == {"are not in 4/4": 1}
    assert cut(QUARTERS, metre=(255, 1))[1] == {"are in a metre that the grid cannot hold": 1}


def test_a_score_with_a_pickup(tmp_path):
    (tmp_path / "a.abc").write_text("X:1\nM:3/4\nL:1/4\nK:G\nD | G A B | (3c/B/A/ G2 | G3 |]\n")
    bars, left_out = cut_bars(read_notes(tmp_path / "a.abc"), ABSOLUTE)
    assert bars.ticks.tolist() == [0, 12, 24, 0, 4, 8, 12, 0]
    assert left_out == {"are pickups or do not fill their metre": 1}


def test_an_ornament_gives_way_to_its_note():
    bars, _ = cut([*QUARTERS[:2], (1.92, 0.08, 66), (2, 1, 67), QUARTERS[3]])
    assert bars.classes.tolist() == [0, 0, 7, 0]


@pytest.mark.parametrize("shift", [-3, 2, 6])
def test_pitch_is_counted_from_the_key(shift):
    moved, _ = cut_bars(read_midi(tune("reel", 0, shift)), Settings())
    in_c, _ = cut_bars(read_midi(tune("reel", 0)), ABSOLUTE)
    assert moved.classes.tolist() == in_c.classes.tolist()


def test_the_melody_is_found_or_taken_by_name_or_number():
    steps = [(n, 1, [67, 69, 71, 72, 71, 69][n % 6]) for n in range(16)]
    bass = [(n, 1, [36, 38][n % 2]) for n in range(16)]
    pad = [(4 * n, 4, pitch) for n in range(4) for pitch in (76, 79, 84)]

    def first_pitch(names, track=None):
        return melody_notes(read_midi(midi(bass, pad, steps, names=names)), track)["pitch"][0]

    names = ["Bass", "Pad", "Flute 1"]
    assert [first_pitch(names, track) for track in (None, "bass", "flute", 2)] == [67, 36, 67, 84]
    assert first_pitch(["MELODY", "Pad", "Flute"]) == 36
    with pytest.raises(ChordpathError, match="its tracks are 1 Bass, 2 Pad, 3 Flute 1"):
        first_pitch(names, "oboe")


def test_a_pianos_accompaniment_is_not_its_melody():
    held = [(2 * n, 2, 72 + n % 3) for n in range(8)]
    broken = [(n / 2, 0.5, [48, 55, 64, 55][n % 4]) for n in range(32)]
    found = melody_notes(read_midi(midi(sorted(held + broken))))
    assert found["pitch"].tolist() == [pitch for _, _, pitch in held]
