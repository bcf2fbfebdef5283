"""Sections on billboard/test against the experts' letters, beside two rules that hear nothing."""

import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path

import mir_eval
import numpy as np

from chordpath_core.arrays import Floats
from chordpath_core.decoding.form import find_sections
from training.form_data import read_sections, read_song

_WINDOW_SECONDS = 3.0
_CUT_SECONDS = 20.0


def report(data: Path, scratch: Path) -> Iterator[str]:
    paths = sorted((data / "billboard/test").glob("*.npz"))
    scores = 100 * np.mean([_song_scores(path) for path in paths], axis=0)
    yield (
        f"| billboard, {len(paths)} songs | pairwise F | boundary F within 3 s"
        " | pairwise F, silences too | boundary F, silences too |"
    )
    yield "|---|--:|--:|--:|--:|"
    for name, row in zip(("**chordpath**", "one section", "a cut every 20 s"), scores, strict=True):
        yield f"| {name} | {' | '.join(f'{score:.1f}' for score in row)} |"


def _song_scores(path: Path) -> list[list[float]]:
    song = read_song(path)
    found = find_sections(song.edges, song.chords, None, song.frame_edges, song.chroma)
    end = song.edges[-1]
    cuts = np.append(np.arange(0, end, _CUT_SECONDS), end)
    estimates = [
        (np.array([*(section.start for section in found), end]), [s.label for s in found]),
        (np.array([0, end]), ["A"]),
        (cuts, list(map(str, range(len(cuts) - 1)))),
    ]
    # The annotations mark the silence at either end as a section, which chordpath does not.
    truths = [read_sections(path.with_suffix(".sections"), silences=kept) for kept in (False, True)]
    return [[f for truth in truths for f in _f_measures(*truth, *ours)] for ours in estimates]


def _f_measures(
    true_edges: Floats, true_labels: Sequence[str], edges: Floats, labels: Sequence[str]
) -> tuple[float, float]:
    """Pairwise F, and boundary F without the first and last boundary."""
    truth, found = (mir_eval.util.boundaries_to_intervals(e) for e in (true_edges, edges))
    with warnings.catch_warnings(action="ignore"):  # one section has no boundaries, and scores 0
        boundary = mir_eval.segment.detection(truth, found, _WINDOW_SECONDS, trim=True)[2]
    found, labels = mir_eval.util.adjust_intervals(found, list(labels), *true_edges[[0, -1]])
    truth, found = truth - true_edges[0], found - true_edges[0]
    return mir_eval.segment.pairwise(truth, true_labels, found, labels)[2], boundary
