"""`train`: a model of the user's own music, scored on pieces that it has not seen."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Literal

from chordpath.batch.inputs import Input, find
from chordpath.labels.exports import check_time_unit
from chordpath.trainer import gaussians
from chordpath.trainer.pieces import Piece, divided, label_file, read_piece
from chordpath.trainer.report import AGREEMENT, LIKELIHOOD, Figures, Training, accuracy
from chordpath_core.errors import ChordpathError, errors_for_file
from chordpath_core.io.archive import check_replaceable
from chordpath_core.io.files import PathName
from chordpath_core.model.model import Model, load_model
from chordpath_core.theory.vocabulary import Vocabulary, VocabularySource, load_vocabulary

_ADAPTING_STEPS = 200


def train(
    folder: PathName,
    output: PathName,
    *,
    method: Literal["counts", "baum-welch", "adapt"] | None = None,
    labels: PathName | None = None,
    time: str = "seconds",
    vocabulary: VocabularySource | None = None,
    invariant: bool = True,
    steps: int | None = None,
    seed: int = 0,
    chroma_from: Literal["A", "C"] | None = None,
    progress: Callable[[str], None] = lambda status: None,
) -> Training:
    """Fit a model to the music under `folder`, and save it as `output` for `analyze(model=...)`.

    By default `method` is "counts" if the pieces have `.lab` files, beside them or under
    `labels`, and otherwise "baum-welch". Both fit a Gaussian HMM over `vocabulary`, the same in
    every key if `invariant`. "adapt" fine-tunes the default network instead, and needs PyTorch.
    `steps` is its steps, or the rounds of Baum-Welch. `time` is the unit of the labels.

    One piece in five, chosen by `seed`, is held out and only scored. A file that cannot be read
    is left out, and listed in the result's `failures`.
    """
    _check_choices(method, vocabulary, invariant, steps)
    check_time_unit(time)
    chords = _vocabulary(vocabulary)
    _check_paths(Path(folder), Path(labels or folder), Path(output))

    failures: list[ChordpathError] = []
    inputs = find([str(folder)], failures.append)
    found = {item.name: label_file(item, Path(labels or folder)) for item in inputs}
    labelled = any(found.values())
    if inputs and not labelled and (labels or method in ("counts", "adapt")):
        raise ChordpathError(f"{labels or folder}: holds no .lab file named like a piece of music")
    method = method or ("counts" if labelled else "baum-welch")
    unlabelled = [name for name, path in found.items() if labelled and not path]

    def read(item: Input) -> Piece | None:
        progress(f"reading {item.name}")
        try:
            return read_piece(item.name, found[item.name], time, chroma_from)
        except ChordpathError as error:
            failures.append(error)
            return None

    fitting, held_out = divided([i for i in inputs if found[i.name] or not labelled], read, seed)
    with errors_for_file(folder):
        if not held_out:
            raise _too_few(failures, len(unlabelled), inputs)
        progress("fitting")
        if method == "adapt":
            from chordpath.trainer.adapting import adapted

            start = _network_for([*fitting, *held_out])
            model = adapted(start, fitting, progress, steps=steps or _ADAPTING_STEPS, seed=seed)
        else:
            start = gaussians.starting_model(chords)
            if method == "counts":
                model = gaussians.from_labels(start, fitting, invariant=invariant)
            else:
                rounds = steps or gaussians.ROUNDS
                model = gaussians.without_labels(
                    start, fitting, progress, invariant=invariant, rounds=rounds
                )
        progress("scoring")
        default: Figures = accuracy(None, held_out) if labelled else {}
        judge = partial(accuracy, pieces=held_out) if labelled else _without_labels(held_out)
        before, after = default if method == "adapt" else judge(start), judge(model)
    model.save(output)
    return Training(
        method,
        tuple(sorted(piece.name for piece in fitting)),
        tuple(sorted(piece.name for piece in held_out)),
        before,
        after,
        default,
        tuple(unlabelled),
        tuple(failures),
    )


def _check_choices(
    method: str | None, vocabulary: object, invariant: bool, steps: int | None
) -> None:
    if method not in (None, "counts", "baum-welch", "adapt"):
        raise ChordpathError(f"the method is {method!r}; expected counts, baum-welch or adapt")
    if steps is not None and steps < 1:
        raise ChordpathError(f"steps is {steps}; expected 1 or more")
    if method == "adapt" and (vocabulary is not None or not invariant):
        raise ChordpathError("an adapted network keeps its vocabulary, and treats all keys alike")
    if method == "adapt" and not find_spec("torch"):
        raise ChordpathError("adapting needs PyTorch: pip install torch")


def _vocabulary(source: VocabularySource | None) -> Vocabulary:
    chords = load_vocabulary("majmin" if source is None else source)
    if len(chords) - 1 > gaussians.MAX_CHORDS:
        raise ChordpathError(
            f"the vocabulary has {len(chords) - 1:,} chords, and a Gaussian model takes at most "
            f"{gaussians.MAX_CHORDS}; for more, adapt the network"
        )
    return chords


def _check_paths(folder: Path, labels: Path, output: Path) -> None:
    """Before the work rather than after it. Only a model is ever replaced, so no input can be."""
    for path in (folder, labels):
        if not path.is_dir():
            raise ChordpathError(f"{path}: is not a folder")
    check_replaceable(output, "model")


def _too_few(failures: list[ChordpathError], unlabelled: int, inputs: list[Input]) -> Exception:
    if not inputs:
        return ChordpathError("holds no recordings, MIDI files, scores or chroma")
    cause = "training needs two pieces or more, so that one can be held out"
    if unlabelled:
        cause += f"; {unlabelled:,} of {len(inputs):,} have no .lab file"
    if failures:
        cause += f"; {len(failures):,} could not be used, such as {failures[0]}"
    return ChordpathError(cause)


def _network_for(pieces: Sequence[Piece]) -> Model:
    """The default model of most of the pieces. Those for MIDI and for scores can read either."""
    kinds = Counter(piece.kind for piece in pieces)
    if "audio" in kinds and len(kinds) > 1:
        raise ChordpathError(
            "holds both recordings and MIDI files or scores, and no one network reads both; "
            "adapt to each in a folder of its own"
        )
    return load_model(None, kinds.most_common(1)[0][0])


def _without_labels(pieces: Sequence[Piece]) -> Callable[[Model], Figures]:
    heard = [
        replace(piece, chords=[(s.start, s.end, s.chord) for s in piece.analysis(None).segments])
        for piece in pieces
    ]
    return lambda model: {
        LIKELIHOOD: gaussians.log_likelihood(model, pieces),
        AGREEMENT: accuracy(model, heard)["majmin"],
    }
