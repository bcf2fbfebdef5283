"""Barlines from the notes: a bar starts where the harmony changes over a new bass note.

Music that was played in to a click often starts on any beat of the sequencer's bar, and the
sequencer says 4/4 whatever was played.
"""

from collections.abc import Sequence

import numpy as np

from chordpath_core.arrays import Floats, Ints, accumulated, unit_rows, window_sums
from chordpath_core.rhythm.metre import Metre, beat_quarters, felt_beats
from chordpath_core.theory.timeline import Bars
from chordpath_symbolic.midi.grid import Signature, bars_from_signatures
from chordpath_symbolic.notes import Notes

_BASS_DEPTH = 7  # semitones under the piece's mean pitch, where a note counts half as a bass
_LONGEST_NOTE = 4  # beats: a drone says no more than a note that fills a bar
_UPPER = 0.5  # of the weight of a bass: the notes under this are the chord over a walking bass
_CHORD_NOTES = 3
_FEWEST_BARS = 8
_FEWEST_VOICES = 1.8  # notes that sound at once, on average: a melody alone shows no harmony
# Evidence is in standard deviations of the cue, and a usual downbeat has about one.
_FIRST_CHORD = 3.0
_SLIP_COST = 7.0  # a short bar
# The file's barlines are wrong if they have under this share of the evidence for the best ones, and
# less by this much a bar: twice as much to move those that the first note is on.
_WRONG_SHARE, _GAIN = 0.4, 0.7
_PLAINLY_RIGHT = 0.6
_EARLY = 0.1  # quarters by which a player may miss a barline
_THREE_TIME_GAIN = 1.3  # by which bars of three must beat the best in four
OFFBEAT_RATIO = 2.5  # of the bass off the beat to that on it, before the beat is displaced
_BUSY = 0.6  # of the beats


def settled_bars(bars: Bars, notes: Notes, *, drums: bool) -> Bars:
    """A MIDI file's own bars, unless its notes show plainly that they start elsewhere."""
    metre = int(bars.numerators[0]), int(bars.denominators[0])
    beat, count = beat_quarters(metre), felt_beats(metre)
    regular = np.allclose(bars.starts, np.arange(len(bars.starts)) * beat * count)
    if not regular or np.ptp(bars.numerators) or len(bars.starts) < _FEWEST_BARS or count == 1:
        return bars  # someone has taken care over these, or they are too few to judge
    sounding = np.minimum(notes["release"] - notes["onset"], _LONGEST_NOTE * beat).sum()
    if not len(notes) or sounding < _FEWEST_VOICES * np.ptp(notes["onset"]):
        return bars
    starts_on_barline = (notes["onset"][0] + _EARLY) % (beat * count) < 2 * _EARLY
    origin = 0.0 if drums or starts_on_barline or metre[1] != 4 else _displacement(notes, beat)
    cue = downbeat_cue(notes, origin, beat, bars.end)
    own = -np.inf if origin else cue[::count].mean()
    if own > _PLAINLY_RIGHT:
        return bars
    firsts, score = likeliest_downbeats(cue, count)
    if metre == (4, 4):
        in_three, score_in_three = likeliest_downbeats(cue, 3)
        if score_in_three > _THREE_TIME_GAIN * score:
            metre, firsts, score = (3, 4), in_three, score_in_three
    best = score / len(firsts)
    needed = _GAIN * (1 + (starts_on_barline and felt_beats(metre) == count))
    if own > _WRONG_SHARE * best or best - own < needed:
        return bars
    opening = np.count_nonzero(notes["onset"] < notes["onset"][0] + _EARLY) >= _CHORD_NOTES
    if starts_on_barline and opening and felt_beats(metre) == count and firsts[0] * 2 == count:
        return bars  # the middle of a bar is too much like its start to overrule the first chord
    return bars_at((origin + beat * firsts).tolist(), metre, bars.end)


