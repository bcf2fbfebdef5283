"""Models and maps saved by an earlier release open, and give what they gave then.

That release's three shipped networks stand for ones that a user has adapted.
"""

import json
from pathlib import Path

import pytest
from music21 import corpus

import chordpath
from chordpath import Chord, som
from chordpath_core.theory.vocabulary import identity
from small_songs import midi_song

TESTS = Path(__file__).parents[1]
MUSIC = TESTS.parent / "examples" / "music"
THEN = json.loads(Path(__file__).with_name("results-0.1.json").read_text())

# A recording's changes move to its beats, and the beat tracker is not part of a model.
LEEWAY_SECONDS = {"song.ogg": 0.35}


def source(name):
    if name.startswith("song."):
        return MUSIC / name
    return corpus.parse(name) if name.startswith("bwv") else midi_song(name)


@pytest.mark.parametrize(
    ("model", "piece"),
    [(model, piece) for model, saved in THEN["chords"].items() for piece in saved],
)
def test_a_model_gives_the_same_chords_bare_fifths_aside(model, piece):
    path = TESTS / "core" / "model" / "saved" / f"{model}.npz"
    now = chordpath.analyze(source(piece), model=path).chords
    leeway = LEEWAY_SECONDS.get(piece, 0.001)
    changed = []
    for row in THEN["chords"][model][piece]:
        start, end, label = row.split()
        start, end, chord = float(start) + leeway, float(end) - leeway, Chord.parse(label)
        if start < end and chord.quality != "5":
            found = now.between(start, end).values
            changed += [(row, new) for new in found if identity(new) != identity(chord)]
    assert changed == []


@pytest.mark.parametrize("saved", THEN["tunes"])
def test_a_map_gives_the_same_tunes(saved):
    melody = som.load(TESTS / "chordpath" / "som" / "version-1.som").generate(**saved["options"])
    assert [list(node) for node in melody.path] == json.loads(saved["path"])
    assert [list(map(float, note)) for note in melody.notes] == json.loads(saved["notes"])
