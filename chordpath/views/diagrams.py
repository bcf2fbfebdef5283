"""Chord diagrams as small inline SVG. They use no style attribute, which the pages forbid."""

from functools import cache, lru_cache

from chordpath.views.fingerings import (
    FRETBOARDS,
    FRETS_IN_REACH,
    MUTED,
    Fingering,
    fingering,
    piano_keys,
)
from chordpath_core.theory.chord import Chord

_STRING_GAP, _FRET_GAP, _LEFT, _TOP = 10, 12, 16, 12
_KEY_WIDTH = 8
_KEYBOARD_WIDTH = 14 * _KEY_WIDTH
# The middle of each key from C, in white keys. Whole numbers are the black keys.
_KEY_CENTRES = (0.5, 1, 1.5, 2, 2.5, 3.5, 4, 4.5, 5, 5.5, 6, 6.5)
_F = 5
_RIGHT_HAND, _LEFT_HAND = "#e8590c", "#1d5fc2"  # both show on black and on white


@lru_cache(maxsize=4096)
def diagram(chord: Chord, instrument: str) -> str:
    """An <svg> element; empty for no chord, or for one that the instrument cannot play."""
    if not chord:
        return ""
    if instrument == "piano":
        return _keyboard(chord)
    shape = fingering(chord, FRETBOARDS[instrument])
    return _chord_box(shape) if shape else ""


@lru_cache(maxsize=4096)
def _chord_box(shape: Fingering) -> str:
    frets = shape.frets
    lowest = min((fret for fret in frets if fret > 0), default=1)
    first = 1 if max(frets) <= FRETS_IN_REACH else lowest
    width, height = _STRING_GAP * (len(frets) - 1), _FRET_GAP * FRETS_IN_REACH
    lines = "".join(f"M{_LEFT} {_TOP + y}h{width}" for y in range(0, height + 1, _FRET_GAP))
    dots = marks = ""
    for string, fret in enumerate(frets):
        x = _LEFT + _STRING_GAP * string
        lines += f"M{x} {_TOP}v{height}"
        if fret == MUTED:
            marks += f"M{x - 3} 2l6 6m0-6l-6 6"
        elif fret == 0:
            marks += f"M{x} 2a3 3 0 1 0 .1 0"
        else:
            across = _STRING_GAP * (len(frets) - 1 - string - frets[::-1].index(lowest))
            length = across if shape.barre and string == frets.index(lowest) else 0
            dots += f"M{x} {_TOP + _FRET_GAP * (fret - first) + _FRET_GAP // 2}h{length}"
    position = (
        f'<path d="M{_LEFT} {_TOP}h{width}" stroke-width="3"/>'
        if first == 1
        else f'<text x="10.5" y="22" font-size="10" text-anchor="end" fill="currentColor"'
        f' stroke="none">{first}</text>'
    )
    spoken = " ".join("x" if fret == MUTED else str(fret) for fret in frets)
    drawing = f'<path d="{lines}{marks}"/>{position}{_dots(dots, 8)}'
    return _svg(width + 2 * _LEFT, _TOP + height + 2, f"frets {spoken}", drawing)


def _keyboard(chord: Chord) -> str:
    """Two octaves, from the C or F below the lowest note."""
    left, right = piano_keys(chord)
    first = 0 if (right[0] if left is None else left) < _F else _F

    def pressed(keys: list[int], colour: str) -> str:
        path = "".join(_finger_on(key, first) for key in keys)
        return _dots(path, 8, "#fff") + _dots(path, 6, colour) if keys else ""

    hands = pressed([] if left is None else [left], _LEFT_HAND) + pressed(right, _RIGHT_HAND)
    return _svg(_KEYBOARD_WIDTH + 2, 40, f"keys of {chord.name}", _keys(first) + hands)


def _centre(key: int, first: int) -> float:
    return 7 * (key // 12) + _KEY_CENTRES[key % 12] - _KEY_CENTRES[first] + 0.5


@cache
def _finger_on(key: int, first: int) -> str:
    centre = _centre(key, first)
    return f"M{1 + _KEY_WIDTH * centre:g} {33 if centre % 1 else 18}h0"


@cache
def _keys(first: int) -> str:
    whites = "".join(f"M{x} 1v38" for x in range(1 + _KEY_WIDTH, _KEYBOARD_WIDTH, _KEY_WIDTH))
    centres = (_centre(key, first) for key in range(first, first + 24))
    blacks = "".join(f"M{1 + _KEY_WIDTH * place:g} 1v23" for place in centres if not place % 1)
    return (
        f'<path d="M1 1h{_KEYBOARD_WIDTH}v38H1z{whites}" fill="#fff" stroke="#000"'
        f' stroke-width=".6"/><path d="{blacks}" stroke="#000" stroke-width="5"/>'
    )


def _dots(path: str, size: int, colour: str = "") -> str:
    stroke = f' stroke="{colour}"' if colour else ""
    return f'<path d="{path}"{stroke} stroke-width="{size}" stroke-linecap="round"/>'


def _svg(width: int, height: int, label: str, drawing: str) -> str:
    return (
        f'<svg class="diagram" viewBox="0 0 {width} {height}" role="img" aria-label="{label}"'
        f' fill="none" stroke="currentColor">{drawing}</svg>'
    )
