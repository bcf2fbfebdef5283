"""Labelled chroma of rendered music, and of sounds that are no chord."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from chordpath_core.arrays import Floats
from chordpath_core.theory.chord import NO_CHORD, Chord
from chordpath_core.theory.spans import Spans
from chordpath_core.theory.timeline import Timeline
from chordpath_plugin.features.extractor import features_of_samples
from chordpath_symbolic.midi.smf import DRUM_CHANNEL
from chordpath_symbolic.midi.writer import TICKS_PER_QUARTER, Event, midi_bytes, note_events
from chordpath_symbolic.notes import NOTE, NoteTable
from training.data.corpus import REGISTER_SCALE, Corpus, LabelledPiece, Recording, to_bytes
from training.data.sources import SOURCES, draw
from training.synthesis import ensembles, variations
from training.synthesis import sound as synthesis
from training.synthesis.progressions import choose

SHARES = {
    "classical": 0.36,
    "sonata": 0.12,
    "band": 0.2,
    "pop": 0.12,
    "guitar": 0.09,
    "exercise": 0.06,
    "unpitched": 0.05,
}

_RATE = 11025
_CLIP_SECONDS = 60.0
_CLASSICAL_PROGRAMS = (0,) * 14 + (1, 1, 6, 19, 24, 46, 48, 52, 71)
_WORDS = (
    "the a we you they said was going when where after before music today never very people "
    "little house water again think answer morning question really because"
)


def render(corpus: Corpus, seed: int, number: int) -> Recording:
    """Clip `number` of an endless, repeatable series."""
    random = np.random.default_rng([seed, number, corpus.validation])
    source = draw(SHARES, random)
    if source == "unpitched":
        sound = _unpitched(random)
        chords, keys = Spans[Chord](np.array([0, len(sound) / _RATE]), [NO_CHORD]), None
    else:
        while len((music := _clip(source, corpus, random)).table.notes) < 3:
            pass
        sound = _played(music, source, random)
        to_seconds = music.table.timeline.to_seconds
        edges = np.append(to_seconds(music.chords.edges), len(sound) / _RATE)
        # The last chord rings on for a while that no label knows.
        chords = Spans(np.maximum.accumulate(edges), [*music.chords.values, None])
        keys = music.keys and Spans(to_seconds(music.keys.edges), music.keys.values)
    plain = source == "exercise" and random.random() < 0.5
    if source == "band" and random.random() < 0.2:
        words = np.resize(synthesis.at_level(_speech(random)), len(sound))
        sound = synthesis.at_level(sound) + words * random.uniform(0.2, 0.8)
    # Played a little fast or slow, which puts it out of tune.
    rate = _RATE + 25 * int(np.clip(random.normal(0, 4), -10, 10))
    heard = features_of_samples(sound if plain else synthesis.recorded(sound, _RATE, random), rate)
    chords = Spans(chords.edges * _RATE / rate, chords.values)
    keys = keys and Spans(keys.edges * _RATE / rate, keys.values)
    chroma = to_bytes(np.stack([heard.bass, heard.treble], axis=1))
    assert heard.registers is not None
    registers = to_bytes(heard.registers.swapaxes(1, 2), REGISTER_SCALE)
    return Recording(chroma, float(heard.times[0]), chords, keys, registers)


def _clip(source: str, corpus: Corpus, random: Generator) -> LabelledPiece:
    music = SOURCES[source](corpus, random)
    if not len(music.table.notes):
        return music
    pianistic = source in ("pop", "classical", "sonata")
    rubato = random.uniform(0.05, 0.2) if pianistic and source != "pop" else random.uniform(0, 0.02)
    music = variations.performed(
        music, random, rubato=rubato, pedal=pianistic and random.random() < 0.7
    )
    timeline = music.table.timeline
    seconds = timeline.knot_seconds * random.uniform(0.95, 1.6)
    timeline = Timeline(timeline.knot_quarters, seconds, None)
    spare = max(float(timeline.to_seconds(music.table.end)) - _CLIP_SECONDS, 0)
    start_seconds = float(np.clip(random.uniform(-0.2, 1.2), 0, 1)) * spare
    start, end = timeline.to_quarters([start_seconds, start_seconds + _CLIP_SECONDS]).round()
    notes = music.table.notes
    notes = notes[(notes["onset"] >= start - 0.1) & (notes["onset"] < end - 0.1)]
    for field in variations.TIMES:
        notes[field] = notes[field].clip(start, end) - start
    notes["pitch"] = notes["pitch"].clip(12, 108)
    knots = timeline.knot_quarters >= start
    moved = Timeline(
        timeline.knot_quarters[knots] - start, seconds[knots] - seconds[knots][0], None
    )
    return LabelledPiece(
        NoteTable(notes, moved, end - start),
        Spans(music.chords.edges.clip(start, end) - start, music.chords.values),
        music.keys and Spans(music.keys.edges.clip(start, end) - start, music.keys.values),
    )


def _played(music: LabelledPiece, source: str, random: Generator) -> Floats:
    table, notes = music.table, music.table.notes.copy()
    parts = len(np.unique(notes["part"]))
    if source in ("classical", "sonata"):
        notes["program"] = choose(random, _CLASSICAL_PROGRAMS)
    elif source in ("pop", "exercise"):
        notes["program"] = choose(random, (*ensembles.KEYBOARDS, *ensembles.GUITARS[:4]))
    sung = np.zeros(len(notes), bool)
    if random.random() < 0.75 and (parts > 2 or (source == "guitar" and parts > 1)):
        sung = notes["part"] == 0
    tune = variations.skyline(music) if source == "pop" and random.random() < 0.6 else notes[sung]
    drummer = random.random() < {"band": 0.85, "pop": 0.3}.get(source, 0)
    drums = [_drums(table.end, random)] if drummer else []
    midi = midi_bytes(replace(table, notes=notes[~sung]), drums)
    if source == "exercise" and random.random() < 0.4:
        sound = _tones(table, random)
    else:
        sound = synthesis.render_midi(
            midi, choose(random, synthesis.SOUNDFONTS), _RATE, effects=False
        )
    sound = synthesis.at_level(sound[: int((table.timeline.to_seconds(table.end) + 1.5) * _RATE)])
    if len(tune):
        starts, ends = table.timeline.to_seconds(np.stack([tune["onset"], tune["offset"]]))
        octaves = np.round((random.uniform(54, 70) - tune["pitch"].mean()) / 12)
        voice = synthesis.sing(
            starts, ends, tune["pitch"] + 12 * octaves, len(sound), _RATE, random
        )
        sound += synthesis.at_level(voice) * np.float32(10 ** (random.uniform(-5, 9) / 20))
    return sound


def _tones(table: NoteTable, random: Generator) -> Floats:
    """Sine waves with few or no harmonics, as test signals and simple synthesisers have."""
    times = table.timeline.to_seconds(
        np.stack([table.notes["onset"], table.notes["offset"]], axis=1)
    )
    sound = np.zeros(int(times.max() * _RATE) + 1, np.float32)
    harmonics = np.arange(1, choose(random, [1, 1, 3, 6]) + 1)
    for (first, stop), pitch in zip((times * _RATE).astype(int), table.notes["pitch"], strict=True):
        phase = np.arange(stop - first, dtype=np.float32) * (
            2 * np.pi * 440 / _RATE * 2 ** ((int(pitch) - 69) / 12)
        )
        sound[first:stop] += sum(
            np.sin(int(harmonic) * phase) / int(harmonic) for harmonic in harmonics
        )
    return sound


def _drums(quarters: float, random: Generator) -> list[Event]:
    sixteenths = np.arange(16)
    patterns = {
        36: (sixteenths % 8 == 0) | (random.random(16) < 0.15),
        choose(random, [38, 40, 37, 39]): sixteenths % 8 == 4,
        choose(random, [42, 42, 46, 51, 54]): sixteenths % choose(random, [1, 2, 2, 4]) == 0,
        int(random.integers(41, 82)): random.random(16) < 0.2,
        choose(random, [41, 43, 45, 47, 48, 49]): random.random(16) < 0.08,
    }
    force, events = random.uniform(60, 115), []
    for pitch, pattern in patterns.items():
        for place in np.flatnonzero(np.resize(pattern, int(4 * quarters))).tolist():
            tick, velocity = place * TICKS_PER_QUARTER // 4, int(force * random.uniform(0.8, 1.1))
            events += note_events(tick, tick + 60, DRUM_CHANNEL, pitch, velocity)
    return events


def _speech(random: Generator) -> Floats:
    sentences = (" ".join(random.choice(_WORDS.split(), random.integers(3, 12))) for _ in range(8))
    return synthesis.speak(". ".join(sentences), _RATE, random)


def _unpitched(random: Generator) -> Floats:
    kind = random.random()
    if kind < 0.45:
        return _speech(random)
    if kind < 0.6:
        return synthesis.noise(20 * _RATE, random)
    timeline = Timeline(np.array([0.0, 1.0]), np.array([0, random.uniform(0.35, 0.8)]), None)
    midi = midi_bytes(NoteTable(np.zeros(0, NOTE), timeline, 56), [_drums(56, random)])
    return synthesis.render_midi(midi, choose(random, synthesis.SOUNDFONTS), _RATE, effects=False)
