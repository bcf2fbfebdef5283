"""The kinds of piece that models learn from, each drawn at random from the corpus."""

from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from chordpath.trainer.examples import Example, example
from chordpath_core.theory.chord import Chord
from chordpath_core.theory.spans import Spans
from chordpath_symbolic.features.frames import note_frames
from chordpath_symbolic.notes import Notes
from training.data.charts import EXCERPT_QUARTERS, KINDS, piece_with_bars, progression
from training.data.corpus import Corpus, LabelledPiece
from training.data.lead_sheets import pick_sheet
from training.data.mma import pick_take, played
from training.synthesis import (
    combos,
    ensembles,
    exercises,
    idioms,
    progressions,
    reharmonising,
    variations,
)
from training.synthesis.parts import arranged
from training.synthesis.progressions import Progression, choose

Source = Callable[[Corpus, Generator], LabelledPiece]

_BAND_KINDS = ("hit", "hit", "hit", "hit", "pop", "pop", "pop", "idiom")
_COMBOS = (*[combos.group] * 3, *[combos.keyboard, combos.guitar] * 2, combos.jazz, combos.oom_pah)
# The share of each source's scores that have them.
_PEDAL_MARKS = {"classical": 0.05, "sonata": 0.15, "exercise": 0.25, "keyboard": 0.3, "pop": 0.2}


def draw(shares: Mapping[str, float], random: Generator) -> str:
    weights = np.array(list(shares.values()))
    return list(shares)[random.choice(len(weights), p=weights / weights.sum())]


def pop(corpus: Corpus, random: Generator) -> LabelledPiece:
    return piece_with_bars(corpus, "pop", random)


def classical(corpus: Corpus, random: Generator) -> LabelledPiece:
    kind = draw({"lieder": 0.55, "chorales": 0.27, "excerpts": 0.18}, random)
    found = piece_with_bars(corpus, kind, random)
    return found if corpus.validation else variations.reworked(found, random)


def sonata(corpus: Corpus, random: Generator) -> LabelledPiece:
    chart = progressions.of_piece(classical(corpus, random))
    quick = np.diff(chart.edges).mean() < 1.6
    chart = chart.slowed(choose(random, [2, 2, 4] if quick else [1, 1, 2]))
    return ensembles.piano(chart.excerpt(EXCERPT_QUARTERS, random), random)


def band(corpus: Corpus, random: Generator) -> LabelledPiece:
    if random.random() < 0.75:
        return ensembles.band(progression(choose(random, _BAND_KINDS), corpus, random), random)
    # A band around a real piano arrangement, or its tune, has lines that no generator thinks of.
    real = pop(corpus, random)
    tune = real.table.notes.copy() if random.random() < 0.4 else variations.skyline(real)
    tune["loudness"] *= 0.8
    return ensembles.band(progressions.of_piece(real), random, tune)


def guitar(corpus: Corpus, random: Generator) -> LabelledPiece:
    return combos.guitar(_pop_chart(corpus, random), random)


def keyboard(corpus: Corpus, random: Generator) -> LabelledPiece:
    return combos.keyboard(_pop_chart(corpus, random), random)


def group(corpus: Corpus, random: Generator) -> LabelledPiece:
    combo = combos.rock if random.random() < 0.2 else combos.group
    return combo(_pop_chart(corpus, random), random)


def jazz(corpus: Corpus, random: Generator) -> LabelledPiece:
    combo = choose(random, [*[combos.jazz] * 8, combos.oom_pah, combos.guitar])
    return combo(progression("jazz", corpus, random), random, None)


def song(corpus: Corpus, random: Generator) -> LabelledPiece:
    """A lead sheet as written, with its own tune."""
    chart, tune = _sheet_excerpt(corpus, random)
    return choose(random, [*_COMBOS, combos.oom_pah, combos.oom_pah])(chart, random, tune)


def idiom(corpus: Corpus, random: Generator) -> LabelledPiece:
    chart, style = progression("idiom", corpus, random), random.random()
    if style < 0.05:
        return combos.rock(chart, random)
    if style < 0.2:
        return exercises.plainly(chart, random)
    return choose(random, _COMBOS)(_decorated(chart, random, 0.15), random, None)


