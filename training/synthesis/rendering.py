"""Labelled sound: a piece performed, played on some instruments and recorded."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.random import Generator
from scipy.signal import resample_poly

from chordpath_core.arrays import Floats
from chordpath_core.theory.chord import NO_CHORD, Chord
from chordpath_core.theory.spans import Spans
from chordpath_plugin.features.spectrum import RATE as CLIP_RATE
from chordpath_symbolic.notes import NOTE, Notes
from training.data import mma
from training.data.corpus import ClipLabels, Corpus, LabelledPiece
from training.data.downloads import folder_of
from training.data.sources import SOURCES
from training.synthesis import instruments, sound, unpitched, variations
from training.synthesis.instruments import RATE
from training.synthesis.parts import GUITARS, KEYBOARDS
from training.synthesis.progressions import choose

_SECONDS = 32.0
_RING_SECONDS = 1.5  # after the last chord, which no label knows the end of
_PIANISTIC = ("pop", "classical", "sonata")
_CLASSICAL_PROGRAMS = (0,) * 14 + (1, 1, 6, 19, 24, 46, 48, 52, 71)
_MELODY_PROGRAMS = (0, 0, 0, 24, 40, 56, 65, 71, 73, 73, 11, 22, 80)
_DRUMMERS = {"band": 0.85, "group": 0.8, "pop": 0.3, "jazz": 0.4, "idiom": 0.4, "song": 0.2}
# The share that is heard straight from the instruments, with no room or noise.
_CLEAN = {
    "exercise": 0.6,
    "mma": 0.55,
    "jazz": 0.45,
    "idiom": 0.45,
    "melody": 0.5,
    "unpitched": 0.6,
}
_PIANOS = {False: ("soft piano", "loud piano"), True: ("other piano",)}  # by `validation`
_GUITARS = {False: ("steel guitar", "steel guitar", "electric guitar"), True: ("nylon guitar",)}


@dataclass(frozen=True, eq=False)
class _Performance:
    """All in seconds."""

    notes: Notes
    drums: Notes
    labels: ClipLabels
    seconds: float


def render(source: str, corpus: Corpus, random: Generator) -> tuple[Floats, ClipLabels]:
    """About half a minute at the features' rate, of one of SOURCES or of "unpitched"."""
    if source == "unpitched":
        samples = unpitched.no_chord(random.uniform(8, 20), _kits(corpus), random)
        labels = ClipLabels(Spans[Chord](np.array([0, len(samples) / RATE]), [NO_CHORD]))
    else:
        while len((performance := _performance(source, corpus, random)).notes) < 3:
            pass
        samples, labels = _played(performance, source, corpus, random), performance.labels
        if len(performance.drums) and random.random() < 0.15:
            samples, labels = _with_cymbal_ending(samples, labels, corpus, random)
    clean = random.random() < _CLEAN.get(source, 0.2)
    # Played a little fast or slow, which puts it out of tune by up to 43 cents.
    slowness = 200 + int(np.clip(random.normal(0, 2.2), -5, 5)) * (
        not clean or random.random() < 0.2
    )
    samples = resample_poly(samples, slowness, 200 * RATE // CLIP_RATE)
    samples = samples if clean else sound.recorded(samples, CLIP_RATE, random)
    return samples, labels.stretched(slowness / 200)


def _performance(source: str, corpus: Corpus, random: Generator) -> _Performance:
    take = mma.pick_take(corpus, random) if source == "mma" else None
    music = mma.played(take, random) if take else SOURCES[source](corpus, random)
    bars, drums = music.table.timeline.bars, np.zeros(0, NOTE)
    assert bars
    if take:
        drums = unpitched.drum_notes(*mma.drum_strokes(take))
    elif len(music.table.notes):
        music = _humanised(music, source, random)
        if random.random() < _DRUMMERS.get(source, 0):
            drums = unpitched.drum_part(bars, random)
    timeline = music.table.timeline
    spare = max(float(timeline.to_seconds(music.table.end)) - _SECONDS, 0)
    first = timeline.to_quarters(np.clip(random.uniform(-0.5, 1.3), 0, 1) * spare)
    start = float(timeline.to_seconds(bars.starts[bars.index_at(first)]))
    seconds = min(float(timeline.to_seconds(music.table.end)) - start, _SECONDS + 4)
    lead_in = choose(random, [0, 0, random.uniform(0, 1)])

    def timed(quarters: Floats) -> Floats:
        return np.asarray(np.clip(timeline.to_seconds(quarters) - start, 0, seconds) + lead_in)

    def cut(notes: Notes) -> Notes:
        onsets = timeline.to_seconds(notes["onset"]) - start
        notes = notes[(onsets > -0.05) & (onsets < seconds - 0.05)]
        for field in variations.TIMES:
            notes[field] = timed(notes[field])
        return notes

    beats = bars.beats()
    beats = beats[np.abs(timeline.to_seconds(beats) - start - seconds / 2 + 0.01) < seconds / 2]
    labels = ClipLabels(
        Spans(timed(music.chords.edges), music.chords.values),
        music.keys and Spans(timed(music.keys.edges), music.keys.values),
        music.habit,
        music.key_detail,
        timed(beats),
        timed(beats[bars.locate(beats)[1] == 1]),
    )
    return _Performance(cut(music.table.notes), cut(drums), labels, lead_in + seconds)


def _humanised(music: LabelledPiece, source: str, random: Generator) -> LabelledPiece:
    if source not in _PIANISTIC:
        exact = source == "exercise" and random.random() < 0.6
        return music if exact else variations.sequenced(music, random)
    rubato = random.uniform(0, 0.02) if source == "pop" else random.uniform(0.05, 0.2)
    music = variations.performed(music, random, rubato=rubato, pedal=random.random() < 0.7)
    timeline = music.table.timeline
    slower = replace(timeline, knot_seconds=timeline.knot_seconds * random.uniform(0.95, 1.6))
    return replace(music, table=replace(music.table, timeline=slower))


def _played(performance: _Performance, source: str, corpus: Corpus, random: Generator) -> Floats:
    notes, length = performance.notes.copy(), int((performance.seconds + _RING_SECONDS) * RATE)
    notes["pitch"] = notes["pitch"].clip(12, 108)
    if programs := {
        "classical": _CLASSICAL_PROGRAMS,
        "sonata": _CLASSICAL_PROGRAMS,
        "pop": (*KEYBOARDS, *GUITARS[:4]),
        "melody": _MELODY_PROGRAMS,
    }.get(source):
        notes["program"] = choose(random, programs)
    tune, notes = _singer(notes, source, random)
    # The drums, the singer and the rest are each levelled, so that any of them may be loudest.
    mix = sound.at_level(_instruments(notes, length, corpus, random))
    if len(performance.drums):
        kit = [choose(random, _kits(corpus))]
        drums = instruments.synthesised(performance.drums, length, kit, random)
        mix += sound.at_level(drums) * _gain(-14, 2, random)
    if len(tune):
        octaves = np.round((random.uniform(54, 70) - tune["pitch"].mean()) / 12)
        pitches = tune["pitch"] + 12 * octaves
        voice = sound.sing(tune["onset"], tune["offset"], pitches, length, RATE, random)
        mix += sound.at_level(voice) * _gain(-5, 8, random)
    if source == "band" and random.random() < 0.15:
        mix += np.resize(sound.at_level(unpitched.speech(random)), length) * _gain(-14, -2, random)
    return mix


def _singer(notes: Notes, source: str, random: Generator) -> tuple[Notes, Notes]:
    """What is sung, and what is left for the instruments."""
    top = notes[notes["part"] == notes["part"].min()]
    chance = 0.45 if source == "melody" else 0.7 * (len(top) < len(notes))
    if source in ("mma", "pop", "sonata") or len(top) < 5 or random.random() >= chance:
        return notes[:0], notes
    is_tune = np.mean(np.diff(top["onset"]) > 0.06) > 0.9 and top["pitch"].mean() > 57
    # A broken chord is a line too, but it leaps.
    is_tune &= np.median(np.abs(np.diff(top["pitch"]))) < 3 or source == "melody"
    return (top, notes[notes["part"] != top["part"][0]]) if is_tune else (notes[:0], notes)


def _instruments(notes: Notes, length: int, corpus: Corpus, random: Generator) -> Floats:
    """Often the pianos or the guitars are recorded ones, and now and then all is invented."""
    if random.random() < 0.07:
        return instruments.sampled(notes, length, instruments.invented_timbre(random), random)
    pianos, guitars = notes["program"] < 3, (notes["program"] >= 24) & (notes["program"] < 29)
    own, names = (pianos, _PIANOS) if pianos.sum() > guitars.sum() else (guitars, _GUITARS)
    folder = folder_of(choose(random, names[corpus.validation]), corpus.cache_folder)
    own = own & (folder.exists() and random.random() < 0.42)
    fonts = _soundfonts(corpus)
    fonts = fonts if random.random() < 0.3 else [choose(random, fonts)]
    mix = np.zeros(length, np.float32)
    if not own.all():
        mix += sound.at_level(instruments.synthesised(notes[~own], length, fonts, random))
    if own.any():
        played = instruments.sampled(
            notes[own], length, instruments.recorded_timbre(folder), random
        )
        mix += sound.at_level(played) * _gain(-5, 3, random)
    return mix


def _with_cymbal_ending(
    samples: Floats, labels: ClipLabels, corpus: Corpus, random: Generator
) -> tuple[Floats, ClipLabels]:
    """The band stops and only cymbals ring on."""
    stop = len(samples) - int(_RING_SECONDS * RATE)
    ringing = unpitched.cymbals(int(random.uniform(4, 8) * RATE), _kits(corpus), random)
    longer = np.append(samples[:stop], sound.at_level(ringing) * _gain(-14, -2, random))
    longer[stop : len(samples)] += samples[stop:]
    edges = np.append(labels.chords.edges, np.array([len(samples), len(longer)]) / RATE)
    return longer, replace(labels, chords=Spans(edges, [*labels.chords.values, None, NO_CHORD]))


def _soundfonts(corpus: Corpus) -> list[Path]:
    paths = [sound.VALIDATION_SOUNDFONT] if corpus.validation else sound.SOUNDFONTS
    if not (installed := [path for path in paths if path.exists()]):
        raise SystemExit(f"rendering needs the SoundFont {paths[0]}")
    return installed


def _kits(corpus: Corpus) -> list[Path]:
    return _soundfonts(corpus) + [path for path in sound.RECORDED_KITS if path.exists()]


def _gain(lowest_decibels: float, highest_decibels: float, random: Generator) -> np.float32:
    return np.float32(10 ** (random.uniform(lowest_decibels, highest_decibels) / 20))
