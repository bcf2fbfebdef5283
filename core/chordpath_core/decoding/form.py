"""A piece's form: its sections, lettered so that those with the same music share a letter.

A network scores each moment as a boundary, from what changes and what repeats there. Dynamic
programming picks the boundaries, on barlines if there are any, and a second network says which
sections are alike. Both learned from the McGill Billboard annotations.
"""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from string import ascii_uppercase

import numpy as np

from chordpath_core.arrays import Floats, Ints, distinct, logistic, median, run_lengths
from chordpath_core.decoding.form_networks import (
    boundary_logits,
    same_section_logits,
    shipped_weights,
)
from chordpath_core.decoding.repetition import (
    STEP_SECONDS,
    Steps,
    boundary_features,
    pair_features,
)
from chordpath_core.theory.chord import Chord
from chordpath_core.theory.timeline import Timeline

# Self-similarity costs the square of its length, so a longer piece is taken ten minutes at a time.
_STRETCH_STEPS = 1200
_RECALLED_STEPS = 500  # of earlier sections, whose letters such a stretch may take up again
_SHORTEST_STEPS = 12  # of a section
_BOUNDARY_THRESHOLD = 0.25  # the probability at which a boundary is worth having
_WHOLE_PHRASES_BONUS = 0.15  # on that scale, for a section of 4, 8, 12... bars
_PHRASE_BARS = 4
_FULL_BAR = 0.7  # an opening bar with chords in less of it than this is a pickup
_SAME_THRESHOLD = 0.4  # the mean probability at which two groups of sections get one letter


@dataclass(frozen=True, slots=True)
class Section:
    """One verse, chorus or strain.

    Attributes
    ----------
    start, end : float
        Seconds.
    label : str
        "A", "B" and so on in order of first appearance. Repeats share a label.

    Examples
    --------
    >>> Section(0.0, 16.0, "A").label
    'A'
    """

    start: float
    end: float
    label: str


def find_sections(
    edges: Floats,
    chords: Sequence[Chord],
    timeline: Timeline | None = None,
    frame_edges: Floats | None = None,
    chroma: Floats | None = None,
) -> tuple[Section, ...]:
    """Gap-free sections from time 0 to the last edge; none if there are no chords.

    `edges` are the seconds between `chords`, and `frame_edges` those between the rows of `chroma`.
    Without chroma, the chords' own notes stand in for it.
    """
    if not any(chords):
        return ()
    times, barlines = _grid(float(edges[-1]), timeline)
    music = in_steps(times, edges, chords, frame_edges, chroma)
    spans: list[range] = []  # of steps
    groups: list[int] = []
    count = len(times) - 1
    while (first := spans[-1].stop if spans else 0) < count:
        stop = min(first + _STRETCH_STEPS, count)
        inside = None
        if barlines is not None:
            inside = barlines[(barlines > first) & (barlines < stop)] - first
        cuts = [*(first + _section_starts(music.at(range(first, stop)), inside)).tolist(), stop]
        if stop < count and cuts[-2] - first > _STRETCH_STEPS // 2:
            cuts.pop()  # the last section was cut short, and opens the next stretch instead
        own = list(map(range, cuts, cuts[1:], strict=False))
        groups += _continued_groups(music, own, dict(zip(spans, groups, strict=True)))
        spans += own
    seconds = times[[*(span.start for span in spans), count]].tolist()
    return tuple(map(Section, seconds, seconds[1:], map(_letters, groups), strict=False))


def in_steps(
    times: Floats,
    edges: Floats,
    chords: Sequence[Chord],
    frame_edges: Floats | None,
    chroma: Floats | None,
) -> Steps:
    """The mean chroma and chord between each of `times` and the next."""
    rows = {chord: np.zeros(24) for chord in chords}
    for chord, row in rows.items():
        if chord.bass:
            row[[*chord.pitch_classes, 12 + chord.bass.pitch_class]] = 1
    named = _means_between(times, edges, np.array([rows[chord] for chord in chords]))
    if frame_edges is None or chroma is None:
        return Steps(named[:, :12], named)
    return Steps(_means_between(times, frame_edges, chroma), named)


def _means_between(times: Floats, edges: Floats, rows: Floats) -> Floats:
    totals = (np.interp(times, edges, np.r_[0, np.cumsum(c * np.diff(edges))]) for c in rows.T)
    means: Floats = (np.diff(list(totals)) / np.diff(times)).T.clip(0).round(6)
    return means


