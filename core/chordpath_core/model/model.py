"""A model is data: chords, scales, named inputs, emissions and transitions, in one file."""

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
from chordpath_core.model.emissions import Gaussians, Templates
from chordpath_core.model.evidence import PLAIN_SCALES
from chordpath_core.model.harmony import Harmony
from chordpath_core.model.migration import migrate_version_1
from chordpath_core.model.network import Layout
from chordpath_core.model.network_emissions import CHANGE_FLOOR, Network
from chordpath_core.model.transitions import TransitionMatrix
from chordpath_core.theory.chord import NO_CHORD, Chord
from chordpath_core.theory.key import SCALES
from chordpath_core.theory.vocabulary import MAX_CHORDS, Vocabulary, load_vocabulary, on_every_root

Emissions = Templates | Gaussians | Network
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
    change_floor: float = CHANGE_FLOOR
    key_switch_cost: float = 20.0
    key_scale: float = 1.0  # of the emissions' key scores
    key_floor: float = 0.0  # the least probability of a key, so that the chords can overrule it
    no_chord_bias: float = 0.0  # added to the log odds of "no chord"
    # The weights of the tables of `Harmony`.
    transition_scale: float = 0.0
    occupancy_scale: float = 0.0
    cadence_scale: float = 0.0  # of the first and the last chord
    home_bonus: float = 0.0  # for ending on the tonic of the main key
    place_scale: float = 0.0
    habit_scale: float = 0.0  # of the places in the bar at which the piece itself tends to change
    reuse_scale: float = 0.0  # of the time that the piece spends on a chord elsewhere
    # Confidence is a logistic function of the HMM's posterior and the step's own probability,
    # both as log odds.
    posterior_weight: float = 1.0
    evidence_weight: float = 0.0
    confidence_bias: float = 0.0


@dataclass(frozen=True, eq=False)
class Model:
    """With `harmony`, keys and chords are decoded together; without, the chords come first."""

    features: Features
    chords: Vocabulary
    emissions: Emissions
    decoding: Decoding = Decoding()
    transitions: TransitionMatrix | None = None  # None for stay-or-switch
    harmony: Harmony | None = None

    def with_transitions(self, transitions: TransitionMatrix) -> Model:
        """The same emissions, decoded frame by frame over the matrix's chords."""
        return replace(self, transitions=transitions, harmony=None)

    def with_decoding(self, **settings: float) -> Model:
        return replace(self, decoding=replace(self.decoding, **settings))

    def without_harmony(self) -> Model:
        """An HMM that only smooths: every move is as likely as any other."""
        return self.with_decoding(
            transition_scale=0,
            occupancy_scale=0,
            cadence_scale=0,
            home_bonus=0,
            place_scale=0,
            habit_scale=0,
            reuse_scale=0,
        )

    def without_hmm(self) -> Model:
        """Each step judged by itself."""
        free = self.without_harmony()
        return free.with_decoding(switch_cost=0, change_scale=0, key_switch_cost=0)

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
            case Network(members, channels, shared_channels, scales):
                header |= {"emissions": "network", "members": len(members), "scales": scales}
                header |= {"channels": channels, "shared_channels": shared_channels}
                for number, weights in enumerate(members):
                    arrays |= {f"{number}/{n}": w.astype(np.float16) for n, w in weights.items()}
        if self.transitions:
            header["transition_chords"] = list(map(str, self.transitions.chords))
            arrays["transitions"] = self.transitions.probabilities
        if self.harmony:
            arrays |= {f"harmony/{n}": t.astype(np.float16) for n, t in vars(self.harmony).items()}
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
        if header["version"] == 1:
            migrate_version_1(header, arrays)
        settings = {name: float(value) for name, value in header["decoding"].items()}
        decoding = Decoding(**settings)
        if not all(abs(value) < _MAX_SETTING for value in settings.values()) or (
            min(decoding.evidence_scale, decoding.key_switch_cost) <= 0
        ):
            raise ValueError("its decoding settings are out of range")
        transitions = None
        if "transitions" in arrays:
            probabilities = arrays["transitions"].astype(float)
            transitions = TransitionMatrix(_chords(header["transition_chords"]), probabilities)
        chords = _chords(header["chords"], header["emissions"] == "network")
        emissions, harmony = _emissions(header, arrays, chords), _harmony(header, arrays)
        return Model(header["features"], chords, emissions, decoding, transitions, harmony)


def _chords(labels: list[str], same_on_every_root: bool = False) -> Vocabulary:
    if not 1 < len(labels) <= MAX_CHORDS + 1 or labels.count("N") != 1:
        raise ValueError(f"it should name 1 to {MAX_CHORDS} chords, and N")
    if not same_on_every_root:
        return tuple(map(Chord.parse, labels))
    shapes = [label.partition(":")[2] for label in labels[:-1:12]]
    chords = (*(chord for shape in shapes for chord in on_every_root(shape)), NO_CHORD)
    if labels != list(map(str, chords)):
        raise ValueError("its chords are not the same on every root")
    return chords


def _emissions(header: Header, arrays: Arrays, chords: Vocabulary) -> Emissions:
    match header["emissions"]:
        case "templates" if 0 <= header["prefilter_reach"] < _MAX_SETTING:
            return Templates(int(header["prefilter_reach"]))
        case "gaussians" if arrays["means"].shape == (len(chords), 12):
            ridge = float(header["ridge"])
            return Gaussians(Gaussian(arrays["means"], arrays["covariances"], ridge=ridge))
        case "network" if 0 < header["members"] <= _MAX_MEMBERS:
            return _network(header, arrays, len(chords) // 12)
    raise ValueError("its emissions do not fit its chords")


def _network(header: Header, arrays: Arrays, shapes: int) -> Network:
    members = tuple(_folder(arrays, str(number)) for number in range(header["members"]))
    channels, shared, scales = (
        tuple(map(str, header[name])) for name in ("channels", "shared_channels", "scales")
    )
    if not {*PLAIN_SCALES} <= {*scales} <= SCALES.keys():
        raise ValueError(f"unknown scales {scales}")
    for weights in members:
        layout, sizes = Layout.of(weights), (len(channels), len(shared), shapes, len(scales))
        expected = layout.shapes(*sizes, any_bass="bass" in members[0])
        fits = len(layout.widths) <= _MAX_LEVELS and 0 < layout.exchanged <= min(layout.widths)
        if not fits or expected != {name: weight.shape for name, weight in weights.items()}:
            raise ValueError("its weights do not form a network")
    return Network(members, channels, shared, scales)


def _harmony(header: Header, arrays: Arrays) -> Harmony | None:
    if not (tables := _folder(arrays, "harmony")):
        return None
    shapes = {name: table.shape for name, table in tables.items() if np.isfinite(table).all()}
    if header["emissions"] != "network" or shapes != Harmony.shapes(len(header["scales"])):
        raise ValueError("its transitions do not fit its scales")
    return Harmony(**tables)


def _folder(arrays: Arrays, name: str) -> Arrays:
    return {
        path.removeprefix(f"{name}/"): array.astype(np.float32)
        for path, array in arrays.items()
        if path.startswith(f"{name}/")
    }
