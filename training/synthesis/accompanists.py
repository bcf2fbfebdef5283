"""Players who sound exactly the notes that each chord's name has, over basses that move freely."""

from collections.abc import Callable
from functools import cache

from numpy.random import Generator

from chordpath_core.theory.chord import Chord
from chordpath_core.theory.quality import semitones
from training.synthesis import voicings
from training.synthesis.hits import Hit, Span, comping_hits, pattern_hits
from training.synthesis.parts import Strokes
from training.synthesis.progressions import Progression, choose
from training.synthesis.voicings import above, bass_pitch

Accompanist = Callable[[Progression, Span, Generator], Strokes]
Voicing = Callable[[Chord], list[int]]

_BOOGIES = ([0, 4, 7, 9, 10, 9, 7, 4], [0, 4, 7, 9], [0, 0, 3, 4, 7, 7, 9, 7], [0, 12, 10, 7])


def root_bass(song: Progression, span: Span, random: Generator) -> Strokes:
    floor = int(random.integers(28, 35))
    grain, density = choose(random, [(1, 0), (1, 0.4), (1, 1), (2, 0.4), (2, 1)])
    octaves = choose(random, [0, 0, 0.3])
    return [
        (onset, length, bass_pitch(song.chords[index], floor) + 12 * (random.random() < octaves))
        for onset, length, index, _ in pattern_hits(song, span, random, grain, density)
    ]


def walking_bass(song: Progression, span: Span, random: Generator) -> Strokes:
    """The bass note first, then chord and scale notes, and a step or fifth into the next chord."""
    hits, chromatic = pattern_hits(song, span, random, 1, 1), random.uniform(0.2, 0.8)
    strokes: Strokes = []
    pitch, direction = 38, 1
    for (onset, length, index, fresh), after in zip(hits, [*hits[1:], None], strict=False):
        chord, floor = song.chords[index], min(max(pitch - 6, 28), 40)
        if fresh or (chord.bass_degree != "1" and random.random() < 0.7):
            pitch, direction = bass_pitch(chord, floor), choose(random, [-1, 1])
        elif after and after[3] and random.random() < 0.75:
            target = bass_pitch(song.chords[after[2]], floor)
            step = choose(random, [-1, 1] if random.random() < chromatic else [-2, 2, -5, 7])
            pitch = target + step
        else:
            direction = 1 if pitch < 32 else -1 if pitch > 47 else direction
            scale = {
                (7 * (f + 7 * a)) % 12
                for f, a in zip(
                    (0, 2, 4, -1, 1, 3, 5), song.alterations[index].tolist(), strict=True
                )
            }
            notes = scale if random.random() < 0.45 else chord.pitch_classes
            pitch = next(
                p
                for p in range(pitch + direction, pitch + 13 * direction, direction)
                if p % 12 in notes
            )
        strokes.append((onset, length, pitch))
    return strokes


def alternating_bass(song: Progression, span: Span, random: Generator, floor: int = 33) -> Strokes:
    """Root and fifth in turn on the strong beats, which is no inversion."""
    strokes: Strokes = []
    count, held = 0, choose(random, [1, 1, 1.9])
    for onset, length, index, fresh in _strong(song, pattern_hits(song, span, random, 1, 1)):
        count = 0 if fresh else count + 1
        chord = song.chords[index]
        pitch = bass_pitch(chord, floor)
        if count % 2 and chord.bass_degree == "1" and 7 in semitones(chord.quality):
            pitch += -5 if pitch > floor + 2 else 7
        strokes.append((onset, min(length * held, song.edges[index + 1] - onset), pitch))
    return strokes


def boogie_bass(song: Progression, span: Span, random: Generator) -> Strokes:
    figure, strokes, count = choose(random, _BOOGIES), Strokes(), 0
    for onset, length, index, fresh in pattern_hits(song, span, random, choose(random, [1, 2]), 1):
        count = 0 if fresh else count + 1
        chord = song.chords[index]
        notes, step = semitones(chord.quality), figure[count % len(figure)]
        step = 3 if step == 4 and 4 not in notes else 11 if step == 10 and 11 in notes else step
        plain = chord.bass_degree == "1" and 7 in notes
        strokes.append((onset, length, bass_pitch(chord, 29) + step * plain))
    return strokes


def after_beats(song: Progression, span: Span, random: Generator) -> Strokes:
    """The "pah" of oom-pah and oom-pah-pah."""
    halved = song.bars.beat_counts[0] == 2
    hits = pattern_hits(song, span, random, 2 if halved else 1, 1)
    strong = _strong(song, hits)
    weak = [hit for hit in hits if hit not in strong]
    voiced = {hit[2] for hit in weak}
    return _struck(song, weak + [hit for hit in strong if hit[2] not in voiced], _hand(random, 0.3))


def jazz_comping(song: Progression, span: Span, random: Generator) -> Strokes:
    """Rootless, shell or drop-2 voicings, which leave the root to the bass."""
    return _struck(song, comping_hits(song, span, random), _hand(random, 0.5, rootless=0.7))


