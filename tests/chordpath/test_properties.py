"""What must hold for any music with the default models, tried on seeded random pieces."""

from itertools import pairwise

import mido
import numpy as np
import pytest

import chordpath
from chordpath import Chord
from chordpath_core.theory.vocabulary import identity, load_vocabulary
from small_songs import midi_song
from sounds import RATE, tone

SEEDS = range(4)


def random_song(seed, semitones=0, division=480, bpm=120):
    """Chords that change at any eighth, under a tune of any notes."""
    random, events, eighth = np.random.default_rng(seed), [], 0
    for _ in range(16):
        chord = load_vocabulary("sevenths")[random.integers(60)]
        length = int(random.choice([3, 4, 4, 8]))
        pitches = [36 + chord.root.pitch_class, *(48 + note for note in chord.pitch_classes)]
        notes = [(eighth, eighth + length, pitch) for pitch in pitches]
        notes += [
            (at, at + 1, int(random.integers(64, 80))) for at in range(eighth, eighth + length)
        ]
        events += [(at, force, p) for a, b, p in notes for at, force in ((a, 80), (b, 0))]
        eighth += length
    track, now = mido.MidiTrack([mido.MetaMessage("set_tempo", tempo=mido.bpm2tempo(bpm))]), 0
    for at, force, pitch in sorted(events):
        ticks, now = (at - now) * division // 2, at
        track.append(mido.Message("note_on", note=pitch + semitones, velocity=force, time=ticks))
    return mido.MidiFile(tracks=[track], ticks_per_beat=division)


def random_sound(seed, semitones=0):
    random = np.random.default_rng(seed)
    roots = np.cumsum(random.choice([2, 5, 7], 5)) % 12 + semitones
    shapes = [[36, 60, 60 + random.choice([3, 4]), 67] for _ in roots]
    return np.concatenate(
        [tone(root + np.array(s), 2) for root, s in zip(roots, shapes, strict=True)]
    )


def reading(analysis, semitones=0):
    return [
        (s.start_quarters, identity(s.chord.transposed(semitones)), s.key.transposed(semitones))
        for s in analysis.segments
    ]


def heard(samples, semitones=0):
    segments = chordpath.analyze((samples, RATE)).segments
    middles = [next(s for s in segments if s.end > second) for second in range(1, 10, 2)]
    return [identity(segment.chord.transposed(semitones)) for segment in middles]


@pytest.mark.parametrize("seed", SEEDS)
def test_transposing_notes_transposes_the_answer(seed):
    semitones = [-5, 1, 6, 11][seed]
    moved = chordpath.analyze(random_song(seed, semitones))
    assert reading(moved) == reading(chordpath.analyze(random_song(seed)), semitones)


@pytest.mark.parametrize("seed", SEEDS)
def test_tempo_and_resolution_change_nothing(seed):
    expected = reading(chordpath.analyze(random_song(seed)))
    for options in ({"bpm": 70}, {"bpm": 170}, {"division": 24}, {"division": 15360}):
        assert reading(chordpath.analyze(random_song(seed, **options))) == expected


@pytest.mark.parametrize("seed", SEEDS)
def test_transposing_sound_transposes_the_answer_and_gain_changes_nothing(seed):
    sound = random_sound(seed)
    assert heard(random_sound(seed, 3)) == heard(sound, 3)
    assert heard(sound / 1000) == heard(sound * 30) == heard(sound)


@pytest.mark.parametrize("vocabulary", ["majmin", "sevenths", "full", ["C", "F", "G7", "Am9"]])
@pytest.mark.parametrize("seed", SEEDS)
def test_labels_are_gap_free_parse_and_keep_to_the_vocabulary(seed, vocabulary):
    allowed = set(map(identity, load_vocabulary(vocabulary)))
    for source in (random_song(seed), (random_sound(seed), RATE)):
        segments = chordpath.analyze(source, vocabulary=vocabulary).segments
        assert segments[0].start == 0
        assert all(one.start < one.end == other.start for one, other in pairwise(segments))
        assert {identity(Chord.parse(str(s.chord))) for s in segments} <= allowed
        assert all(0 <= s.confidence <= 1 for s in segments)
        assert all(share <= s.confidence for s in segments for _, share in s.runners_up)


@pytest.mark.parametrize(
    "names",
    [
        "C Am Dm7 G7 C",
        "C G/B Am C/G F Fm C",
        "Cmaj7 C#dim7 Dm7 Bm7b5 E7 Am",
        "D Dsus4 D Daug G A7 D",
        "F#m",
    ],
)
def test_plain_block_chords_are_named_exactly(names):
    segments = chordpath.analyze(midi_song(names)).segments
    assert " ".join(segment.chord.name for segment in segments) == names


@pytest.mark.parametrize("names", ["E5 G5 A5 B5 E5", "A5", "C G Am F A5 G5 A5 F C"])
def test_a_passage_of_bare_fifths_is_never_called_minor(names):
    segments = chordpath.analyze(midi_song(names)).segments
    assert " ".join(segment.chord.name for segment in segments) == names
    restricted = chordpath.analyze(midi_song(names), vocabulary="majmin").segments
    assert {segment.chord.quality for segment in restricted} <= {"maj", "min"}