def _grid(duration: float, timeline: Timeline | None) -> tuple[Floats, Ints | None]:
    """The steps' edges in seconds, and which of them are downbeats.

    Steps divide the bars, so that a repeat lines up even if it is played at another tempo.
    """
    if timeline is None or timeline.bars is None:
        return np.linspace(0, duration, max(round(duration / STEP_SECONDS), 1) + 1), None
    bars = timeline.bars
    downbeats = timeline.to_seconds(bars.starts[bars.lead_ins == 0])
    edges = distinct(0, downbeats[downbeats < duration - STEP_SECONDS], duration)
    lengths, quarters = np.diff(edges), np.diff(timeline.to_quarters(edges))
    steady = quarters * median(lengths / quarters)
    counts = np.round(steady.clip(lengths / 2, lengths * 2) / STEP_SECONDS + 1e-3).clip(1)
    places = np.r_[0, counts.cumsum()].astype(int)
    return np.interp(np.arange(places[-1] + 1), places, edges), places[:-1]


def _section_starts(music: Steps, barlines: Ints | None) -> Ints:
    """The first step of each section: the likeliest boundaries that are not too close."""
    count = len(music.chroma)
    if count < 3 * _SHORTEST_STEPS:
        return np.zeros(1, int)
    features, repeats = boundary_features(music)
    chances = logistic(boundary_logits(shipped_weights(), features, *repeats))
    if barlines is not None:  # a barline speaks for the steps beside it, which cannot be chosen
        chances = np.stack([np.roll(chances, shift) for shift in (-1, 0, 1)]).max(axis=0)
    places = np.r_[0, np.arange(1, count) if barlines is None else barlines, count]
    gains = np.concatenate([chances, [_BOUNDARY_THRESHOLD]])[places] - _BOUNDARY_THRESHOLD
    # Each section is charged for missing the bonus, since a reward would breed boundaries.
    irregular = _WHOLE_PHRASES_BONUS * (barlines is not None)
    origins = np.arange(len(places))  # of each section's phrases: the first's follow any pickup
    sounding = np.add.reduceat(music.chords.any(axis=1), places[:-1], dtype=int)
    origins[0] = np.argmax(sounding > _FULL_BAR * median(np.diff(places)))
    best, previous = np.full(len(places), -np.inf), np.zeros(len(places), int)
    best[0] = 0
    usable = np.searchsorted(places, places - _SHORTEST_STEPS, "right")
    for end in np.flatnonzero(usable).tolist():
        totals = best[: usable[end]].copy()
        if end < len(places) - 1:  # a piece may end anywhere in a phrase
            totals -= irregular * ((end - origins[: usable[end]]) % _PHRASE_BARS > 0)
        previous[end] = totals.argmax()
        best[end] = totals[previous[end]] + gains[end]
    chosen = [previous[-1]]
    while chosen[-1]:
        chosen.append(previous[chosen[-1]])
    boundaries: Ints = places[chosen[::-1]]
    return boundaries


def _continued_groups(music: Steps, spans: list[range], earlier: dict[range, int]) -> list[int]:
    """Each section's group: that of a recent earlier section that it is like, or else a new one."""
    recalled: dict[int, range] = {}
    for span, group in reversed(earlier.items()):
        if group not in recalled and sum(map(len, (span, *recalled.values()))) <= _RECALLED_STEPS:
            recalled[group] = span
    joined = [*reversed(recalled.values()), *spans]
    starts = np.cumsum([0, *map(len, joined[:-1])])
    found = _groups(music.at(np.concatenate(joined)), starts).tolist()
    known = dict(zip(found, reversed(recalled), strict=False))
    unused = itertools.count(max(earlier.values(), default=-1) + 1)
    for group in found:
        if group not in known:
            known[group] = next(unused)
    return [known[group] for group in found[len(recalled) :]]


def _groups(music: Steps, starts: Ints) -> Ints:
    """A number for each section, in order of first appearance, by average-linkage clustering."""
    groups = np.arange(len(starts))
    if len(starts) == 1:
        return groups
    logits = same_section_logits(shipped_weights(), pair_features(music, starts))
    alike = logistic((logits + logits.T) / 2)
    sizes = run_lengths(starts, len(music.chroma)).astype(float)
    np.fill_diagonal(alike, -np.inf)
    while alike.max() > _SAME_THRESHOLD:
        kept, merged = pair = sorted(divmod(int(alike.argmax()), len(alike)))
        alike[kept] = alike[:, kept] = np.average(alike[pair], axis=0, weights=sizes[pair])
        alike[merged] = alike[:, merged] = -np.inf
        sizes[kept] += sizes[merged]
        groups[groups == merged] = kept
    return np.unique(groups, return_inverse=True)[1]


def _letters(number: int) -> str:
    """A to Z, and then AA, AB and so on."""
    rest, last = divmod(number, len(ascii_uppercase))
    return (_letters(rest - 1) if rest else "") + ascii_uppercase[last]
