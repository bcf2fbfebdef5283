"""A model is data: chords, emissions and transitions, kept in one file of plain arrays."""

import math
from dataclasses import asdict, dataclass, replace
from functools import cache
from pathlib import Path
from typing import Literal, get_args

import numpy as np

from chordpath_core.errors import ChordpathError, errors_for_file
from chordpath_core.hmm import Gaussian
from chordpath_core.io.archive import Arrays, Header, read_archive, write_archive
from chordpath_core.io.files import PathName
from chordpath_core.model.emissions import Emissions, Gaussians, Network, Templates
from chordpath_core.model.network import Layout
from chordpath_core.model.transitions import TransitionMatrix
from chordpath_core.theory.chord import NO_CHORD, Chord
from chordpath_core.theory.vocabulary import MAX_CHORDS, Vocabulary, load_vocabulary, on_every_root

# What a front end must compute: 12-value chroma, or a network's input from audio or from notes.
Features = Literal["chroma", "nnls", "notes"]
Shipped = Literal["audio", "midi", "score"]

NAMES = ("default", "textbook", "templates", "prefiltered")
SHIPPED_FOLDER = Path(__file__).with_name("shipped")

_TEXTBOOK_SWITCH_COST = math.log(23)  # stay with probability 0.5, else any of 23 other triads
_PREFILTER_REACH = 10  # a window of about a second
_MAX_LEVELS = 10
_MAX_MEMBERS = 8
_MAX_SETTING = 1e6


@dataclass(frozen=True)
class Decoding:
    """How the decoder weighs a model's scores. Costs are natural logarithms."""

    evidence_scale: float = 1.0  # below 1 where neighbouring frames tell the same story
    switch_cost: float = _TEXTBOOK_SWITCH_COST
    change_scale: float = 0.0  # how far the network's log odds of a change lower that cost
    key_switch_cost: float = 20.0
    # Confidence is a logistic function of the HMM's posterior and the step's own probability,
    # both as log odds.
    posterior_weight: float = 1.0
    evidence_weight: float = 0.0
    confidence_bias: float = 0.0


@dataclass(frozen=True, eq=False)
class Model:
    features: Features
    chords: Vocabulary
    emissions: Emissions
    decoding: Decoding = Decoding()
    transitions: TransitionMatrix | None = None  # None for stay-or-switch

    def with_transitions(self, transitions: TransitionMatrix) -> "Model":
        """The same emissions, decoded frame by frame over the matrix's chords."""
        return replace(self, transitions=transitions)

    def save(self, path: PathName) -> None:
        header: Header = {
            "features": self.features,
            "chords": list(map(str, self.chords)),
            "decoding": asdict(self.decoding),
        }
        arrays: Arrays = {}
        match self.emissions:
            case Templates(prefilter_reach):
                header |= {"emissions": "templates", "prefilter_reach": prefilter_reach}
            case Gaussians(normal):
                header |= {"emissions": "gaussians", "ridge": normal.ridge}
                arrays |= {"means": normal.means, "covariances": normal.covariances}
            case Network(members):
                header |= {"emissions": "network", "members": len(members)}
                for number, weights in enumerate(members):
                    arrays |= {f"{number}/{n}": w.astype(np.float16) for n, w in weights.items()}
        if self.transitions:
            header["transition_chords"] = list(map(str, self.transitions.chords))
            arrays["transitions"] = self.transitions.probabilities
        write_archive(path, "model", header, arrays)


ModelSource = Model | PathName | None


def load_model(source: ModelSource, default: Shipped = "audio") -> Model:
    """A model by name or from a file. None and "default" mean the shipped one for the input."""
    if isinstance(source, Model):
        return source
    if source is None or source == "default":
        return _shipped(default)
    if isinstance(source, str) and source in NAMES:
        return _baseline(source)
    with errors_for_file(source):
        if not Path(source).exists():
            raise ChordpathError(f"is neither a file nor a model ({', '.join(NAMES)})")
    return _read(source)


@cache
def _shipped(name: Shipped) -> Model:
    return _read(SHIPPED_FOLDER / f"{name}.npz")


@cache
def _baseline(name: str) -> Model:
    emissions = Templates(_PREFILTER_REACH if name == "prefiltered" else 0)
    decoding = Decoding() if name == "textbook" else Decoding(switch_cost=0)
    return Model("chroma", load_vocabulary("majmin"), emissions, decoding)


def _read(path: PathName) -> Model:
    with read_archive(path, "model") as (header, arrays):
        if header["features"] not in get_args(Features):
            raise ValueError(f"unknown features {header['features']!r}")
        settings = {name: float(value) for name, value in header["decoding"].items()}
        decoding = Decoding(**settings)
        if not all(abs(value) < _MAX_SETTING for value in settings.values()) or (
            min(decoding.evidence_scale, decoding.key_switch_cost) <= 0
        ):
            raise ValueError("its decoding settings are out of range")
        transitions = None
        if "transitions" in arrays:
            probabilities = arrays.pop("transitions").astype(float)
            transitions = TransitionMatrix(_chords(header["transition_chords"]), probabilities)
        chords = _chords(header["chords"])
        emissions = _emissions(header, arrays, chords)
        return Model(header["features"], chords, emissions, decoding, transitions)


def _chords(labels: list[str]) -> Vocabulary:
    full = load_vocabulary("full")
    if labels == list(map(str, full)):  # spares the shipped models some 600 parses
        return full
    if not 1 < len(labels) <= MAX_CHORDS + 1 or labels.count("N") != 1:
        raise ValueError(f"it should name 1 to {MAX_CHORDS} chords, and N")
    return tuple(map(Chord.parse, labels))


def _emissions(header: Header, arrays: Arrays, chords: Vocabulary) -> Emissions:
    match header["emissions"]:
        case "templates" if 0 <= header["prefilter_reach"] < _MAX_SETTING:
            return Templates(int(header["prefilter_reach"]))
        case "gaussians" if arrays["means"].shape == (len(chords), 12):
            ridge = float(header["ridge"])
            return Gaussians(Gaussian(arrays["means"], arrays["covariances"], ridge=ridge))
        case "network" if 0 < header["members"] <= _MAX_MEMBERS:
            members: tuple[Arrays, ...] = tuple({} for _ in range(header["members"]))
            for path, array in arrays.items():
                number, name = path.split("/")
                members[int(number)][name] = array.astype(np.float32)
            for weights in members:
                _check_network(weights, chords)
            return Network(members)
    raise ValueError("its emissions do not fit its chords")


def _check_network(weights: Arrays, chords: Vocabulary) -> None:
    shapes = [f"{chord.quality}/{chord.bass_degree}" for chord in chords[:-1:12]]
    if chords != (*(chord for shape in shapes for chord in on_every_root(shape)), NO_CHORD):
        raise ValueError("its chords are not the same on every root")
    layout = Layout.of(weights)
    expected = layout.shapes(len(weights["features"]), len(weights["shared"]) - 1, len(shapes))
    fits = len(layout.widths) <= _MAX_LEVELS and 0 < layout.exchanged <= min(layout.widths)
    if not fits or expected != {name: weight.shape for name, weight in weights.items()}:
        raise ValueError("its weights do not form a network")
