"""What repeats in a piece, measured from its self-similarity, as input to the form networks.

Similarity is held by time and lag: `lagged[t, lag]` compares step t with step (t + lag) % steps,
so that a repeated passage is a run down one column. The measures follow Foote's checkerboard
novelty and the structure features of Serrà, Müller, Grosche and Arcos.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from chordpath_core.arrays import (
    Floats,
    Ints,
    median,
    rectified,
    run_lengths,
    running_mean,
    unit_rows,
    window_sums,
)

STEP_SECONDS = 0.5
MATCHES = 4  # the repeats of each passage that the network is shown

_PASSAGES = (8, 20, 44)  # steps: about two bars, a phrase and a short section
_NOVELTY_REACHES = (2, 4, 8, 16, 32)  # steps
_NEAREST_REPEAT = 6  # steps: anything closer is the same passage
_SHARPNESS = 12.0  # a match that is worse by 0.1 counts about a third as much
_CHORD_SHARE = 0.35  # of the similarity. The chroma also hears the tune, and so counts for more


class Steps(NamedTuple):
    """The music in steps of about STEP_SECONDS."""

    chroma: Floats  # (steps, 12)
    chords: Floats  # (steps, 24): the share of the step in which each note, then bass, is named

    def at(self, steps: ArrayLike) -> Steps:
        return Steps(self.chroma[np.asarray(steps)], self.chords[np.asarray(steps)])


class Repeats(NamedTuple):
    """For the music after each step's start, and then for the music before it."""

    steps: Ints  # (2, steps, MATCHES): where else it is heard
    weights: Floats  # the same shape; each row sums to 1


def boundary_features(music: Steps) -> tuple[Floats, Repeats]:
    """Evidence (steps, channels) that a section starts with each step, and the step's repeats."""
    chroma, chords, both = _directions(music)
    count = len(both)
    index = np.arange(count)
    level = _level(music)
    columns = [level, music.chords[:, 12:].sum(axis=1), np.exp(-index / 8), np.exp(-index / 60)]
    columns += [np.exp((index - count) / 8), np.exp((index - count) / 60)]
    for reach in _NOVELTY_REACHES:
        for rows in (chroma, chords, level[:, None]):
            after = window_sums(rows, index, np.minimum(index + reach, count))
            before = window_sums(rows, np.maximum(index - reach, 0), index)
            columns.append(np.linalg.norm(after - before, axis=1) / reach)

    totals = _running_totals(both)
    matches = []
    for length in _PASSAGES:
        alike = _passage_similarity(totals, length)
        best = alike.max(axis=1)
        shares = np.exp(_SHARPNESS * (alike - best[:, None]))
        spread = shares.sum(axis=1)
        shares /= spread[:, None]
        ahead, behind = slice(length, length + count), slice(count)
        for own, other in ((ahead, behind), (behind, ahead)):
            columns += [
                best[own],
                best[own] - median(best),
                np.log(spread[own]) / 3,
                np.einsum("tl,tl->t", shares[own], alike[own] - alike[other]),
                (alike[own] - rectified(alike[other])).max(axis=1),
            ]
        columns.append(np.minimum(shares[ahead], shares[behind]).sum(axis=1))
        if length == _PASSAGES[1]:
            matches = [_best_matches(shares[side]) for side in (ahead, behind)]
    steps, weights = map(np.stack, zip(*matches, strict=True))
    return np.stack(columns, axis=1, dtype=np.float32), Repeats(steps, weights)


def pair_features(music: Steps, starts: Ints) -> Floats:
    """Evidence (sections, sections, channels) that two sections are the same music."""
    count, lengths = len(music.chroma), run_lengths(starts, len(music.chroma))
    index, order = np.arange(count), np.arange(len(starts))

    def means(rows: Floats) -> Floats:
        mean: Floats = np.add.reduceat(rows, starts) / lengths[:, None]
        return mean

    columns = []
    chroma, chords, _ = _directions(music)
    cells = (index - index[:, None]) % count + count * index[:, None]  # of each pair of steps
    for rows in (chroma, chords):
        totals = _running_totals(rows)
        for length in _PASSAGES[:2]:
            centred = _passage_similarity(totals, length)[length // 2 : length // 2 + count]
            # How well each step of one section is matched anywhere in the other.
            cover = np.maximum.reduceat(centred.take(cells), starts, axis=1)
            columns += [means(cover), means(cover - cover.max(axis=1, keepdims=True))]
        columns.append(unit_rows(means(rows)) @ unit_rows(means(rows)).T)
    level = means(_level(music)[:, None])
    columns += [level - level.T, np.log(lengths[:, None] / lengths)]
    own = np.log(lengths / 40), order == 0, order == order[-1], starts / count
    columns += [np.repeat(values[:, None], len(order), axis=1) for values in own]
    one_way = np.stack(columns, axis=2, dtype=np.float32)
    contrast = one_way[..., :10] - one_way[..., :10].mean(axis=(0, 1))  # with the whole piece
    one_way = np.concatenate([one_way, contrast], axis=2)
    neighbours = abs(order[:, None] - order)[..., None] == 1
    return np.concatenate([one_way, one_way.swapaxes(0, 1), neighbours], axis=2, dtype=np.float32)


def _directions(music: Steps) -> tuple[Floats, Floats, Floats]:
    """Unit vectors of how each step differs from the piece's mean: chroma, chords and both."""
    chroma, chords = (
        unit_rows(rows - rows.mean(axis=0)).astype(np.float32)
        for rows in (unit_rows(np.sqrt(music.chroma)), music.chords)
    )
    return (
        chroma,
        chords,
        np.hstack([chroma * (1 - _CHORD_SHARE) ** 0.5, chords * _CHORD_SHARE**0.5]),
    )


def _level(music: Steps) -> Floats:
    """How full the sound is, in standard deviations, so that no front end's scale matters."""
    level = running_mean(np.sqrt(music.chroma).sum(axis=1), 1)
    scaled: Floats = ((level - median(level)) / (level.std() + 0.05 * level.mean() + 1e-9)).clip(
        -3, 3
    )
    return scaled


def _running_totals(directions: Floats) -> Floats:
    """Similarity by time and lag, summed over time, with room for a passage past either end."""
    count, margin = len(directions), max(_PASSAGES)
    totals = np.zeros((count + 2 * margin + 1, count), directions.dtype)
    for step, row in enumerate(directions @ directions.T):
        np.concatenate([row[step:], row[:step]], out=totals[margin + 1 + step])
    for above, row in pairwise(totals):  # several times faster than cumsum, which goes by columns
        row += above
    return totals


def _passage_similarity(totals: Floats, length: int) -> Floats:
    """(steps + length, lags): row t is for the `length` steps that end just before step t."""
    margin, count = max(_PASSAGES), totals.shape[1]
    stops = slice(margin, margin + count + length)
    alike: Floats = (totals[stops] - totals[margin - length : margin + count]) / length
    alike[:, :_NEAREST_REPEAT] = alike[:, count - _NEAREST_REPEAT + 1 :] = 0
    return alike


def _best_matches(shares: Floats) -> tuple[Ints, Floats]:
    peaks = shares * ((shares >= np.roll(shares, 1, 1)) & (shares >= np.roll(shares, -1, 1)))
    index, lags, weights = np.arange(len(peaks)), [], []
    for _ in range(MATCHES):
        lags.append(peaks.argmax(axis=1))
        weights.append(peaks[index, lags[-1]])
        peaks[index, lags[-1]] = 0
    return (np.add(lags, index) % len(peaks)).T, (weights / np.sum(weights, axis=0)).T
