"""The stages of chord recognition as plain arrays, to study and to build on.

Pitch classes run from C. `chordpath.hmm` decodes such arrays.
"""

import math
from typing import get_args

import numpy as np

from chordpath.api import Source, analyze
from chordpath_core.arrays import Floats
from chordpath_core.decoding.analysis import Transcription
from chordpath_core.errors import ChordpathError
from chordpath_core.hmm.emissions import normalised
from chordpath_core.model.harmony import symbols
from chordpath_core.model.model import Model, ModelSource, Shipped, load_model
from chordpath_core.model.network_emissions import Network
from chordpath_core.theory import vocabulary as vocabularies
from chordpath_core.theory.chord import NO_CHORD, Chord
from chordpath_core.theory.key import Key
from chordpath_core.theory.vocabulary import VocabularySource, load_vocabulary

__all__ = ["chroma", "posteriors", "templates", "transition_matrix"]


def chroma(source: Source) -> tuple[Floats, Floats]:
    """How strongly each pitch class sounds in each frame, as the textbook model hears it.

    Parameters
    ----------
    source
        Anything that `analyze` takes.

    Returns
    -------
    edges : ndarray, shape (frames + 1,)
        Seconds.
    chroma : ndarray, shape (frames, 12)

    Examples
    --------
    >>> from chordpath import arrays
    >>> edges, chroma = arrays.chroma("song.mid")
    >>> chroma[0].nonzero()[0].tolist()  # E flat, G and B flat
    [3, 7, 10]
    """
    trace = analyze(source, model="templates").trace
    assert trace
    return trace.frame_edges, trace.chroma


def templates(vocabulary: VocabularySource = "majmin") -> tuple[list[Chord], Floats]:
    """The notes of each chord. "No chord", which has none, is left out.

    Parameters
    ----------
    vocabulary : str, path or list
        As for `analyze`.

    Returns
    -------
    chords : list of Chord
    templates : ndarray, shape (chords, 12)
        1 where the chord holds a pitch class, and 0 elsewhere.

    Examples
    --------
    >>> from chordpath import arrays
    >>> chords, templates = arrays.templates()
    >>> chords[0].name, templates[0].nonzero()[0].tolist(), templates.shape
    ('C', [0, 4, 7], (24, 12))
    """
    chords = load_vocabulary(vocabulary)[:-1]
    return list(chords), vocabularies.templates(chords).astype(float)


def transition_matrix(
    model: ModelSource = "midi",
    vocabulary: VocabularySource = "majmin",
    *,
    key: Key | str = "C major",
    stay: float | None = None,
) -> tuple[list[Chord], Floats]:
    """How a model expects chords to move, between the chords that `templates` gives.

    Parameters
    ----------
    model : str or path
        "midi", "score" or "audio" for a shipped model, or any `model` of `analyze`.
    vocabulary : str, path or list
    key : str or Key
        The shipped models have learned their moves relative to the tonic, in each scale.
    stay : float, optional
        The probability of staying on a chord; by default, the model's own for one of its steps.

    Returns
    -------
    chords : list of Chord
    matrix : ndarray, shape (chords, chords)
        `[i, j]` is the probability of chord j after chord i. Each row sums to 1.

    Examples
    --------
    >>> from chordpath import arrays
    >>> chords, matrix = arrays.transition_matrix("textbook")
    >>> matrix[0, :2].round(3).tolist()
    [0.5, 0.022]
    """
    if stay is not None and not 0 <= stay <= 1:
        raise ChordpathError(f"stay is {stay!r}; it must be a probability")
    is_shipped = model in get_args(Shipped)
    loaded = load_model(None, model) if is_shipped else load_model(model)  # type: ignore[arg-type]
    chords = load_vocabulary(vocabulary)[:-1]
    if len(chords) < 2:
        raise ChordpathError("a transition matrix needs at least two chords")
    if loaded.transitions:
        weights = loaded.transitions.over((*chords, NO_CHORD)).probabilities[:-1, :-1].copy()
        own = weights.diagonal() / np.maximum(weights.sum(axis=1), np.finfo(float).tiny)
    else:
        weights = _moves_in_key(
            loaded, list(chords), Key.parse(key) if isinstance(key, str) else key
        )
        own = np.full(
            len(chords), 1 / (1 + (len(chords) - 1) * math.exp(-loaded.decoding.switch_cost))
        )
    stays = own if stay is None else np.full(len(chords), stay)
    np.fill_diagonal(weights, 0)
    changes = normalised(weights, (1 - np.eye(len(chords))) / (len(chords) - 1))
    return list(chords), changes * (1 - stays[:, None]) + np.diag(stays)


def posteriors(analysis: Transcription) -> tuple[Floats, list[Chord], Floats]:
    """Each chord's probability at each step of the HMM, given the whole piece.

    Parameters
    ----------
    analysis : Analysis
        From `analyze`. One from `load` no longer has them.

    Returns
    -------
    edges : ndarray, shape (steps + 1,)
        Seconds. A step is a stretch within which the chord cannot change.
    chords : list of Chord
        Those that were plausible somewhere in the piece, spelled without regard to key.
    posteriors : ndarray, shape (steps, chords)
        Each row sums to 1.

    Examples
    --------
    >>> import chordpath
    >>> analysis = chordpath.analyze("song.mid", vocabulary="majmin")
    >>> edges, chords, posteriors = chordpath.arrays.posteriors(analysis)
    >>> chords[posteriors[0].argmax()].name
    'Eb'
    """
    if (trace := analysis.trace) is None:
        raise ChordpathError("this analysis was loaded from a file; analyse its music again")
    return trace.step_edges, list(trace.chords), trace.posteriors


def _moves_in_key(model: Model, chords: list[Chord], key: Key) -> Floats:
    """How much likelier each move is than its goal is anywhere; all alike without `harmony`."""
    if not model.harmony or not isinstance(model.emissions, Network):
        return np.ones((len(chords), len(chords)))
    scales = model.emissions.scales
    scale = scales.index(key.scale if key.scale in scales else Key(key.tonic, key.mode).scale)
    own = symbols(chords, np.array([key.tonic.pitch_class]))[:, 0]
    weights: Floats = np.exp(model.harmony.transitions[scale][np.ix_(own, own)], dtype=float)
    return weights
