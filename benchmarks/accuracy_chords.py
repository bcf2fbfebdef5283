"""Chords, keys and confidence on every test set, with and without the HMM, beside the peers.

`python -m benchmarks.accuracy_chords DATA [SET...]` measures only some sets.
"""

import os
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path

import click
import numpy as np

import chordpath
from benchmarks.accuracy_live import heard, played
from benchmarks.chord_sets import SETS, ChordSet, copy_labels, peers, pieces
from benchmarks.speed_audio import chordino_environment
from chordpath.labels.evaluation.measures import tally_chords
from chordpath.labels.reading import read_chords, read_keys
from chordpath_core.arrays import Floats
from chordpath_core.model.model import SHIPPED_FOLDER, Model, load_model
from chordpath_core.theory.spans import Spans
from chordpath_core.theory.vocabulary import identity

_MEASURES = (
    "root",
    "majmin",
    "sevenths",
    "sevenths_inv",
    "tetrads",
    "exact",
    "seg",
    "key",
    "tonic",
)
_OURS = "**chordpath**"
_LESSER = {
    "without learned transitions": Model.without_harmony,
    "without the HMM": Model.without_hmm,
}
_HMM_MEASURES = ("majmin", "seg", "tonic")
_BANDS = (0.0, 0.4, 0.6, 0.75, 0.85, 0.95, 1.0)  # of confidence
_FEWEST = 20  # segments in a band, for its figure to mean anything
_SAMPLE_QUARTERS = 1 / 12  # holds sixteenths and triplets

Verdicts = list[tuple[float, float]]  # a segment's confidence, and the share of it that is right


def report(
    data: Path,
    scratch: Path,
    names: Sequence[str] = tuple(SETS),
    *,
    compared: bool = True,
    every: int = 1,
    split: str = "test",
    models: Path = SHIPPED_FOLDER,
) -> Iterator[str]:
    """`compared` adds the peers and the models without their HMM. `every` takes each nth piece."""
    yield f"| set | system | {' | '.join(_MEASURES)} |"
    yield "|---|---|" + "--:|" * len(_MEASURES)
    verdicts: dict[str, Verdicts] = {}
    readings, gains = [], []
    for name in names:
        chosen = SETS[name]
        paths = pieces(chosen, data, split, scratch)[::every]
        with tempfile.TemporaryDirectory() as folder:
            model = load_model(models / f"{chosen.model}.npz")
            systems, verdicts[name] = _estimates(
                chosen, paths, model, compared, scratch, Path(folder)
            )
            if compared and split == "test":
                systems |= {peer.name: peer for peer in peers(chosen, data)}
            if compared and name == "rwc-pop-rendered":
                systems["chordino"] = Path(folder, "chordino")
                for path in paths:
                    _chordino(
                        chosen.convert(path, scratch), systems["chordino"] / f"{path.stem}.lab"
                    )
            truth = copy_labels(paths, Path(folder, "truth"))
            cells = {system: _cells(chosen, truth, own) for system, own in systems.items()}
            systems = {system: own for system, own in systems.items() if system not in _LESSER}
            yield from (_row(name, system, *cells[system].values()) for system in systems)
            if cells.keys() >= _LESSER.keys():
                decoders = [cells[system] for system in (_OURS, *_LESSER)]
                own = ("/".join(filter(None, (d[m] for d in decoders))) for m in _HMM_MEASURES)
                gains.append(_row(name, *own))
            if basic := [path for path in paths if path.name.startswith("basic-")]:
                truth = copy_labels(basic, Path(folder, "basic"))
                yield _row(
                    f"{name}, basic half", _OURS, *_cells(chosen, truth, systems[_OURS]).values()
                )
            if chosen.time == "quarters":
                readings += [
                    f"| {name} | {system} | {_wholly_right(paths, own):.1f} |"
                    for system, own in systems.items()
                    if any(own.glob("*.keys.lab"))
                ]
    if gains:
        yield "\n" + _row(" / ".join(["whole", *_LESSER]), *_HMM_MEASURES)
        yield "|---|" + "--:|" * len(_HMM_MEASURES)
        yield from gains
    if readings:
        yield "\n| set | system | key, degree, quality and inversion all right |\n|---|---|--:|"
        yield from readings
    yield ""
    yield from _calibration({name: own for name, own in verdicts.items() if own})


def _estimates(
    chosen: ChordSet, paths: list[Path], model: Model, compared: bool, scratch: Path, folder: Path
) -> tuple[dict[str, Path], Verdicts]:
    """Each system's folder of label files, and the verdicts on the whole model's segments."""
    models = {_OURS: model}
    if compared and not chosen.live:
        models |= {system: lessened(model) for system, lessened in _LESSER.items()}
    folders = {system: folder / str(number) for number, system in enumerate(models)}
    verdicts: Verdicts = []
    for path in paths:
        source = chosen.convert(path, scratch)
        for system, own in models.items():
            lab = folders[system] / f"{path.stem}.lab"
            if chosen.live:
                changes = (heard if chosen.model == "audio" else played)(source, model=own)
                _write_changes([(change.time, change.chord) for change in changes], lab)
                continue
            analysis = chordpath.analyze(source, model=own)
            analysis.write(lab, time=chosen.time)
            analysis.write(lab.with_suffix(".keys.lab"), time=chosen.time)
            if system == _OURS and not chosen.measures:
                verdicts += _verdicts(analysis, path, chosen.time)
    return folders, verdicts


