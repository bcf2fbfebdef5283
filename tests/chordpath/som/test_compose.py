import random
from itertools import pairwise

import numpy as np
import pytest
from music21 import converter

import chordpath
from chordpath import Chord, ChordpathError, Key, som
from chordpath.som import grid
from chordpath.som.compose import ComposedBar
from chordpath.som.harmony import Harmony, harmonies, parse_chords, progression
from chordpath_symbolic.read import read_notes
from som_tunes import line, midi

METHODS = ["sample", "viterbi"]


def classes(melody):
    return [pitch % 12 for _, _, pitch in melody.notes]


@pytest.mark.parametrize("method", METHODS)
def test_bars_have_as_many_notes_as_in_training_and_can_be_sung(tune_map, method):
    bars = tune_map._trained.bars
    for metre in ((4, 4), (6, 8)):
        melodies = [
            tune_map.generate(16, method=method, metre=grid.metre_name(metre), seed=n)
            for n in range(12)
        ]
        expected = bars.counts[(bars.metres == metre).all(axis=1)].mean()
        assert np.mean([len(m.notes) / 16 for m in melodies]) == pytest.approx(expected, rel=0.2)
        for melody in melodies:
            pitches = np.array([pitch for _, _, pitch in melody.notes])
            assert np.ptp(pitches) < 20
            assert np.abs(np.diff(pitches)).mean() < 4
            assert pitches[-1] % 12 == 0


def test_a_nodes_melody_is_the_bar_that_it_won(tmp_path):
    onsets, pitches = [0, 0.75, 1, 1 + 1 / 3, 1 + 2 / 3, 2], [67, 69, 71, 72, 74, 76]
    (tmp_path / "one.mid").write_bytes(midi(line(onsets, pitches, 4)))
    melody = som.train(tmp_path / "one.mid", size=(1, 1), pitch="absolute").melodies()
    np.testing.assert_allclose(melody.notes, line(onsets, pitches, 4))


def test_the_chain_follows_the_moves_seen_in_training(tune_map):
    trained = tune_map._trained
    nodes = list(map(trained.node, trained.winners))
    seen = {(nodes[row - 1], nodes[row]) for row in np.flatnonzero(trained.bars.follows)}
    path = tune_map.generate(200).path
    shuffled = random.Random(0).sample(path, len(path))
    made, chance = (np.mean([move in seen for move in pairwise(p)]) for p in (path, shuffled))
    assert made > max(0.75, chance + 0.2)


def test_a_given_path_plays_its_nodes_in_the_key(tune_map):
    every = tune_map.melodies()
    assert every.path == list(np.ndindex(tune_map.size))
    first = tune_map.generate(path=[(0, 0)], method="viterbi")
    assert first.notes == every.notes[: len(first.notes)]
    moved = tune_map.generate(path=[(0, 0)], method="viterbi", key="Eb")
    assert classes(moved) == [(pitch + 3) % 12 for pitch in classes(first)]
    assert tune_map.generate(3, path=[(0, 1), (2, 2)]).path == [(0, 1), (2, 2), (0, 1)]


def test_the_seed_decides_the_melody(tune_map):
    first, again, other = (tune_map.generate(seed=seed).notes for seed in (1, 1, 2))
    assert first == again != other


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("chords", ["C Am F G", "F#m Bm C#7 F#m", "C Ab Bb E"])
def test_strong_beats_have_chord_tones(tune_map, method, chords):
    cycle = [Chord.parse(name).pitch_classes for name in chords.split()]
    notes = tune_map.generate(32, chords=chords, method=method).notes
    fits = [pitch % 12 in cycle[int(at // 4) % 4] for at, _, pitch in notes if at % 2 == 0]
    assert np.mean(fits) > 0.85


@pytest.mark.parametrize(
    ("chords", "key"),
    [("C Am F G", "C"), ("Am, F, C, G", "Am"), ("Dm Gm A7", "Dm"), ("Em7 - A7 - D", "D")],
)
def test_chords_suggest_their_key(chords, key):
    assert harmonies(*parse_chords(chords), None)[0].key == Key.parse(key)


def test_chords_come_alike_from_music_and_from_its_analysis(tunes, tmp_path):
    piece = tunes / "jig/jig2.mid"
    analysis = chordpath.analyze(piece)
    for name in ("a.json", "a.lab"):
        analysis.write(tmp_path / name)
    found = []
    for source in (analysis, piece, str(tmp_path / "a.json"), tmp_path / "a.lab"):
        given = progression(source, (6, 8), 120)
        found.append([h.changes((6, 8)) for h in harmonies(given.changes, given.bars, None)])
    assert len(found[0]) == 16
    assert len({chord for bar in found[0] for _, chord in bar}) > 2
    assert found[1:] == found[:1] * 3


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"path": [(99, 0)]}, "no node 99,0"),
        ({"metre": "5/4"}, "no bars in 5/4; choose a metre from 4/4, 6/8"),
        ({"chords": "C H"}, "'H' is not a chord"),
        ({"chords": " | "}, "there are no chords"),
        ({"chords": "lost.json"}, "lost.json: no such file"),
        ({"bars": 10**9}, "1 to 2,000 bars"),
        ({"tempo": float("nan")}, "the tempo is nan"),
    ],
)
def test_impossible_requests_say_why(tune_map, options, cause):
    with pytest.raises(ChordpathError, match=cause):
        tune_map.generate(**options)


def any_bar(rng, metre):
    length, ticks = grid.bar_ticks(metre), []
    for quarter in range(0, length, 12):
        step = rng.choice([3, 4]) if metre[1] <= 4 else 3
        ticks += [t for t in range(quarter, min(quarter + 12, length), step) if rng.random() < 0.3]
    ticks = ticks or [0]
    pitches = tuple(rng.randrange(59, 79) for _ in ticks)
    return ComposedBar((0, 0), metre, Harmony(Key.parse("Gb")), tuple(ticks), pitches)


@pytest.mark.parametrize("suffix", [".mid", ".musicxml", ".mxl"])
def test_any_rhythm_reads_back_as_written(suffix, tmp_path):
    rng, metres = random.Random(0), [(4, 4), (6, 8), (3, 2), (7, 8), (6, 4), (9, 16), (12, 8)]
    melody = som.Melody([any_bar(rng, metres[n % 7]) for n in range(140)], 90, [], by_node=True)
    melody.write(tmp_path / f"a{suffix}")
    table = read_notes(tmp_path / f"a{suffix}")
    read = [(n["onset"], n["offset"] - n["onset"], n["pitch"]) for n in table.notes]
    np.testing.assert_allclose(read, melody.notes, atol=1e-6)
    assert table.timeline.to_seconds(90) == pytest.approx(60, abs=0.01)


def test_music21_reads_the_chords_and_the_triplets(tune_map, tunes, tmp_path):
    reel = list(tune_map.place(tunes / "reel/reel0.mid").nodes.values())
    melody = tune_map.generate(24, path=reel, chords="Em | Am B7 | G N.C. | D/F#")
    melody.write(tmp_path / "a.musicxml")
    score = converter.parse(tmp_path / "a.musicxml").flatten()
    symbols = [(s.offset, s.figure) for s in score.getElementsByClass("ChordSymbol")]
    assert symbols[:5] == [(0, "Em"), (4, "Am"), (6, "B7"), (8, "G"), (12, "D/F#")]
    notes = list(score.stripTies().getElementsByClass("Note"))
    assert any(note.duration.tuplets for note in notes)
    read = [(float(n.offset), float(n.quarterLength), n.pitch.midi) for n in notes]
    np.testing.assert_allclose(read, melody.notes)
