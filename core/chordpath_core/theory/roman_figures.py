"""How one chord is written as a Roman numeral that music21 reads back note for note.

Notes are places on the line of fifths above the tonic. music21 takes the third and fifth from the
numeral's case and sign, and the seventh, the ninth and added notes from the scale (the natural
one in minor), so a bracket corrects each note that the chord has otherwise.
"""

from functools import lru_cache

from chordpath_core.theory.key import Mode

_NUMERALS = ("I", "II", "III", "IV", "V", "VI", "VII")
_SCALES = {"maj": (0, 2, 4, -1, 1, 3, 5), "min": (0, 2, -3, -1, 1, -4, -2)}
_SEMITONE = 7  # places between a note and its sharp
_ENHARMONIC = 12
# Roots from the flat fifth up. Only a diminished chord, on a leading note, may lie sharper than
# the sharp fourth. Beyond these, readers disagree about the sixth and seventh degrees in minor.
_FLATTEST_ROOT, _SHARPEST_ROOT = -6, 6
_SHARPEST_LEADING_NOTE = {"maj": 10, "min": 9}

MINOR_THIRD, MAJOR_THIRD = -3, 4
DIMINISHED_FIFTH, FIFTH, AUGMENTED_FIFTH = -6, 1, 8
DIMINISHED_SEVENTH, MINOR_SEVENTH, MAJOR_SEVENTH = -9, -2, 5

TRIAD_FIGURES = {1: "", 3: "6", 5: "64"}
SEVENTH_FIGURES = {1: "7", 3: "65", 5: "43", 7: "42"}
_SUSPENSION_FIGURES = {
    frozenset({0, -1, FIFTH}): "54",
    frozenset({0, 2, FIFTH}): "52",
    frozenset({0, -1, FIFTH, MINOR_SEVENTH}): "754",
}


@lru_cache(maxsize=4096)
def figure(root: int, notes: frozenset[int], bass: int, mode: Mode) -> str:
    """The numeral for `notes`, among which is `bass`.

    A numeral can put only its root, third, fifth or seventh in the bass. Over any other note, the
    chord is named as the plain chord that has the same notes, or else from its bass up.

    >>> figure(1, frozenset({1, 5, 2, -1}), 5, "maj")
    'V65'
    """
    if root in notes and (written := _from_root(root, notes, bass, mode)):
        return written
    readings = (_from_root(note, notes, bass, mode) for note in sorted(notes))
    plain = (reading for reading in readings if reading and "[" not in reading)
    return next(plain, None) or str(_from_root(bass, _around(bass, notes), bass, mode))


def _around(bass: int, notes: frozenset[int]) -> frozenset[int]:
    """The notes as intervals over the bass, from the diminished fifth to the major seventh."""
    return frozenset(
        (note - bass - DIMINISHED_FIFTH) % _ENHARMONIC + bass + DIMINISHED_FIFTH for note in notes
    )


def _from_root(root: int, notes: frozenset[int], bass: int, mode: Mode) -> str | None:
    """The numeral with this root, or None if it cannot have that bass."""
    intervals, bass = {note - root for note in notes}, bass - root
    root = readable_root(root, {MINOR_THIRD, DIMINISHED_FIFTH} <= intervals, mode)

    scale = {_step(note - root): note - root for note in _SCALES[mode]}
    stack = _stack_of_thirds(intervals, bass)
    if bass not in stack.values():
        return None
    diatonic_third = scale[3] if scale[1] == 0 else MAJOR_THIRD
    minor = stack.get(3, diatonic_third) < 0
    numeral = numeral_letters(root, minor, mode)
    suspension = _SUSPENSION_FIGURES.get(frozenset(intervals))
    if suspension and bass == 0 and intervals <= set(scale.values()):
        return numeral + suspension

    added = intervals - set(stack.values())
    ninths = [note for note in added if _step(note) == 2]
    if len(ninths) == 1 and bass == 0 and 7 in stack:
        stack[9] = ninths[0]
        added.remove(ninths[0])
    sign, implied = _sign(stack, minor, scale)
    figures = "9" if 9 in stack else (SEVENTH_FIGURES if 7 in stack else TRIAD_FIGURES)[_step(bass)]
    altered = [
        f"[{_accidentals(note - implied[step])}{step}]"
        for step, note in stack.items()
        if note != implied[step]
    ]
    omitted = [f"[no{step}]" for step in (3, 5) if step not in stack]
    additions = [
        f"[add{_accidentals(note - scale[_step(note)])}{_added_number(note, stack)}]"
        for note in sorted(added, key=lambda note: (_added_number(note, stack), note))
    ]
    return "".join([numeral, sign, figures, *altered, *omitted, *additions])


def readable_root(root: int, leading: bool, mode: Mode) -> int:
    """The root, respelled if it lies too far out for a numeral."""
    sharpest = _SHARPEST_LEADING_NOTE[mode] if leading else _SHARPEST_ROOT
    if _FLATTEST_ROOT <= root <= sharpest:
        return root
    return (root - sharpest - 1) % _ENHARMONIC + sharpest + 1 - _ENHARMONIC


def _stack_of_thirds(intervals: set[int], bass: int) -> dict[int, int]:
    """One note each for the root, third, fifth and seventh that there are, the bass first."""
    stack = {1: 0}
    for note in sorted(intervals, key=lambda note: (note != bass, abs(note))):
        if _step(note) % 2 and DIMINISHED_SEVENTH <= note <= AUGMENTED_FIFTH:
            stack.setdefault(_step(note), note)
    return dict(sorted(stack.items()))


def numeral_letters(root: int, minor: bool, mode: Mode) -> str:
    """Such as `bVI` or `ii`."""
    degree = _step(root)
    expected = _SCALES[mode][degree - 1]
    if mode == "min" and degree >= 6 and minor:
        expected += _SEMITONE  # lower case means the raised sixth or seventh
    letters = _NUMERALS[degree - 1]
    return _accidentals(root - expected) + (letters.lower() if minor else letters)


def _sign(stack: dict[int, int], minor: bool, scale: dict[int, int]) -> tuple[str, dict[int, int]]:
    """What stands between the numeral and its figures, and the notes that the three imply."""
    implied = {1: 0, 3: MINOR_THIRD if minor else MAJOR_THIRD, 5: FIFTH, 7: scale[7], 9: scale[2]}
    fifth, seventh = stack.get(5), stack.get(7)
    if minor and fifth == DIMINISHED_FIFTH:
        if seventh in (None, DIMINISHED_SEVENTH):
            return "o", {**implied, 5: fifth, 7: DIMINISHED_SEVENTH}
        return "ø", {**implied, 5: fifth, 7: MINOR_SEVENTH}
    if minor:
        return "", {**implied, 7: min(scale[7], MINOR_SEVENTH)}
    if fifth == AUGMENTED_FIFTH:
        return "+", {**implied, 5: fifth}
    if seventh == MINOR_SEVENTH != scale[7] and 9 not in stack:
        return "d", {**implied, 7: MINOR_SEVENTH}
    return "maj" if seventh == MAJOR_SEVENTH else "", implied


def _added_number(interval: int, stack: dict[int, int]) -> int:
    """A second beside a third is a ninth, and so on up once there is a seventh."""
    step = _step(interval)
    compound = 3 in stack and (step == 2 or (7 in stack and step in (4, 6)))
    return step + 7 * compound


def _step(interval: int) -> int:
    """1 for a unison up to 7 for a seventh."""
    return 4 * interval % 7 + 1


def _accidentals(places: int) -> str:
    return "#" * (places // _SEMITONE) + "b" * -(places // _SEMITONE)