def downbeat_cue(notes: Notes, origin: float, beat: float, end: float) -> Floats:
    """How much each beat from `origin` on sounds like a downbeat. The mean is 0 and the spread 1.

    Times are quarters. A note up to half a beat early anticipates the beat.
    """
    count = 2 * max(int((end - origin) / beat) + 1, 1)  # half beats, from the one before `origin`
    onsets, releases = (2 * (notes[time] - origin) / beat + 1 for time in ("onset", "release"))
    lengths = np.minimum(releases - onsets, 2 * _LONGEST_NOTE)
    firsts = np.floor(onsets + 0.3).clip(0, count - 1).astype(int)
    stops = np.maximum(np.rint(onsets + lengths), firsts + 1).clip(max=count).astype(int)
    depths, size = lowness(notes) ** 2, 12 * (count + 1)
    rises, falls = 12 * np.array([firsts, stops]) + notes["pitch"] % 12

    def chroma(weights: Floats) -> Floats:
        steps = np.bincount(rises, weights, size) - np.bincount(falls, weights, size)
        return accumulated(steps.reshape(-1, 12).astype(float, copy=False))[:-1].round(6)

    weights = np.minimum(lengths, 2)
    harmony, bass = chroma(weights), chroma(weights * depths)
    struck = np.sqrt(np.bincount(firsts, depths * np.sqrt(lengths), count))
    upper = chroma(weights * (depths < _UPPER))
    cues = _novelty(harmony, 4), _novelty(harmony, 6), _novelty(upper, 8), _novelty(bass, 4), struck
    halves = sum(map(_standardised, cues), np.zeros(count))
    cue = _standardised(halves.reshape(-1, 2).max(axis=1))
    # The first chord has nothing to differ from, and seldom falls in a pickup.
    cue[(np.count_nonzero(harmony, axis=1) >= _CHORD_NOTES).argmax() // 2] = _FIRST_CHORD
    return cue


def likeliest_downbeats(cue: Floats, count: int) -> tuple[Ints, float]:
    """The beats that start bars of `count` beats, or now and then fewer, and their score."""
    # Viterbi from barline to barline. On lists it is five times as fast as an HMM over beats.
    scores, previous = cue.tolist(), [-1] * len(cue)
    for beat in range(count, len(scores)):
        before = scores[beat - count : beat]
        best = max(before)
        slips = best - _SLIP_COST > before[0]
        previous[beat] = beat - count + (before.index(best) if slips else 0)
        scores[beat] += best - _SLIP_COST if slips else before[0]
    path = [max(range(len(scores))[-count:], key=scores.__getitem__)]
    while previous[path[-1]] >= 0:
        path.append(previous[path[-1]])
    return np.array(path[::-1]), scores[path[0]]


def bars_at(downbeats: Sequence[float], metre: Metre, end: float) -> Bars:
    """Bars from rising downbeats in quarters. A gap that is no whole bar ends in a short one."""
    length = beat_quarters(metre) * felt_beats(metre)
    signatures: list[Signature] = [(0.0, *metre), (downbeats[0] % length, *metre)]
    for downbeat in downbeats[1:]:
        if units := round((downbeat - signatures[-1][0]) * metre[1] / 4) % metre[0]:
            signatures += [(downbeat - 4 * units / metre[1], units, metre[1]), (downbeat, *metre)]
    return bars_from_signatures(signatures, end)


def lowness(notes: Notes) -> Floats:
    """How far each note counts as a bass."""
    depths = notes["pitch"].mean() - notes["pitch"]
    shares: Floats = np.clip(depths / (2 * _BASS_DEPTH), 0, 1.5)
    return shares


def bass_weights(notes: Notes, origin: float, beat: float, parts: int) -> Floats:
    """How much bass is struck in each part of the beat."""
    phases = np.rint(parts * (notes["onset"] - origin) / beat).astype(int) % parts
    weights = lowness(notes) ** 2 * np.minimum(notes["release"] - notes["onset"], beat)
    return np.bincount(phases, weights, parts).astype(float)


def _displacement(notes: Notes, beat: float) -> float:
    """The quarters by which the bass, and the whole texture with it, lies off the file's beats."""
    sixteenths = np.rint(4 * notes["onset"] / beat).astype(int)
    bass = bass_weights(notes, 0, beat, 4)
    struck = np.bincount(np.flatnonzero(np.bincount(sixteenths)) % 4, minlength=4)
    phase = int(bass.argmax())
    # Chords that are merely pushed are struck there once or twice a bar, not on most beats.
    busy = struck[phase] > max(_BUSY * np.ptp(sixteenths) / 4, struck[0])
    return beat * phase / 4 if busy and bass[phase] > OFFBEAT_RATIO * bass[0] else 0.0


def _novelty(chroma: Floats, reach: int) -> Floats:
    """How unlike the `reach` rows from each row on are those before it, from 0 to 1."""
    stops = np.arange(len(chroma) + reach)
    sums = window_sums(chroma, np.maximum(stops - reach, 0), np.minimum(stops, len(chroma)))
    directions = unit_rows(sums)
    sounding = np.vecdot(directions, directions) > 0
    alike = np.vecdot(directions[:-reach], directions[reach:])
    return np.where(sounding[:-reach] & sounding[reach:], 1 - alike, 0)


def _standardised(values: Floats) -> Floats:
    scaled: Floats = (values - values.mean()) / (values.std() + 1e-3)
    return scaled