def jazz_piano(song: Progression, span: Span, random: Generator) -> Strokes:
    style, floor = (
        choose(random, ["shell", "shell", "hands", "spread"]),
        int(random.integers(36, 44)),
    )
    hits = (
        comping_hits(song, span, random)
        if random.random() < 0.4
        else pattern_hits(song, span, random, 1, choose(random, [0, 0.3]))
    )
    return _struck(song, hits, lambda chord: voicings.keyboard(chord, style, floor, random, 0.5))


def chords(song: Progression, span: Span, random: Generator) -> Strokes:
    """One hand's chords, held or in a repeating rhythm."""
    grain, density = choose(random, [(1, 0), (1, 0), (1, 0.4), (1, 1), (2, 0.4), (2, 1), (4, 0.3)])
    hits = pattern_hits(song, span, random, grain, density, pushed=True)
    return _struck(song, hits, _hand(random, 0.15, rootless=0.25))


def broken_chords(song: Progression, span: Span, random: Generator) -> Strokes:
    return broken(song, span, random, _hand(random, 0))


def piano_arpeggios(song: Progression, span: Span, random: Generator) -> Strokes:
    style, floor = choose(random, voicings.KEYBOARD_STYLES[2:]), int(random.integers(36, 46))
    return broken(song, span, random, lambda c: voicings.keyboard(c, style, floor, random, 0.1))


def strumming(song: Progression, span: Span, random: Generator) -> Strokes:
    """Down on the beat and up between beats, where the low strings are missed."""
    shape, strokes = cache(lambda chord: voicings.guitar(chord, random)), Strokes()
    grain, density = choose(random, [(1, 0), (1, 1), (1, 1), (2, 0.5), (2, 0.7), (2, 1), (4, 0.5)])
    spread = choose(random, [0, 0.008, 0.015, 0.03]) / (1 + (grain == 4))
    for onset, length, index, fresh in pattern_hits(song, span, random, grain, density):
        strings = shape(song.chords[index])
        if not fresh and onset * grain / 2 % 1 and grain > 1:
            strings = strings[:-5:-1]
        delays = [min(spread * n, length / 2) for n in range(len(strings))]
        strokes += [(onset + d, length - d, p) for d, p in zip(delays, strings, strict=True)]
    return strokes


def fingerpicking(song: Progression, span: Span, random: Generator) -> Strokes:
    return broken(song, span, random, lambda chord: voicings.guitar(chord, random))


def power_riff(song: Progression, span: Span, random: Generator) -> Strokes:
    grain, density = choose(random, [(1, 0), (2, 0.4), (2, 1), (2, 1), (4, 0.5)])
    steps, muted = choose(random, [(0, 7), (0, 7, 12)]), choose(random, [0, 0, 0.5])
    return [
        (onset, length, bass_pitch(song.chords[index], 40) + step)
        for onset, length, index, fresh in pattern_hits(
            song, span, random, grain, density, pushed=True
        )
        for step in (steps if fresh or random.random() >= muted else (0,))
    ]


def broken(song: Progression, span: Span, random: Generator, voicing: Voicing) -> Strokes:
    """A note at a time from the bass; the last stroke of a chord adds whatever is still unheard."""
    voicing, strokes = cache(voicing), Strokes()
    hits = pattern_hits(song, span, random, choose(random, [2, 2, 2, 3, 4]), 1)
    figure, ring = choose(random, ["up", "up", "wave", "weave"]), choose(random, [1, 2, 8, 8])
    count, unheard = 0, dict[int, int]()
    for (onset, length, index, fresh), after in zip(hits, [*hits[1:], None], strict=False):
        pitches = voicing(song.chords[index])
        if fresh:
            count, unheard = 0, {pitch % 12: pitch for pitch in pitches}
        order = {
            "up": pitches,
            "wave": pitches + pitches[-2:0:-1],
            "weave": pitches[::2] + pitches[1::2],
        }[figure]
        played = [order[count % len(order)]]
        unheard.pop(played[0] % 12, None)
        if not after or after[3]:
            played += unheard.values()
        lasting = min(length * ring, len(order) * length, song.edges[index + 1] - onset)
        strokes += [(onset, lasting, pitch) for pitch in played]
        count += 1
    return strokes


def _hand(random: Generator, omitting: float, rootless: float = 0) -> Voicing:
    floor, without_root = int(random.integers(50, 62)), random.random() < rootless
    layout = choose(random, [voicings.close, voicings.close, voicings.drop_two])
    doubled = random.random() < 0.2

    def voicing(chord: Chord) -> list[int]:
        pitches = layout(
            voicings.pitch_classes(chord, random, omitting, rootless=without_root), floor
        )
        return pitches + [above(pitches[0], pitches[-1] + 1)] * doubled

    return voicing


def _struck(song: Progression, hits: list[Hit], voicing: Voicing) -> Strokes:
    voicing = cache(voicing)
    return [
        (onset, length, pitch)
        for onset, length, index, _ in hits
        for pitch in voicing(song.chords[index])
    ]


def _strong(song: Progression, hits: list[Hit]) -> list[Hit]:
    """The hits that start a chord, a bar, or the second half of an even bar."""
    if not hits:
        return []
    beats = song.bars.locate([hit[0] for hit in hits])[1].tolist()
    count = int(song.bars.beat_counts[0])
    strong = (1,) if count % 2 else (1, 1 + count // 2)
    return [hit for hit, beat in zip(hits, beats, strict=True) if hit[3] or beat in strong]
