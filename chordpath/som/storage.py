"""A map's file. Every later release must read what this one writes."""

import math
from dataclasses import asdict, fields
from typing import Any

import numpy as np
from numpy.typing import NDArray

from chordpath.som import grid
from chordpath.som.bars import BarTable, LeftOut
from chordpath.som.genres import Classifier, form_count
from chordpath.som.nodes import Nodes, States
from chordpath.som.settings import Settings
from chordpath.som.training import MAX_GENRES, TrainedMap, states_for
from chordpath_core.io.archive import Arrays, Header, read_archive, write_archive
from chordpath_core.io.files import PathName

_KIND = "map"
_ROW_SUM_TOLERANCE = 1e-3


def save_map(trained: TrainedMap, path: PathName) -> None:
    header: Header = {
        "settings": {**asdict(trained.settings), "size": trained.size},
        "metres": trained.nodes.states.metres,
        "names": trained.names,
        "genres": trained.genre_names,
        "left_out": trained.left_out,
        "likeness": trained.likeness,
    }
    arrays: Arrays = {
        "transitions": trained.nodes.transitions,
        "emissions": trained.nodes.emissions,
        "winners": trained.winners,
        "genres": trained.genres,
        **trained.bars.columns(),
    }
    if trained.classifier:
        arrays["classifier"] = trained.classifier.weights
    write_archive(path, _KIND, header, arrays)


def load_map(path: PathName) -> TrainedMap:
    with read_archive(path, _KIND) as (header, arrays):
        rows, columns = map(int, header["settings"]["size"])
        settings = Settings(**{**header["settings"], "size": (rows, columns)})
        names, genre_names = (tuple(map(str, header[key])) for key in ("names", "genres"))
        _require(len(genre_names) <= MAX_GENRES, "genres")
        bars = _bars(arrays, len(names))
        nodes = _nodes(arrays, _states(header, bars, settings), rows * columns)
        classifier = None
        if "classifier" in arrays:
            shape = form_count(nodes.states) + 2 * len(nodes) + 1, len(genre_names)
            classifier = Classifier(_checked(arrays, "classifier", "f", shape, -1e30, 1e30))
        near, far = map(float, header["likeness"] or (math.nan, math.nan))
        return TrainedMap(
            settings,
            (rows, columns),
            nodes,
            bars,
            _checked(arrays, "winners", "i", (len(bars),), 0, len(nodes) - 1),
            names,
            genre_names,
            _checked(arrays, "genres", "i", (len(names),), -1, len(genre_names) - 1),
            classifier,
            LeftOut({reason: int(count) for reason, count in header["left_out"].items()}),
            None if math.isnan(near) else (near, far),
        )


def _require(condition: object, what: str) -> None:
    if not condition:
        raise ValueError(f"its {what} do not fit the rest of it")


def _checked(
    arrays: Arrays, name: str, kind: str, shape: tuple[int, ...], low: float, high: float
) -> NDArray[Any]:
    array = arrays[name]
    _require(array.dtype.kind == kind and array.shape == shape and array.size, name)
    _require(low <= array.min() and array.max() <= high, name)
    return array


def _bars(arrays: Arrays, piece_count: int) -> BarTable:
    bars = BarTable(*(arrays[field.name] for field in fields(BarTable)))
    each = (len(bars),)
    notes = (int(_checked(arrays, "counts", "u", each, 1, 255).sum()),)
    _checked(arrays, "ticks", "u", notes, 0, 255)
    _checked(arrays, "classes", "u", notes, 0, 11)
    _checked(arrays, "numbers", "i", each, -(2**31), 2**31)
    _checked(arrays, "metres", "i", (*each, 2), 1, 2**15)
    for name in ("follows", "repeats", "minor"):
        _checked(arrays, name, "b", each, 0, 1)
    steps = np.diff(_checked(arrays, "pieces", "i", each, 0, piece_count - 1), prepend=-1)
    _require(np.isin(steps, (0, 1)).all() and steps.sum() == piece_count, "pieces")
    _require(not bars.repeats[steps > 0].any() and not bars.follows[steps > 0].any(), "pieces")
    return bars


def _states(header: Header, bars: BarTable, settings: Settings) -> States:
    """Sparse products trust their indices, so every bar must be a path through the states."""
    metres = tuple((int(top), int(bottom)) for top, bottom in header["metres"])
    _require(sorted(metres) == sorted(states_for(bars, settings).metres), "metres")
    _require(grid.holds(*np.array(metres).T).all(), "metres")
    states = States(metres, settings.grid == "triplets")
    _require(np.isin(bars.ticks, states.ticks).all(), "notes")
    _require((states.metre_index(bars) >= 0).all(), "metres")
    possible = np.append(states.allowed, np.ones(12 * len(states.ticks), bool))
    _require(possible[states.counts(bars).indices].all(), "notes")
    return states


def _nodes(arrays: Arrays, states: States, count: int) -> Nodes:
    transitions = _checked(arrays, "transitions", "f", (count, *states.allowed.shape), 0, 1)
    emissions = _checked(arrays, "emissions", "f", (count, len(states.ticks), 12), 0, 1)
    _require(((transitions > 0) == states.allowed).all() and emissions.all(), "nodes")
    for rows in (transitions, emissions):
        _require(np.allclose(rows.sum(axis=-1), 1, atol=_ROW_SUM_TOLERANCE), "nodes")
    return Nodes(states, transitions, emissions)