def _cells(chosen: ChordSet, truth: Path, estimates: Path) -> dict[str, str]:
    """Empty for a measure that means nothing on this set."""
    figures = chordpath.evaluate(truth, estimates, time=chosen.time)
    shown = figures.keys() & (chosen.measures or _MEASURES)
    return {m: f"{figures[m]:.1f}" if m in shown else "" for m in _MEASURES}


def _row(*cells: str) -> str:
    return f"| {' | '.join(cells)} |"


def _chordino(sound: Path, lab: Path) -> None:
    command = ["vamp-simple-host", "nnls-chroma:chordino:simplechord", str(sound)]
    environment = os.environ | chordino_environment()
    text = subprocess.run(command, env=environment, capture_output=True, text=True, check=True)
    changes = (line.replace(":", " ", 1).split() for line in text.stdout.splitlines())
    _write_changes([(float(time), chordpath.Chord.parse(name)) for time, name in changes], lab)


def _write_changes(changes: list[tuple[float, chordpath.Chord]], lab: Path) -> None:
    rows = (f"{start}\t{end}\t{chord}\n" for (start, chord), (end, _) in pairwise(changes))
    lab.parent.mkdir(exist_ok=True)
    lab.write_text("".join(rows), encoding="utf-8")


def _wholly_right(paths: list[Path], estimates: Path) -> float:
    """The percentage of labelled time with the right key, root, notes and bass, in any spelling."""
    right = scored = 0
    for path in paths:
        times = np.arange(
            _SAMPLE_QUARTERS / 2, read_chords(path.with_suffix(".lab")).end, _SAMPLE_QUARTERS
        )
        true, guessed = (
            _readings(folder / path.name, times) for folder in (path.parent, estimates)
        )
        scored += sum(reading is not None for reading in true)
        right += sum(a is not None and a == b for a, b in zip(true, guessed, strict=True))
    return 100 * right / scored


def _readings(path: Path, times: Floats) -> list[object]:
    chords, keys = read_chords(path.with_suffix(".lab")), read_keys(path.with_suffix(".keys.lab"))
    pairs = zip(chords.values_at(times), keys.values_at(times), strict=True)
    return [(identity(chord), key.state) if chord and key else None for chord, key in pairs]


def _verdicts(analysis: chordpath.Analysis, path: Path, unit: str) -> Iterator[tuple[float, float]]:
    """For each segment that is mostly scored; right means `exact`."""
    truth = read_chords(path.with_suffix(".lab"))
    for s in analysis.segments:
        start, end = (s.start, s.end) if unit == "seconds" else (s.start_quarters, s.end_quarters)
        assert start is not None and end is not None
        if end > start:
            tally = tally_chords(truth.between(start, end), Spans.of([(start, end, s.chord)]))
            if tally.scored["exact"] > (end - start) / 2:
                yield s.confidence, tally.right["exact"] / tally.scored["exact"]


def _calibration(verdicts: dict[str, Verdicts]) -> Iterator[str]:
    titles = (f"{_BANDS[band]:g} to {_BANDS[band + 1]:g}" for band in range(len(_BANDS) - 1))
    yield f"| % exactly right at a confidence of | {' | '.join(titles)} |"
    yield "|---|" + "--:|" * (len(_BANDS) - 1)
    for name, pairs in verdicts.items():
        confidences, shares = np.array(pairs).T
        bands = np.digitize(confidences, _BANDS[1:-1])
        groups = (shares[bands == band] for band in range(len(_BANDS) - 1))
        cells = (f"{100 * own.mean():.0f}" if len(own) >= _FEWEST else "" for own in groups)
        yield _row(name, *cells)


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("names", nargs=-1, type=click.Choice(list(SETS)), metavar="[SET]...")
@click.option("--scratch", type=Path, default="build/benchmarks", help="Keeps rendered audio.")
@click.option("--alone", is_flag=True, help="Only the whole model: no peers, no comparisons.")
@click.option("--every", default=1, help="Take only each nth piece.")
@click.option("--split", type=click.Choice(["test", "tune"]), default="test")
@click.option("--models", type=Path, default=SHIPPED_FOLDER, help="A folder of other weights.")
def main(
    data: Path,
    names: tuple[str, ...],
    scratch: Path,
    alone: bool,
    every: int,
    split: str,
    models: Path,
) -> None:
    scratch.mkdir(parents=True, exist_ok=True)
    for line in report(
        data,
        scratch,
        names or tuple(SETS),
        compared=not alone,
        every=every,
        split=split,
        models=models,
    ):
        click.echo(line)


if __name__ == "__main__":
    main()
