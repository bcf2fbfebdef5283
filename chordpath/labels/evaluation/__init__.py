"""Scoring estimated chords and keys against reference labels."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from chordpath.labels.evaluation.measures import Tally, tally_chords, tally_keys
from chordpath.labels.exports import EXTENSIONS
from chordpath.labels.reading import read_chords, read_keys
from chordpath_core.errors import ChordpathError, errors_for_file
from chordpath_core.io.files import PathName

if TYPE_CHECKING:
    from chordpath_core.decoding.analysis import Analysis

_CHORDS, _KEYS = EXTENSIONS["lab"], EXTENSIONS["keys"]


@dataclass(frozen=True)
class Piece:
    name: str
    tally: Tally
    missing: bool = False  # it has no estimate, which counts as "no chord" throughout


def evaluate(
    reference: PathName, estimate: "PathName | Analysis", *, time: str = "seconds"
) -> dict[str, float]:
    """Percentages of time in agreement, pooled over all pieces by duration.

    Give two label files, two folders of `.lab` files with matching names, or a label file and an
    Analysis, for which `time` is the unit of the labels. The measures are mir_eval's `root`,
    `majmin`, `sevenths`, `majmin_inv`, `sevenths_inv` and `seg`; `key`, if both sides have
    `.keys.lab` files; and `precision`, `recall` and `f` over the major and minor triads.
    """
    if isinstance(estimate, str | os.PathLike):
        return pooled(pieces(reference, estimate))
    return _against_analysis(Path(reference), estimate, time).percentages()


def pooled(scored: Iterable[Piece]) -> dict[str, float]:
    total = Tally()
    for piece in scored:
        total.add(piece.tally)
    return total.percentages()


def pieces(reference: PathName, estimate: PathName) -> Iterator[Piece]:
    reference, estimate = Path(reference), Path(estimate)
    for path in (reference, estimate):
        with errors_for_file(path):
            path.stat()
    if reference.is_dir() and estimate.is_dir():
        yield from _in_folders(reference, estimate)
    elif reference.is_dir() or estimate.is_dir():
        folder, file = (reference, estimate) if reference.is_dir() else (estimate, reference)
        raise ChordpathError(f"{folder} is a folder and {file} is not; give two of a kind")
    elif reference.name.endswith(_KEYS):
        yield Piece(reference.name, tally_keys(read_keys(reference), read_keys(estimate)))
    else:
        tally = tally_chords(read_chords(reference), read_chords(estimate))
        if (truth := _keys_beside(reference)) and (guess := _keys_beside(estimate)):
            tally.add(tally_keys(read_keys(truth), read_keys(guess)))
        yield Piece(reference.stem, tally)


def _in_folders(reference: Path, estimate: Path) -> Iterator[Piece]:
    truths, guesses = _label_files(reference), _label_files(estimate)
    with_keys = any(name.endswith(_KEYS) for name in guesses)
    if not truths:
        raise ChordpathError(f"{reference}: holds no {_CHORDS} files")
    if not truths & guesses:
        raise ChordpathError(f"{estimate}: holds no {_CHORDS} file named as in {reference}")
    for stem in sorted({name.removesuffix(_KEYS).removesuffix(_CHORDS) for name in truths}):
        tally, chords, keys = Tally(), stem + _CHORDS, stem + _KEYS
        if chords in truths:
            guessed_chords = read_chords(estimate / chords) if chords in guesses else []
            tally.add(tally_chords(read_chords(reference / chords), guessed_chords))
        if keys in truths and with_keys:
            guessed_keys = read_keys(estimate / keys) if keys in guesses else []
            tally.add(tally_keys(read_keys(reference / keys), guessed_keys))
        yield Piece(stem, tally, missing=chords in truths and chords not in guesses)


def _label_files(folder: Path) -> set[str]:
    paths = (path.relative_to(folder) for path in folder.rglob(f"*{_CHORDS}"))
    return {path.as_posix() for path in paths if not path.name.startswith(".")}


def _keys_beside(path: Path) -> Path | None:
    keys = path.with_suffix(_KEYS)
    return keys if keys.is_file() else None


def _against_analysis(reference: Path, analysis: "Analysis", time: str) -> Tally:
    from chordpath.labels.exports import check_time_unit
    from chordpath.labels.exports.spans import spans

    check_time_unit(time)
    timed, tally = spans(analysis, time), Tally()
    is_keys = reference.name.endswith(_KEYS)
    if not is_keys:
        tally = tally_chords(read_chords(reference), [(a, b, s.chord) for a, b, s in timed])
    if keys := reference if is_keys else _keys_beside(reference):
        tally.add(tally_keys(read_keys(keys), [(a, b, s.key) for a, b, s in timed]))
    return tally
