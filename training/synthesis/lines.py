"""What single players do over a progression.

A line is an array of rows (onset, length, step, semitones). A step counts letter names up from
C-1, so 35 is middle C; the chord's scale gives it a sharp or flat, and `semitones` bends it.
"""

from collections.abc import Callable
from functools import cache

from numpy.random import Generator

from chordpath_core.theory.chord import Chord
from chordpath_core.theory.pitch import PitchName
from training.synthesis.hits import Hit, Span, pattern_hits
from training.synthesis.progressions import Progression, choose

Line = list[tuple[float, float, int, int]]
Player = Callable[[Progression, Span, Generator], Line]

_PENTATONIC = (0, 1, 2, 4, 5)


def bass(song: Progression, span: Span, random: Generator) -> Line:
    low = int(random.integers(15, 19))
    wander = choose(random, [0, 0, 0.15, 0.3, 0.6])
    grain, density = choose(random, [(1, 0.2), (1, 1), (2, 0.3), (2, 0.5), (2, 1), (4, 0.35)])
    line: Line = []
    hits = pattern_hits(song, span, random, grain, density, pushed=True)
    for (onset, length, index, fresh), after in zip(hits, [*hits[1:], None], strict=False):
        chord = song.chords[index]
        step, bend = _above(chord.bass, low), 0
        if not fresh and random.random() < wander:
            if after and after[3] and length <= 1 and random.random() < 0.6:  # walk to the next
                side = choose(random, [-1, -1, 1])
                step = _above(song.chords[after[2]].bass, low) + side
                bend = -side * (random.random() < 0.1)
            else:
                tones = [_above(note, step - 3) for note in chord.notes[:3]]
                step = choose(random, [*tones, tones[-1], step + 7, step + 7, step + 1])
        line.append((onset, length, step, bend))
    return line


def bass_riff(song: Progression, span: Span, random: Generator) -> Line:
    """One figure on the root of each chord, as in rock and funk."""
    low, grain = int(random.integers(15, 19)), choose(random, [2, 2, 4])
    figure = random.choice([0, 0, 0, 0, 7, 7, -1, -1, 6, 4, 4, -3, 3, 2, 1, 5], 8 * grain).tolist()
    line: Line = []
    for onset, length, index, fresh in pattern_hits(
        song, span, random, grain, 1.4 / grain, pushed=True
    ):
        chord, place = song.chords[index], int(onset * grain) % len(figure)
        steady = fresh or onset % 4 == 0 or chord.bass != chord.root
        line.append((onset, length, _above(chord.bass, low) + (0 if steady else figure[place]), 0))
    return line


def comping(song: Progression, span: Span, random: Generator) -> Line:
    grain, density = choose(random, [(1, 0.3), (1, 1), (2, 0.4), (2, 0.6), (2, 1), (4, 0.4)])
    return _chords(song, pattern_hits(song, span, random, grain, density, pushed=True), random)


def pad(song: Progression, span: Span, random: Generator) -> Line:
    return _chords(song, pattern_hits(song, span, random, 1, 0), random)


def power_chords(song: Progression, span: Span, random: Generator) -> Line:
    hits = pattern_hits(song, span, random, 2, choose(random, [0, 0.4, 1]), pushed=True)
    line: Line = []
    for onset, length, index, _ in hits:
        root = _above(song.chords[index].root, 23)
        line += [(onset, length, step, 0) for step in (root, root + 4)]
    return line


def arpeggio(song: Progression, span: Span, random: Generator, low: int | None = None) -> Line:
    """Broken chords; with `low`, from the bass note upwards as in a left hand."""
    order = choose(
        random,
        [
            [0, 2, 1, 2],
            [0, 1, 2, 3],
            [0, 1, 2, 3, 2, 1],
            [0, 1, 2],
            [0, 2, 3, 4],
            [0, 3, 1, 3, 2, 3],
        ],
    )
    floor = low or int(random.integers(28, 43))
    ring = choose(random, [1, 1, 2, 4])
    line: Line = []
    position = 0
    for onset, length, index, fresh in pattern_hits(
        song, span, random, choose(random, [2, 2, 3, 4]), 1
    ):
        position = 0 if fresh else position + 1
        chord = song.chords[index]
        start = _above(chord.bass, floor) if low else floor
        tones = [start, *_stack(chord, start + 1, 4)] if low else _stack(chord, start, 5)
        until = max(min(ring * length, song.edges[index + 1] - onset), length)
        line.append((onset, until, tones[order[position % len(order)]], 0))
    return line


def left_hand(song: Progression, span: Span, random: Generator) -> Line:
    """A pianist's accompaniment: broken chords, bass and after-beats, octaves or held chords."""
    low, style = int(random.integers(21, 30)), random.random()
    if style < 0.4:
        return arpeggio(song, span, random, low)
    grain, density = choose(random, [(1, 0), (1, 0.5), (1, 1), (2, 1), (2, 1), (4, 1)])
    line: Line = []
    for count, (onset, length, index, fresh) in enumerate(
        pattern_hits(song, span, random, grain, density)
    ):
        chord = song.chords[index]
        lowest = _above(chord.bass, low)
        upper = _stack(
            chord, max(lowest + 2, 28), min(len(chord.notes), 4) - count % 2 * (style < 0.5)
        )
        if style < 0.6:
            steps = [lowest - 7 * (lowest > 26)] if fresh or onset in song.bars.starts else upper
        elif style < 0.7:
            steps = [lowest - 7 * (count % 2 == 0)]
        else:
            steps = [lowest - 7, lowest] if style < 0.8 else [lowest, *upper[:3]]
        line += [(onset, length, step, 0) for step in steps]
    return line


