"""What the user's word adds: the true key, and one wrong chord in ten pinned."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

import chordpath
from benchmarks.chord_sets import SETS, pieces
from chordpath.labels.evaluation.measures import tally_chords
from chordpath.labels.reading import read_chords
from chordpath_core.arrays import Floats
from chordpath_core.theory.chord import Chord
from chordpath_core.theory.spans import Spans

_SETS = ("pop909-cl", "asap", "rwc-pop", "billboard")
_MEASURE = "sevenths"
_PINNED_EVERY = 10
_MOST_PIECES = 30  # of each set


def report(data: Path, scratch: Path) -> Iterator[str]:
    yield (
        f"| set | {_MEASURE} | with the true keys | wrong chords | pinned "
        "| others put right | others made wrong |"
    )
    yield "|---|--:|--:|--:|--:|--:|--:|"
    for name in _SETS:
        paths = pieces(SETS[name], data, "test", scratch)[:_MOST_PIECES]
        rows = [_piece(path, SETS[name].convert(path, scratch), scratch) for path in paths]
        scored, right, in_key, *counts = np.sum(rows, axis=0).tolist()
        with_keys = f"{100 * in_key / scored:.1f}" if in_key else ""
        cells = " | ".join(f"{count:,.0f}" for count in counts)
        yield f"| {name} | {100 * right / scored:.1f} | {with_keys} | {cells} |"


def _piece(path: Path, source: Path, scratch: Path) -> list[float]:
    truth, keys = read_chords(path.with_suffix(".lab")).merged(), path.with_suffix(".keys.lab")
    analysis = chordpath.analyze(source)
    chords = [span for span in truth.known() if span[0] < analysis.duration]
    scored, right = _tallies(chords, analysis)
    in_key = _tallies(chords, chordpath.analyze(source, key=keys))[1].sum() if keys.exists() else 0
    wrong = right < scored / 2
    pinned = np.flatnonzero(wrong)[_PINNED_EVERY // 2 :: _PINNED_EVERY]
    still = wrong.copy()
    if len(pinned):
        pins = scratch / "pins.lab"
        pins.write_text("".join("{}\t{}\t{}\n".format(*chords[n]) for n in pinned), "utf-8")
        still = _tallies(chords, chordpath.analyze(source, pin=pins))[1] < scored / 2
        still[pinned] = True
    counts = wrong.sum(), len(pinned), (wrong & ~still).sum(), (still & ~wrong).sum()
    return [float(value) for value in (scored.sum(), right.sum(), in_key, *counts)]


def _tallies(chords: list[tuple[float, float, Chord]], analysis: chordpath.Analysis) -> Floats:
    """For each true chord, the seconds that are scored and those that are right."""
    found = analysis.chords
    tallies = (tally_chords(Spans.of([span]), found) for span in chords)
    return np.array([(tally.scored[_MEASURE], tally.right[_MEASURE]) for tally in tallies]).T
