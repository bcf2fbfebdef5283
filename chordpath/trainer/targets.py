"""What a label asks of the network, given what its label set leaves unsaid.

One set writes C where another writes Cadd9. So a label is met by every chord that its writers
might have called that, each as far as they would, and the loss sums over them.
"""

from functools import cache

import numpy as np

from chordpath_core.arrays import Floats
from chordpath_core.model.network_emissions import over_bass
from chordpath_core.theory.chord import NO_CHORD, Chord
from chordpath_core.theory.key import SCALES, Key
from chordpath_core.theory.pitch import degree_semitones
from chordpath_core.theory.quality import degrees, semitones, unextended
from chordpath_core.theory.spans import UNKNOWN
from chordpath_core.theory.vocabulary import EXTENDED_QUALITIES, nearest

# How readily each kind of label leaves out an extension that sounds, and a sixth or seventh.
HABITS = {
    "whole": (0.0, 0.0),
    "sheet": (0.7, 0.0),
    "pop909": (0.5, 0.0),
    "classical": (0.1, 0.0),
    "billboard": (0.4, 0.0),
    "teacher": (0.6, 0.3),
    "melody": (0.0, 0.0),
}
# How readily a label that knows no modes calls one plain major or minor.
_MODE_AS_PLAIN = 0.3
_KEY_LABELS = (*SCALES, "maj", "min", "tonic")
_ON_C = [Chord.parse(f"C:{quality}") for quality in EXTENDED_QUALITIES]
CHORD_LABELS = 12 * len(_ON_C)  # qualities over each bass, in one habit
NO_CHORD_TARGET = 12 * CHORD_LABELS * len(HABITS)


@cache
def chord_target(chord: Chord | None, habit: str) -> int:
    """The digits are habit, quality, bass and root. A lone note says nothing of its chord."""
    if chord is None or (chord and len(semitones(chord.quality)) < 2):
        return UNKNOWN
    if chord.root is None:
        return NO_CHORD_TARGET
    label = 12 * _quality(chord.quality, habit == "melody") + degree_semitones(chord.bass_degree)
    return 12 * (list(HABITS).index(habit) * CHORD_LABELS + label) + chord.root.pitch_class


def key_target(key: Key | None, detail: str) -> int:
    """The digits are what is known of the scale, and the tonic."""
    if key is None:
        return UNKNOWN
    label = {"scale": key.scale, "mode": key.mode, "tonic": "tonic"}[detail]
    return 12 * _KEY_LABELS.index(label) + key.tonic.pitch_class


@cache
def target_chord(target: int) -> Chord:
    if target == NO_CHORD_TARGET:
        return NO_CHORD
    label, root = divmod(target, 12)
    return _label(label % CHORD_LABELS).transposed(root)


def chord_credits(shapes: tuple[Chord, ...]) -> Floats:
    """(chord targets / 12, shapes): how far each of a model's chords on C meets each label."""
    same = np.eye(len(shapes))[nearest(list(map(_label, range(CHORD_LABELS))), shapes)]
    added = np.array([[_added(label, shape) for shape in shapes] for label in _ON_C])
    added = np.repeat(added, 12, axis=0)
    return np.vstack([np.maximum(same, np.array([0, *odds])[added]) for odds in HABITS.values()])


@cache
def key_credits(scales: tuple[str, ...]) -> Floats:
    """(key targets / 12, scales): how far each of a model's scales meets each label."""

    def credit(label: str, scale: str) -> float:
        mode = SCALES[scale][0]
        if label in scales:
            return float(label == scale)
        if label == "tonic" or mode == (SCALES[label][0] if label in SCALES else label):
            return 1.0 if scale in ("major", "minor") else _MODE_AS_PLAIN * (1 + (label == "tonic"))
        return 0.0

    return np.array([[credit(label, scale) for scale in scales] for label in _KEY_LABELS])


def _label(number: int) -> Chord:
    return over_bass(_ON_C[number // 12], number % 12)


@cache
def _quality(quality: str, plain: bool) -> int:
    """The nearest of the extended qualities, with the same triad and seventh if there is one."""
    notes, core = set(degrees(quality)), _core(quality)
    if core & {"3", "b3"} and not core & {"b5", "#5"}:
        core |= {"5"}  # an omitted fifth makes no other chord
    alike = [number for number, chord in enumerate(_ON_C) if _core(chord.quality) == core]
    if not alike:
        return int(nearest([Chord.parse(f"C:{quality}")], _ON_C)[0])
    extensions = set() if plain else notes - core

    def unlikeness(number: int) -> tuple[int, int]:
        own = set(degrees(_ON_C[number].quality)) - core
        return len(extensions - own) + len(own - extensions - {"9", "11"}), len(own)

    return min(alike, key=unlikeness)


def _core(quality: str) -> set[str]:
    return set(unextended(quality))


def _added(label: Chord, shape: Chord) -> int:
    """1 if the shape is the label with extensions, 2 if with a sixth or seventh, and else 0."""
    if shape.bass_degree != "1" or not set(degrees(label.quality)) < set(degrees(shape.quality)):
        return 0
    more = _core(shape.quality) - _core(label.quality)
    return 1 if not more else 2 if more <= {"6", "b7", "7"} else 0
