"""Which beats start a bar, in three or four time."""

import numpy as np

from chordpath_core import hmm
from chordpath_core.arrays import Floats, Ints, running_mean
from chordpath_core.theory.timeline import Bars, Timeline

# The states are the four beats of 4/4 and the three of 3/4.
_POSITIONS = np.array([0, 1, 2, 3, 0, 1, 2])
_METRES = np.array([4, 4, 4, 4, 3, 3, 3])
# What each state expects of a change of harmony, of a low accent and of a higher one. Chords move
# at the barline or else in mid-bar; the bass marks the strong beats, and a snare drum or an
# after-beat chord the weak ones. Each metre's rows add up to 0, so neither is favoured.
_EXPECTED = np.array(
    [
        [1.0, 0.4, -0.1],
        [-0.5, -0.3, 0.1],
        [0.0, 0.2, -0.1],
        [-0.5, -0.3, 0.1],
        [1.0, 0.4, 0.0],
        [-0.5, -0.2, 0.0],
        [-0.5, -0.2, 0.0],
    ]
)
_THREE_TIME_COST = 0.05  # for each beat: four time is the commoner
_SHORT_BAR_COST = 10.0
_NEW_METRE_COST = 20.0
_PICKUP_COST = 1.0  # where nothing else decides, the first beat starts a bar
_CONTRAST_REACH = 16  # beats to each side
_FAINTEST = 0.3  # of a cue's mean: differences smaller than this say little
_AT_START_SECONDS = 0.05  # a first beat this early is the start of the recording
_LONGEST_RUN_UP = 0.999  # quarters: however long the wait for the first beat, it holds no other


def count_beats(cues: Floats) -> tuple[Ints, Ints]:
    """Each beat's place in its bar from 0, and that bar's metre, from (beats, 3) cues.

    The cues are the change of harmony, the low accent and the higher accent at each beat.
    """
    contrasts = cues - running_mean(cues, _CONTRAST_REACH)
    spreads = running_mean(contrasts**2, _CONTRAST_REACH) + (_FAINTEST * cues.mean(axis=0)) ** 2
    scores = contrasts / np.sqrt(spreads + 1e-12) @ _EXPECTED.T - _THREE_TIME_COST * (_METRES == 3)
    same_metre = _METRES[:, None] == _METRES
    moves = np.where(
        _POSITIONS == 0, np.where(same_metre, -_SHORT_BAR_COST, -_NEW_METRE_COST), -np.inf
    )
    moves[same_metre & ((_POSITIONS[:, None] + 1) % _METRES == _POSITIONS)] = 0
    path, _ = hmm.viterbi(np.where(_POSITIONS == 0, 0.0, -_PICKUP_COST), moves, scores)
    return _POSITIONS[path], _METRES[path]


def beat_timeline(beats: Floats, positions: Ints, metres: Ints, duration: float) -> Timeline:
    """A timeline in which each beat is a quarter. What comes before the first downbeat is bar 0."""
    late = beats[0] > _AT_START_SECONDS
    run_up = min(beats[0] / (beats[1] - beats[0]), _LONGEST_RUN_UP) if late else 0.0
    quarters = run_up + np.arange(len(beats) + 1)
    seconds = np.append(beats, max(duration, 2 * beats[-1] - beats[-2]))
    if late:
        knots = np.append(0, quarters), np.append(0, seconds)
    else:
        knots = quarters, np.append(0, seconds[1:])

    downbeats = np.flatnonzero(positions == 0)
    starts = quarters[downbeats]
    numerators = np.append(np.diff(downbeats), metres[-1])
    numbers, lead_ins = 1 + np.arange(len(starts)), np.zeros(len(starts))
    if starts[0] > 0:
        numerator = max(metres[0], int(np.ceil(starts[0])))
        numerators, numbers = np.append(numerator, numerators), np.append(0, numbers)
        starts, lead_ins = np.append(0, starts), np.append(numerator - starts[0], lead_ins)
    denominators = np.full(len(starts), 4)
    return Timeline(*knots, Bars(starts, numbers, numerators, denominators, lead_ins, quarters[-1]))
