"""Scoring estimated chords and keys against reference labels."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from chordpath.labels.evaluation.measures import Tally, tally_chords, tally_keys, tally_tonics
from chordpath.labels.exports import EXTENSIONS, check_time_unit
from chordpath.labels.reading import file_beside, holds_keys, read_labels, with_keys_beside
from chordpath.labels.timed import Labels
from chordpath_core.decoding.analysis import Transcription
from chordpath_core.errors import ChordpathError, errors_for_file
from chordpath_core.io.files import PathName
from chordpath_core.theory.key import Key
from chordpath_core.theory.spans import Spans

_CHORDS, _KEYS, _TONICS = EXTENSIONS["lab"], EXTENSIONS["keys"], ".tonics"
# What a folder's pieces may be saved as. Of several forms of one piece, the first is read.
_FORMS = (_CHORDS, *(EXTENSIONS[format] for format in ("json", "jams", "csv", "rntxt")))
_OTHER_LENGTH = 1.25  # times as long: more than a tail of silence


@dataclass(frozen=True)
class ScoredPiece:
    name: str
    tally: Tally
    missing: bool = False  # it has no estimate, which counts as "no chord" throughout
    lengths_differ: bool = False


def evaluate(
    reference: PathName | Transcription,
    estimate: PathName | Transcription,
    *,
    time: str = "seconds",
) -> dict[str, float]:
    """Score chords and keys against reference labels.

    Parameters
    ----------
    reference, estimate : path or Analysis
        Each a label file or an Analysis, or both folders of label files with matching names.
    time : {"seconds", "quarters"}
        The unit of label files that do not state their own.

    Returns
    -------
    dict of str to float
        Percentages of time, pooled over all pieces by duration: `root`, `majmin`, `sevenths`,
        `majmin_inv`, `sevenths_inv`, `tetrads`, `exact`, `seg`, `precision`, `recall` and `f`,
        and `key` and `tonic` where both sides have keys. NaN if a measure scored no time.

    Raises
    ------
    ChordpathError
        If a file cannot be read, or the two sides count time in different units.

    Examples
    --------
    >>> import chordpath
    >>> figures = chordpath.evaluate("song.lab", chordpath.analyze("song.mid"))
    >>> figures["root"] > 90
    True
    """
    return pooled(pieces(reference, estimate, time))


def pooled(scored: Iterable[ScoredPiece]) -> dict[str, float]:
    total = Tally()
    for piece in scored:
        total.add(piece.tally)
    return total.percentages()


def pieces(
    reference: PathName | Transcription, estimate: PathName | Transcription, time: str = "seconds"
) -> Iterator[ScoredPiece]:
    check_time_unit(time)
    truth, guess = _side(reference), _side(estimate)
    folders = [side for side in (truth, guess) if isinstance(side, Path) and side.is_dir()]
    if len(folders) == 2:
        yield from _in_folders(folders[0], folders[1], time)
    elif folders:
        raise ChordpathError(f"{folders[0]} is a folder and the other is not; give two of a kind")
    else:
        keys_only = any(isinstance(side, Path) and holds_keys(side) for side in (truth, guess))
        name = truth.stem if isinstance(truth, Path) else truth.title
        yield _scored(name, *(_labels(side, time, keys_only) for side in (truth, guess)))


def _side(side: object) -> Path | Transcription:
    if isinstance(side, Transcription):
        return side
    if not isinstance(side, str | os.PathLike):
        raise ChordpathError(f"cannot score a {type(side).__name__}; give a path or an Analysis")
    with errors_for_file(side):
        Path(side).stat()
    return Path(side)


def _labels(side: Path | Transcription, time: str, keys_only: bool = False) -> Labels:
    if isinstance(side, Transcription):
        labels = Labels.of(side)
    elif keys_only:
        labels = read_labels(side, time, kind="key")
    else:
        labels = with_keys_beside(read_labels(side, time))
    return replace(labels, chords=None) if keys_only else labels


def _scored(
    name: str, truth: Labels, guess: Labels | None, *, has_keys: bool = False
) -> ScoredPiece:
    """With `has_keys`, other estimates have keys, so this one is wrong if it has none."""
    tonics = _tonics(truth)
    chords = keys = None
    lengths_differ = False
    if guess:
        if not (timeline := guess.timeline or truth.timeline):
            # A plain file beside RomanText or JAMS can only be meant in the same unit.
            truth = truth if truth.time_is_stated else replace(truth, time=guess.time)
            guess = guess if guess.time_is_stated else replace(guess, time=truth.time)
        truth, guess = truth.fitted_to(guess), guess.fitted_to(truth)
        plain, other = (guess, truth) if truth.time_is_stated else (truth, guess)
        plain.check_unit(other)
        if timeline is None and guess.time != truth.time:
            raise ChordpathError(
                f"{truth.path} is in {truth.time} and {guess.path} in {guess.time}, and neither "
                "has the tempo; use chordpath's JSON for one of them"
            )
        truth, guess = (side.in_unit(truth.time, timeline) for side in (truth, guess))
        chords, keys = guess.chords, guess.keys
        lengths_differ = (
            max(
                truth.last_start - _OTHER_LENGTH * guess.end,
                guess.last_start - _OTHER_LENGTH * truth.end,
            )
            > 0
        )
    tally = Tally()
    if truth.chords:
        tally.add(tally_chords(truth.chords, chords or Spans.of([])))
    if truth.keys and (keys or has_keys) and Path(truth.path).suffix.lower() != _TONICS:
        tally.add(tally_keys(truth.keys, keys or Spans.of([])))
    if tonics and (keys or has_keys):
        tally.add(tally_tonics(tonics, keys or Spans.of([])))
    return ScoredPiece(name, tally, bool(truth.chords) and not chords, lengths_differ)


def _tonics(truth: Labels) -> Spans[Key] | None:
    """Those of a file beside the reference, which may know the tonic where the mode is open."""
    path = None if truth.time_is_stated else file_beside(Path(truth.path), _TONICS)
    return read_labels(path, kind="key").keys if path else truth.keys


def _in_folders(reference: Path, estimate: Path, time: str) -> Iterator[ScoredPiece]:
    truths, guesses = _label_files(reference), _label_files(estimate)
    # Beside .lab files, a folder of references often has JSON and CSV of other kinds.
    forms = _FORMS[:1] if any(_CHORDS in files for files in truths.values()) else _FORMS
    stems = sorted(stem for stem, files in truths.items() if files.keys() & {*forms, _KEYS})
    if not stems:
        raise ChordpathError(f"{reference}: holds no {_CHORDS} files")
    if not guesses.keys() & set(stems):
        raise ChordpathError(f"{estimate}: holds no {_CHORDS} file named as in {reference}")
    has_keys = any(
        _KEYS in guesses[stem] or _CHORDS not in guesses[stem] for stem in guesses.keys() & stems
    )
    for stem in stems:
        truth = _piece(truths[stem], forms, time)
        assert truth
        yield _scored(stem, truth, _piece(guesses.get(stem, {}), _FORMS, time), has_keys=has_keys)


def _piece(files: dict[str, Path], forms: Iterable[str], time: str) -> Labels | None:
    path = next((files[form] for form in forms if form in files), None)
    keys = read_labels(files[_KEYS], time, kind="key") if _KEYS in files else None
    if path is None:
        return keys
    labels = read_labels(path, time, kind="chord")
    if keys is None or labels.keys:
        return labels
    return replace(labels, keys=keys.in_unit(labels.time, labels.timeline).keys)


def _label_files(folder: Path) -> dict[str, dict[str, Path]]:
    """By piece and then by extension, whatever its case."""
    found: dict[str, dict[str, Path]] = {}
    for path in sorted(folder.rglob("*")):
        name = path.relative_to(folder).as_posix()
        form = next((form for form in (_KEYS, *_FORMS) if name.lower().endswith(form)), None)
        if form and not path.name.startswith(".") and not path.is_dir():
            found.setdefault(name[: -len(form)], {})[form] = path
    return found
