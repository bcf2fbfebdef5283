"""When a player strikes, and which chord each stroke belongs to."""

import numpy as np
from numpy.random import Generator

from chordpath_core.arrays import Floats
from training.synthesis.progressions import Progression, choose

Span = tuple[float, float]  # quarters
Hit = tuple[float, float, int, bool]  # onset, length, chord index, whether the chord is new


def pattern_hits(
    song: Progression,
    span: Span,
    random: Generator,
    grain: int,
    density: float,
    *,
    pushed: bool = False,
    free: bool = False,
) -> list[Hit]:
    """A rhythm of `grain` places a beat. It repeats each bar and marks changes, unless `free`."""
    bars = song.bars
    if bars.beat_counts[0] != bars.numerators[0]:
        grain = {2: 3, 4: 6}.get(grain, grain)
    unit = float(bars.beat_quarters[0]) / grain
    chances = np.where(np.arange(64) % grain == 0, np.sqrt(density), density)
    chances[0] = 0.7 if free else 1
    pattern = random.random(64) < chances
    times: list[Floats] = []
    for bar in range(int(bars.index_at(span[0])), int(bars.index_at(span[1] - 0.01)) + 1):
        played = random.random(64) < chances if free else pattern
        places = bars.starts[bar] - bars.lead_ins[bar] + unit * np.flatnonzero(played)
        times.append(places[(places >= bars.starts[bar]) & (places < bars.ends[bar] - 0.01)])
    changes = song.edges[:-1]
    # A band often plays the next chord an eighth early, which a listener writes on the beat.
    push = 0.5 * (pushed and grain > 1 and random.random() < 0.15) * (changes % 4 == 2)
    onsets = np.unique(np.concatenate([*times, [] if free else changes - push]).round(6))
    onsets = onsets[(onsets >= span[0]) & (onsets < span[1]) & ~np.isin(onsets, changes[push > 0])]
    indexes = song.index_at(onsets + 0.5 * np.isin(onsets, (changes - push)[push > 0]))
    gate = choose(random, [1, 1, 1, 0.95, 0.8, 0.5] if density else [1, 1, 0.97])
    lengths = np.diff(onsets, append=span[1]) * gate
    lengths = np.minimum(lengths, song.edges[indexes + 1] - onsets + free * choose(random, [0, 2]))
    fresh = np.diff(indexes, prepend=-1) != 0
    hits = zip(onsets.tolist(), lengths.tolist(), indexes.tolist(), fresh.tolist(), strict=True)
    return [hit for hit in hits if song.chords[hit[2]] and hit[1] > 0.01]


# Places in a bar, in beats: the Charleston and its kin. Those past a short bar's end are dropped.
_COMPING_BARS: tuple[list[float], ...] = (
    [0, 1.5],
    [0, 1.5],
    [0.5, 2],
    [0],
    [0, 2],
    [1, 3],
    [1.5, 3],
    [0, 2.5],
    [1],
    [0.5],
)


def comping_hits(song: Progression, span: Span, random: Generator) -> list[Hit]:
    """A jazz player's stabs, other in each bar, some an eighth before their chord is due."""
    bars, edges = song.bars, song.edges.tolist()
    beat, anticipation = float(bars.beat_quarters[0]), choose(random, [0, 0.2, 0.5])
    longest = choose(random, [0.4, 0.9, 2, 8, 8])
    chosen = (bars.starts >= span[0]) & (bars.starts < span[1])
    places = [
        start + round(2 * place * beat) / 2
        for start, end in zip(bars.starts[chosen].tolist(), bars.ends[chosen].tolist(), strict=True)
        for place in choose(random, _COMPING_BARS)
        if start + place * beat < end
    ]
    strokes: dict[float, int] = {}
    for index in indexes_in(song, span):
        start, end = max(edges[index], span[0]), min(edges[index + 1], span[1])
        own = [place for place in places if start <= place < end - 0.5] or [start]
        pushed = start - 0.5 > max(strokes, default=span[0]) and random.random() < anticipation
        if own[0] == start and pushed:
            own[0] -= 0.5
        strokes |= dict.fromkeys(own, index)
    hits, previous = [], -1
    for (onset, index), after in zip(strokes.items(), [*list(strokes)[1:], span[1]], strict=False):
        length = min(after - onset, edges[index + 1] - onset, longest)
        hits.append((onset, length, index, index != previous))
        previous = index
    return hits


def indexes_in(song: Progression, span: Span) -> list[int]:
    """The chords that sound during a span."""
    first, last = song.index_at(np.array([span[0], span[1] - 0.01])).tolist()
    return [index for index in range(first, last + 1) if song.chords[index]]