def melody(song: Progression, span: Span, random: Generator, faithful: float = 0.7) -> Line:
    """Mostly steps, with chord notes on the beat this often. It may be doubled in thirds."""
    grain, density = choose(random, [(1, 0.7), (2, 0.5), (2, 0.7), (2, 0.9), (4, 0.4), (4, 0.6)])
    centre = int(random.integers(36, 44))
    doubling = choose(random, [0] * 6 + [-2, -2, -5, -7])
    line: Line = []
    step, resolving, breath = centre, False, span[0] + random.uniform(4, 16)
    for onset, length, index, _ in pattern_hits(song, span, random, grain, density, free=True):
        if onset > breath:
            if onset < breath + 1.5:
                continue
            breath = onset + random.uniform(5, 16)
        moves = [-1, -1, 1] if resolving else [0, 0, -1, -1, -1, 1, 1, 1, -2, 2, -3, 3, 4]
        step += choose(random, moves) - (step > centre + 5) + (step < centre - 4)
        tones = _stack(song.chords[index], step - 3, 4)
        stressed = onset % 1 == 0 or length >= 1
        if random.random() < (faithful if stressed or resolving else faithful / 3):
            step = min(tones, key=lambda tone: abs(tone - step) + random.random())
        resolving = step not in tones
        line += [(onset, length, step + shift, 0) for shift in {0, doubling}]
    return line


def passagework(song: Progression, span: Span, random: Generator) -> Line:
    """Fast scales, turns and arpeggios across the keyboard."""
    scalewise = choose(random, [0.1, 0.5, 0.9, 1])
    line: Line = []
    step, direction, by_step = int(random.integers(36, 48)), 1, True
    for onset, length, index, fresh in pattern_hits(
        song, span, random, choose(random, [2, 3, 4, 4]), 1
    ):
        if onset % 1 == 0:
            by_step = random.random() < scalewise
        if random.random() < 0.2 or not 33 < step < 52:
            direction = 1 if step < 37 else -1 if step > 48 else -direction
        tones = _stack(song.chords[index], step - 4, 6)
        ahead = [tone for tone in tones[::direction] if (tone - step) * direction > 0]
        leap = ahead and (not by_step or (fresh and random.random() < 0.7))
        step = ahead[0] if leap else step + direction
        raised = not leap and onset % 1 > 0 and step not in tones and random.random() < 0.08
        line.append((onset, length, step, int(raised)))
    return line


def riff(song: Progression, span: Span, random: Generator) -> Line:
    """A figure or a held note from the key, repeated whatever the chords do."""
    floor = int(random.integers(33, 47))
    degrees = random.choice(_PENTATONIC, choose(random, [1, 2, 3, 4, 6, 8])).tolist()
    hits = pattern_hits(song, span, random, choose(random, [1, 2, 4]), choose(random, [0, 0.5, 1]))
    line: Line = []
    for count, (onset, length, index, _) in enumerate(hits):
        tonic = _above(PitchName(song.keys[index].signature), floor)
        line.append((onset, length, tonic + degrees[count % len(degrees)], 0))
    return line


def _chords(song: Progression, hits: list[Hit], random: Generator) -> Line:
    floor, size = int(random.integers(27, 39)), choose(random, [2, 3, 3, 3, 4, 4, 4, 5])
    with_bass, rootless = random.random() < 0.25, random.random() < 0.35
    colour, plain = choose(random, [0, 0, 0, 0.15, 0.4]), random.random() < 0.2
    line: Line = []
    steps: list[int] = []
    for onset, length, index, fresh in hits:
        chord = song.chords[index]
        root = _above(chord.root, floor)
        if fresh or not steps or random.random() < colour / 4:
            triad = chord.quality[:3]
            voiced = Chord(chord.root, triad) if plain and triad in ("maj", "min") else chord
            steps = _stack(voiced, floor, size + (rootless and len(voiced.notes) > 3))
            if rootless and len(voiced.notes) > 3:
                steps = [step for step in steps if (step - root) % 7]
            if random.random() < colour:  # a ninth, seventh, sixth or fourth that no label names
                steps = [*steps, root + choose(random, [1, 1, 1, 1, 1, 6, 6, 5, 3])]
            if with_bass:
                steps = [*steps, _above(chord.bass, 21)]
        line += [(onset, length, step, 0) for step in steps]
    return line


def _above(note: PitchName | None, floor: int) -> int:
    """The lowest step with this note's letter that is not under `floor`."""
    return floor + (4 * note.fifths - floor) % 7 if note else floor


@cache
def _stack(chord: Chord, floor: int, size: int) -> list[int]:
    """The chord's notes in close position from `floor` up."""
    octave = sorted({_above(note, floor) for note in chord.notes})
    return [step + 7 * up for up in range(size) for step in octave][:size]
