"""`train`: a model of the user's own music, scored on pieces that it has not seen."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Literal

from chordpath.batch.inputs import Input, find
from chordpath.batch.progress import UNSEEN
from chordpath.labels.exports import EXTENSIONS, check_time_unit
from chordpath.overwrite import check_output
from chordpath.trainer import gaussians
from chordpath.trainer.pieces import Piece, label_file, read_piece, split_pieces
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
    progress: Callable[[str], None] | None = None,
    force: bool = False,
) -> Training:
    """Fit a model to the music under a folder, and save it for `analyze(model=...)`.

    One piece in five is held out and only scored. A file that cannot be read is left out.

    Parameters
    ----------
    folder : path
    output : path
        The model's file. It may replace another model, but no other kind of file.
    method : {"counts", "baum-welch", "adapt"}, optional
        The first two fit a Gaussian HMM, with labels and without; by default, "counts" if there
        are `.lab` files. "adapt" fine-tunes the default network, and needs PyTorch.
    labels : path, optional
        The folder of `.lab` files, if they are not beside the music.
    time : {"seconds", "quarters"}
        The unit of the labels.
    vocabulary : str, path or list of str, optional
        The chords of a Gaussian HMM; "majmin" by default.
    invariant : bool
        Whether a Gaussian HMM is the same in every key.
    steps : int, optional
        Of adapting, or rounds of Baum-Welch.
    seed : int
        Chooses the pieces to hold out.
    chroma_from : {"A", "C"}, optional
        As for `analyze`.
    progress : callable, optional
        Gets a few words on each stage.
    force : bool
        Whether to replace a file that is not a model. An input never is.

    Returns
    -------
    Training

    Examples
    --------
    >>> import shutil
    >>> import chordpath
    >>> _ = shutil.copy("song.mid", "other.mid"), shutil.copy("song.lab", "other.lab")
    >>> training = chordpath.train(".", "mine.model")
    >>> training.method, training.after["root"] > 80
    ('counts', True)
    """
    _check_choices(method, vocabulary, invariant, steps)
    report = progress or UNSEEN.show
    check_time_unit(time)
    chords = _vocabulary(vocabulary)
    for path in (folder, labels or folder):
        if not Path(path).is_dir():
            raise ChordpathError(f"{path}: is not a folder")

    failures: list[ChordpathError] = []
    inputs = find([str(folder)], failures.append)
    found = {item.name: label_file(item, Path(labels or folder)) for item in inputs}
    keys = [path.with_suffix(EXTENSIONS["keys"]) for path in found.values() if path]
    check_output(output, inputs=[*found, *found.values(), *keys, vocabulary], force=True)
    if not force or Path(output).is_dir():  # before the work rather than after it
        check_replaceable(output, "model")
    labelled = any(found.values())
    if inputs and not labelled and (labels or method in ("counts", "adapt")):
        raise ChordpathError(f"{labels or folder}: holds no .lab file named like a piece of music")
    method = method or ("counts" if labelled else "baum-welch")
    unlabelled = [name for name, path in found.items() if labelled and not path]

    def read(item: Input) -> Piece | None:
        report(f"reading {item.name}")
        try:
            return read_piece(item.name, found[item.name], time, chroma_from)
        except ChordpathError as error:
            failures.append(error)
            return None

    fitting, held_out = split_pieces(
        [i for i in inputs if found[i.name] or not labelled], read, seed
    )
    with errors_for_file(folder):
        if not held_out:
            raise _too_few(failures, len(unlabelled), inputs)
        report("fitting")
        if method == "adapt":
            from chordpath.trainer.adapting import adapted

            start = _network_for([*fitting, *held_out])
            model = adapted(start, fitting, report, steps=steps or _ADAPTING_STEPS, seed=seed)
        else:
            start = gaussians.starting_model(chords)
            if method == "counts":
                model = gaussians.from_labels(start, fitting, invariant=invariant)
            else:
                rounds = steps or gaussians.ROUNDS
                model = gaussians.without_labels(
                    start, fitting, report, invariant=invariant, rounds=rounds
                )
        report("scoring")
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
    labelled = [replace(piece, chords=piece.analysis(None).chords) for piece in pieces]
    return lambda model: {
        LIKELIHOOD: gaussians.log_likelihood(model, pieces),
        AGREEMENT: accuracy(model, labelled)["majmin"],
    }
