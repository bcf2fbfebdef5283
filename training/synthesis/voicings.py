"""Where a chord's notes lie on a keyboard and on a guitar, as MIDI pitches."""

from functools import cache
from itertools import product

from numpy.random import Generator

from chordpath_core.theory.chord import Chord
from training.synthesis.naming import tones
from training.synthesis.progressions import choose

_OPEN_STRINGS = (40, 45, 50, 55, 59, 64)
_HIGHEST_POSITION, _REACH, _FINGERS = 10, 4, 4
_SHAPES_KEPT = 8


def above(pitch_class: int, floor: int) -> int:
    return floor + (pitch_class - floor) % 12


def bass_pitch(chord: Chord, floor: int) -> int:
    assert chord.bass
    return above(chord.bass.pitch_class, floor)


def pitch_classes(
    chord: Chord, random: Generator, omitting: float, *, rootless: bool = False
) -> list[int]:
    """From the root up. `omitting` is the chance that each dispensable note is left out."""
    assert chord.root
    needed, optional = tones(chord.quality)
    kept = [*needed, *(tone for tone in optional if random.random() >= omitting)]
    if rootless and chord.bass_degree == "1" and len(needed) + len(optional) > 3:
        kept.remove(0)
    return [(chord.root.pitch_class + tone) % 12 for tone in kept]


def close(classes: list[int], floor: int) -> list[int]:
    return sorted(above(pitch_class, floor) for pitch_class in classes)


def drop_two(classes: list[int], floor: int) -> list[int]:
    """Close position, with the second note from the top an octave lower."""
    pitches = close(classes, floor + 7)
    pitches[-2] -= 12
    return sorted(pitches)


def stacked(classes: list[int], floor: int) -> list[int]:
    """Each note above the one before it."""
    pitches = []
    for pitch_class in classes:
        pitches.append(above(pitch_class, floor))
        floor = pitches[-1] + 1
    return pitches


def keyboard(chord: Chord, style: str, floor: int, random: Generator, omitting: float) -> list[int]:
    """A whole chord, bass first. `floor` is the lowest that the bass may be."""
    bass, classes = bass_pitch(chord, floor), pitch_classes(chord, random, omitting)
    others = [pitch_class for pitch_class in classes if pitch_class != bass % 12]
    hand = max(bass + 3, 52) + int(random.integers(9))
    if style == "close":
        return [bass, *close(others, bass)]
    if style == "thirds":
        assert chord.root
        order = [note.pitch_class for note in chord.notes]
        wanted = order if random.random() < 0.3 else classes
        upper = stacked([c for c in order if c in wanted and c != bass % 12], bass + 1)
        return [bass, *upper] if chord.bass_degree == "1" else [bass, *close(others, bass)]
    if style == "open":
        return [bass, *stacked(others[1::2] + others[::2], bass + 3)]
    if style == "spread":
        lifted = [p + 12 * (random.random() < 0.4) for p in close(classes, max(bass + 5, 48))]
        return [bass, *sorted(lifted)]
    if style == "shell":  # the left hand adds the fifth or seventh, and the right has the rest
        low = [p for p in close(others, bass) if p - bass in (7, 10, 11) and p > 44][-1:]
        rest = [c for c in others if c not in [p % 12 for p in low]] or classes
        return [bass, *low, *close(rest, max([hand, *low]) + 1)]
    if style == "octave":
        return [bass, bass + 12, *close(classes, max(hand, bass + 13))]
    return [bass, *close(others if len(others) > 2 and random.random() < 0.6 else classes, hand)]


KEYBOARD_STYLES = ("close", "thirds", "open", "spread", "shell", "octave", "hands", "hands")


def guitar(chord: Chord, random: Generator) -> list[int]:
    """A playable shape from its lowest string up, the easy ones most often."""
    assert chord.root and chord.bass
    shapes = guitar_shapes(chord.root.pitch_class, chord.quality, chord.bass.pitch_class)
    if not shapes:
        return keyboard(chord, "shell", 40, random, 1)
    return list(choose(random, shapes[: choose(random, [1, 3, _SHAPES_KEPT])]))


@cache
def guitar_shapes(root: int, quality: str, bass: int) -> list[tuple[int, ...]]:
    """Shapes with `bass` lowest, every needed note, and at most four fingers; easiest first."""
    needed, optional = ({(root + tone) % 12 for tone in group} for group in tones(quality))
    allowed, costs = needed | optional | {bass}, {}
    for lowest, position in product(range(3), range(1, _HIGHEST_POSITION)):
        frets = [*[0] * (position < 4), *range(position, position + _REACH)]
        options: list[list[int | None]] = [
            [fret for fret in frets if (string + fret) % 12 in allowed]
            for string in _OPEN_STRINGS[lowest:]
        ]
        options[0] = [f for f in frets if (_OPEN_STRINGS[lowest] + f) % 12 == bass]
        options[1].append(None)  # the bass finger can damp the next string
        options[-1].append(None)
        for shape in product(*options):
            strings = zip(_OPEN_STRINGS[lowest:], shape, strict=True)
            pitches = tuple(string + fret for string, fret in strings if fret is not None)
            if min(pitches) == pitches[0] and needed <= {pitch % 12 for pitch in pitches}:
                stopped = [fret for fret in shape if fret] or [0]
                barred = 0 if 0 in shape else stopped.count(min(stopped)) - 1
                if len(stopped) - barred <= _FINGERS:
                    stretch = max(stopped) - min(stopped)
                    costs[pitches] = (
                        0.4 * max(stopped) + 0.5 * stretch + 1.5 * shape.count(None) + 0.5 * lowest
                    )
    return sorted(costs, key=costs.__getitem__)[:_SHAPES_KEPT]
