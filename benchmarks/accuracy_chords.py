"""Chords, keys and confidence with default settings on every test set, beside the peers."""

import os
import subprocess
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import numpy as np

import chordpath
from benchmarks.rendered import rendered
from benchmarks.speed_audio import chordino_environment
from chordpath.labels.reading import read_chords, read_keys
from chordpath_core.arrays import Floats
from chordpath_core.theory.vocabulary import identity, load_vocabulary, nearest
from chordpath_plugin.features.spectrum import FRAME_SECONDS
from training.data.corpus import BILLBOARD_START_SECONDS, from_bytes

_SETS = (
    *("pop909-cl", "when-in-rome", "rwc-pop", "rwc-pop-offgrid", "asap"),
    *("billboard", "recordings", "songs"),
)
_MEASURES = ("majmin", "sevenths", "sevenths_inv", "seg", "key")
_TRIADS_ONLY = ("songs",)  # model-labelled, with nothing but triads
_BANDS = (0.0, 0.4, 0.6, 0.75, 0.85, 0.95, 1.0)  # of confidence
_SAMPLE_QUARTERS = 1 / 12  # holds sixteenths and triplets


def report(data: Path, scratch: Path) -> Iterator[str]:
    yield f"| set | system | {' | '.join(_MEASURES)} |"
    yield "|---|---|" + "--:|" * len(_MEASURES)
    verdicts: dict[str, list[tuple[float, float]]] = {}
    for name in _SETS:
        truth, ours = data / name / "test", scratch / name
        for path in inputs(truth):
            analysis = chordpath.analyze(_as_input(path, scratch))
            unit = "quarters" if name == "when-in-rome" else "seconds"
            for suffix in (".lab", ".keys.lab"):
                analysis.write(ours / f"{path.stem}{suffix}", time=unit)
            if name not in _TRIADS_ONLY:
                verdicts.setdefault(name, []).extend(_verdicts(analysis, path, unit))
        yield _row(name, "**chordpath**", truth, ours)
        for peer in sorted((data / name / "peers").iterdir()):
            yield _row(name, peer.name, truth, peer)

    truth = data / "rwc-pop" / "test"
    for path in inputs(truth):
        sound, lab = rendered(path, scratch), f"{path.stem}.lab"
        chordpath.analyze(sound).write(scratch / "rendered" / lab)
        _chordino(sound, scratch / "chordino" / lab)
        sound.unlink()
    yield _row("rwc-pop, rendered", "**chordpath**", truth, scratch / "rendered")
    yield _row("rwc-pop, rendered", "chordino", truth, scratch / "chordino")
    yield ""
    yield "| when-in-rome | key, degree, quality and inversion all right |\n|---|--:|"
    truth, peer = data / "when-in-rome" / "test", data / "when-in-rome" / "peers" / "augmentednet"
    yield f"| **chordpath** | {_wholly_right(truth, scratch / 'when-in-rome'):.1f} |"
    yield f"| {peer.name} | {_wholly_right(truth, peer):.1f} |"
    yield ""
    yield from _calibration(verdicts)


def inputs(folder: Path) -> list[Path]:
    labels = (".lab", ".rntxt", ".txt", ".md")
    pieces = (path for path in sorted(folder.iterdir()) if path.suffix not in labels)
    return [path for path in pieces if path.with_suffix(".lab").exists()]


def _as_input(path: Path, scratch: Path) -> Path:
    """Billboard's arrays as the chroma table that a user would have."""
    if path.suffix != ".npz":
        return path
    chroma = from_bytes(np.load(path)["chroma"])
    times = BILLBOARD_START_SECONDS + FRAME_SECONDS * np.arange(len(chroma))
    np.savetxt(scratch / "chroma.csv", np.column_stack([times, chroma]), "%.5f", ",")
    return scratch / "chroma.csv"


def _row(name: str, system: str, truth: Path, estimates: Path) -> str:
    figures = chordpath.evaluate(truth, estimates)
    shown = _MEASURES[:1] if name in _TRIADS_ONLY else _MEASURES
    cells = (f"{figures[m]:.1f}" if m in shown and m in figures else "" for m in _MEASURES)
    return f"| {name} | {system} | {' | '.join(cells)} |"


def _chordino(sound: Path, lab: Path) -> None:
    command = ["vamp-simple-host", "nnls-chroma:chordino:simplechord", str(sound)]
    environment = os.environ | chordino_environment()
    text = subprocess.run(command, env=environment, capture_output=True, text=True, check=True)
    changes = [line.replace(":", " ", 1).split() for line in text.stdout.splitlines()]
    rows = (
        f"{start}\t{end}\t{chordpath.Chord.parse(name)}\n"
        for (start, name), (end, _) in pairwise(changes)
    )
    lab.parent.mkdir(exist_ok=True)
    lab.write_text("".join(rows))


def _wholly_right(truth: Path, estimates: Path) -> float:
    """The percentage of labelled time with the right key, root, notes and bass, in any spelling."""
    right = scored = 0
    for path in inputs(truth):
        times = np.arange(
            _SAMPLE_QUARTERS / 2, read_chords(path.with_suffix(".lab")).end, _SAMPLE_QUARTERS
        )
        true, guessed = (_readings(folder / path.name, times) for folder in (truth, estimates))
        scored += sum(reading is not None for reading in true)
        right += sum(a is not None and a == b for a, b in zip(true, guessed, strict=True))
    return 100 * right / scored


def _readings(path: Path, times: Floats) -> list[object]:
    chords, keys = read_chords(path.with_suffix(".lab")), read_keys(path.with_suffix(".keys.lab"))
    pairs = zip(chords.values_at(times), keys.values_at(times), strict=True)
    return [(identity(chord), key.state) if chord and key else None for chord, key in pairs]


def _verdicts(analysis: chordpath.Analysis, path: Path, unit: str) -> Iterator[tuple[float, float]]:
    """Each segment's confidence, and the share of it whose quality and bass are right too."""
    known = read_chords(path.with_suffix(".lab")).known()
    starts, ends = np.array([row[:2] for row in known]).T
    full = load_vocabulary("full")
    truths = nearest([chord for *_, chord in known if chord is not None], full)
    states = {identity(chord): state for state, chord in enumerate(full)}
    for s in analysis.segments:
        start, end = (s.start, s.end) if unit == "seconds" else (s.start_quarters, s.end_quarters)
        assert start is not None and end is not None
        overlaps = (np.minimum(ends, end) - np.maximum(starts, start)).clip(0)
        if overlaps.sum() > (end - start) / 2:
            yield (
                s.confidence,
                overlaps[truths == states.get(identity(s.chord), -1)].sum() / overlaps.sum(),
            )


def _calibration(verdicts: dict[str, list[tuple[float, float]]]) -> Iterator[str]:
    titles = (f"{_BANDS[band]:g} to {_BANDS[band + 1]:g}" for band in range(len(_BANDS) - 1))
    yield f"| % right (segments) at a confidence of | {' | '.join(titles)} |"
    yield "|---|" + "--:|" * (len(_BANDS) - 1)
    for name, pairs in verdicts.items():
        confidences, shares = np.array(pairs).T
        bands = np.digitize(confidences, _BANDS[1:-1])
        groups = (shares[bands == band] for band in range(len(_BANDS) - 1))
        cells = (f"{100 * own.mean():.0f} ({len(own):,})" if len(own) else "" for own in groups)
        yield f"| {name} | {' | '.join(cells)} |"
