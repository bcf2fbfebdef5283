"""The kinds of piece that models learn from, each drawn at random from the corpus."""

from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from chordpath.trainer.examples import Example, example
from chordpath_core.theory.chord import Chord
from chordpath_core.theory.spans import Spans
from chordpath_core.theory.vocabulary import load_vocabulary
from chordpath_symbolic.features.frames import note_frames
from training.data.corpus import Corpus, Piece, piece
from training.synthesis import ensembles, progressions, variations
from training.synthesis.progressions import Progression, choose

Source = Callable[[Corpus, Generator], Piece]

_EXCERPT_QUARTERS = 176  # about one and a half training windows


def draw(shares: Mapping[str, float], random: Generator) -> str:
    weights = np.array(list(shares.values()))
    return list(shares)[random.choice(len(weights), p=weights / weights.sum())]


def pop(corpus: Corpus, random: Generator) -> Piece:
    return _with_bars(corpus, "pop", random)


def classical(corpus: Corpus, random: Generator) -> Piece:
    kind = draw({"lieder": 0.55, "chorales": 0.27, "excerpts": 0.18}, random)
    found = _with_bars(corpus, kind, random)
    return found if corpus.validation else variations.reworked(found, random)


def sonata(corpus: Corpus, random: Generator) -> Piece:
    song = progressions.of_piece(classical(corpus, random))
    quick = np.diff(song.edges).mean() < 1.6
    song = song.slowed(choose(random, [2, 2, 4] if quick else [1, 1, 2]))
    return ensembles.piano(song.excerpt(_EXCERPT_QUARTERS, random), random)


def band(corpus: Corpus, random: Generator) -> Piece:
    if random.random() < 0.75:
        return ensembles.band(pop_progression(corpus, random), random)
    # A band around a real piano arrangement, or its tune, has lines that no generator thinks of.
    real = pop(corpus, random)
    tune = real.table.notes.copy() if random.random() < 0.4 else variations.skyline(real)
    tune["loudness"] *= 0.8
    return ensembles.band(progressions.of_piece(real), random, tune)


def guitar(corpus: Corpus, random: Generator) -> Piece:
    return ensembles.guitar(pop_progression(corpus, random), random)


def melody(corpus: Corpus, random: Generator) -> Piece:
    real = choose(random, [pop, classical])(corpus, random)
    if random.random() < 0.6:
        song = progressions.of_piece(real)
        song = song.slowed(2) if np.diff(song.edges).mean() < 1.6 else song
        real = ensembles.tune_alone(song.excerpt(_EXCERPT_QUARTERS, random), random)
    else:
        real = variations.with_notes(real, variations.skyline(real))
    # A tune alone says nothing of the bass.
    chords = [chord and Chord(chord.root, chord.quality) for chord in real.chords.values]
    return replace(real, chords=Spans(real.chords.edges, chords))


def exercise(corpus: Corpus, random: Generator) -> Piece:
    if random.random() < 0.6:
        return ensembles.block_chords(progressions.exercise(random), random)
    song = progressions.of_piece(choose(random, [pop, classical])(corpus, random))
    song = song.excerpt(choose(random, [12, 16, 32, 64, 128]), random)
    return ensembles.block_chords(song, random)


def pop_progression(corpus: Corpus, random: Generator) -> Progression:
    if random.random() < 0.55:
        return progressions.of_hit(corpus.pick("billboard", random)).excerpt(
            _EXCERPT_QUARTERS, random
        )
    song = progressions.of_piece(pop(corpus, random)).excerpt(_EXCERPT_QUARTERS, random)
    return progressions.enriched(song, random)


SOURCES: Mapping[str, Source] = {
    source.__name__: source for source in (pop, classical, sonata, band, guitar, melody, exercise)
}


def symbolic_example(name: str, corpus: Corpus, random: Generator) -> Example:
    """`name` is a source and a form, such as "band performed"."""
    source, form = name.split()
    while len((music := SOURCES[source](corpus, random)).table.notes) == 0:
        pass
    pianistic = source in ("pop", "classical", "sonata")
    if source == "pop" and not corpus.validation and random.random() < 0.6:
        music = variations.reworked(music, random)
    if form == "score":
        return labelled(music if music.table.notated else variations.as_score(music, random))
    music = variations.as_midi(music, random)
    if form == "performed":
        rubato = random.uniform(0.05, 0.2) if pianistic else random.uniform(0, 0.03)
        music = variations.performed(music, random, rubato=rubato, pedal=pianistic)
    elif random.random() < (0.15 if source == "pop" else 0.5):
        music = variations.sequenced(music, random)
    return labelled(music)


def labelled(music: Piece) -> Example:
    to_seconds = music.table.timeline.to_seconds
    chords = Spans(to_seconds(music.chords.edges), music.chords.values)
    keys = music.keys and Spans(to_seconds(music.keys.edges), music.keys.values)
    return example(note_frames(music.table), load_vocabulary("full"), chords, keys)


def _with_bars(corpus: Corpus, kind: str, random: Generator) -> Piece:
    while True:
        found = piece(corpus.pick(kind, random))
        if found.table.timeline.bars and found.keys and len(found.table.notes) > 8:
            return found