def blues(corpus: Corpus, random: Generator) -> LabelledPiece:
    """A blues is called I7, IV7 and V7, whatever colours the rhythm section voices it with."""
    while (chart := idioms.blues(random)).keys[0].scale != "blues":
        pass
    played = combos.jazz(reharmonising.with_blues_colours(chart, random), random)
    return replace(played, chords=Spans(chart.edges, chart.chords))


def slash(corpus: Corpus, random: Generator) -> LabelledPiece:
    """Any bass note under the chords of a real progression, held long enough to count."""
    chart = progression(choose(random, ["idiom", "hit", "pop"]), corpus, random, 48)
    return exercises.plainly(reharmonising.with_moving_bass(chart, random), random)


def mma(corpus: Corpus, random: Generator) -> LabelledPiece:
    return played(pick_take(corpus, random), random)


def melody(corpus: Corpus, random: Generator) -> LabelledPiece:
    if random.random() < 0.55:
        chart, tune = _sheet_excerpt(corpus, random)
        real = arranged(chart, [tune], random)
    else:
        real = choose(random, [pop, classical])(corpus, random)
        if random.random() < 0.5:
            chart = progressions.of_piece(real)
            chart = chart.slowed(2) if np.diff(chart.edges).mean() < 1.6 else chart
            real = ensembles.tune_alone(chart.excerpt(EXCERPT_QUARTERS, random), random)
        else:
            real = variations.with_notes(real, variations.skyline(real))
    # A tune alone says nothing of the bass.
    chords = [chord and Chord(chord.root, chord.quality) for chord in real.chords.values]
    return replace(real, chords=Spans(real.chords.edges, chords), habit="melody")


def exercise(corpus: Corpus, random: Generator) -> LabelledPiece:
    if random.random() < 0.8:
        return exercises.plainly(exercises.random_chords(random), random)
    kind, quarters = choose(random, KINDS), choose(random, [16, 32, 64, 128])
    chart = progression(kind, corpus, random, quarters)
    return exercises.plainly(_decorated(chart, random, 0.3), random)


SOURCES: Mapping[str, Source] = {
    source.__name__: source
    for source in (
        *(pop, classical, sonata, band, melody),
        *(guitar, keyboard, group, jazz, song, idiom, blues, slash, mma, exercise),
    )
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
        music = music if music.table.notated else variations.as_score(music, random)
        pedal = random.random() < _PEDAL_MARKS.get(source, 0) and not corpus.validation
        return labelled(variations.with_pedal_marks(music, random) if pedal else music)
    music = variations.as_midi(music, random)
    if form == "performed":
        rubato = random.uniform(0.05, 0.2) if pianistic else random.uniform(0, 0.03)
        music = variations.performed(music, random, rubato=rubato, pedal=pianistic)
    elif random.random() < (0.15 if source in ("pop", "mma", "exercise") else 0.5):
        music = variations.sequenced(music, random)
    return labelled(music)


def labelled(music: LabelledPiece) -> Example:
    to_seconds = music.table.timeline.to_seconds
    chords = Spans(to_seconds(music.chords.edges), music.chords.values)
    keys = music.keys and Spans(to_seconds(music.keys.edges), music.keys.values)
    return example(
        note_frames(music.table), chords, keys, habit=music.habit, key_detail=music.key_detail
    )


def _pop_chart(corpus: Corpus, random: Generator) -> Progression:
    chart = progression(choose(random, ["hit", "hit", "pop"]), corpus, random)
    return _decorated(chart, random, 0.4)


def _decorated(chart: Progression, random: Generator, chance: float) -> Progression:
    for decorate in (reharmonising.with_figures, reharmonising.with_pop_colours):
        chart = decorate(chart, random) if random.random() < chance else chart
    return chart


def _sheet_excerpt(corpus: Corpus, random: Generator) -> tuple[Progression, Notes]:
    """Part of a lead sheet: its chords and its tune."""
    sheet = pick_sheet(corpus, random)
    start, end = sheet.song.span_of(EXCERPT_QUARTERS, random)
    tune = sheet.melody[(sheet.melody["onset"] >= start) & (sheet.melody["onset"] < end)]
    for field in variations.TIMES:
        tune[field] -= start
    return sheet.song.between(start, end), tune
