"""The HMM-SOM: the paper's experiment, a round beside hmmlearn, and a million bars."""

import logging
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.timing import CHORDPATH, Command, Row, call, process
from chordpath.som import training
from chordpath.som.bars import BarTable, LeftOut, cut_bars, joined
from chordpath.som.nodes import Nodes, States
from chordpath.som.settings import NAMED, Settings
from chordpath.som.storage import save_map
from chordpath.som.training import train_map
from chordpath_core.arrays import Floats, Ints
from chordpath_symbolic.read import read_notes

_GENRES, _TUNES_A_GENRE = ("hpps", "morris", "reelsa-c", "reelsh-l", "reelsr-t"), 16
_MILLION, _BARS_A_PIECE, _CHANGED_NOTES = 1_000_000, 32, 0.2
_SIZE, _RADIUS = (10, 10), 2.0
_NEGLIGIBLE = 1e-3  # hmmlearn is spared the bars that weigh less


def rows(data: Path, scratch: Path) -> Iterator[Row]:
    tunes, out = _eighty_tunes(data, scratch / "som-tunes"), scratch / "som"
    small, large = out / "small.som", out / "million.som"

    def som(*arguments: str | Path) -> Command:
        return [CHORDPATH, "som", *arguments]

    paper = process(som("train", "--force", tunes, "-o", small, "--settings", "paper"))
    yield Row("som train: 80 tunes, the paper's settings", paper)
    yield Row("som train: 80 tunes", process(som("train", "--force", tunes, "-o", small)))
    everything = som("train", "--force", data / "nottingham/tune", "-o", out / "all.som")
    yield Row("som train: 1,021 tunes", process(everything, repeats=1))
    yield _beside_hmmlearn(sorted(tunes.glob("*/*")))
    million: Command = [sys.executable, "-m", "benchmarks.speed_som", data, large]
    yield Row("som: a million bars in memory to a saved 30 x 30 map", process(million, repeats=1))
    for name, path in {"80 tunes": small, "a million bars": large}.items():
        generate = som(
            "generate", "--force", path, "-o", out / "new.mid", "--bars=32", "--chords=C Am F G"
        )
        yield Row(f"som generate: 32 bars over chords, from {name}", process(generate, repeats=2))
        place = som("place", path, data / "nottingham/tune/reelsu-z1.mid")
        yield Row(f"som place: one tune among {name}", process(place, repeats=2))


def _eighty_tunes(data: Path, folder: Path) -> Path:
    for genre in _GENRES:
        (folder / genre).mkdir(parents=True, exist_ok=True)
        paths = sorted((data / "nottingham/tune").glob(f"{genre}*.mid"))
        in_four = [path for path in paths if read_notes(path).timeline.metre == (4, 4)]
        for path in in_four[:_TUNES_A_GENRE]:
            (folder / genre / path.name).write_bytes(path.read_bytes())
    return folder


def _beside_hmmlearn(paths: list[Path]) -> Row:
    """One round, since hmmlearn's eight would take minutes. Raises if the results differ."""
    bars = joined([cut_bars(read_notes(path), NAMED["paper"])[0] for path in paths])
    bars = bars.select(~bars.repeats)
    states = training.states_for(bars, NAMED["paper"])
    start = training.random_nodes(states, _SIZE[0] * _SIZE[1], np.random.default_rng(0))
    results: dict[str, Floats] = {}

    def ours() -> None:
        counts, nodes = states.counts(bars), replace(start)  # a copy has no logarithms cached
        won = training.totals(nodes.winners(counts, "melody"), len(nodes), counts)
        results["ours"] = nodes.refitted(
            training.neighbourhood_sums(won, _SIZE, _RADIUS), 0
        ).transitions

    def theirs() -> None:
        results["theirs"] = _hmmlearn_round(start, bars)

    job = f"som: one round on {len(bars):,} bars, 10 x 10"
    row = Row(job, call(ours), "one hmmlearn model a node", call(theirs, repeats=1))
    if np.abs(results["ours"][:, 0] - results["theirs"]).max() > 0.01:
        raise RuntimeError("hmmlearn's nodes differ from ours")
    return row


def _hmmlearn_round(nodes: Nodes, bars: BarTable) -> Floats:
    """Each node's new start probabilities. A symbol is an onset and a pitch class together."""
    from hmmlearn.hmm import CategoricalHMM

    logging.getLogger("hmmlearn").setLevel(logging.ERROR)  # it warns of nodes that have few bars

    class Weighted(CategoricalHMM):  # type: ignore[misc]
        """hmmlearn has no weights for sequences."""

        def _accumulate_sufficient_statistics(self, stats: Any, *sequence: Any) -> None:
            own, weight = self._initialize_sufficient_statistics(), next(self.weights)
            super()._accumulate_sufficient_statistics(own, *sequence)
            for name in ("start", "trans", "obs"):
                stats[name] += weight * own[name]

    places, models = len(nodes.states.ticks), []
    for node in range(len(nodes)):
        model = Weighted(places + 1, n_iter=1, init_params="", implementation="scaling")
        model.n_features = 12 * places + 1
        model.startprob_, model.transmat_ = nodes.square(node)[0, 1:], nodes.square(node)[1:, 1:]
        own = np.eye(places + 1).repeat(12, axis=1)[:, : model.n_features]
        model.emissionprob_ = own * np.append(nodes.emissions[node], 1)
        models.append(model)
    sequences = _sequences(bars, nodes.states)
    winners = [np.argmax([model.score(bar) for model in models]) for bar in sequences]
    neighbourhoods = training.neighbourhood_sums(np.eye(len(nodes)), _SIZE, _RADIUS)
    for model, weights in zip(models, neighbourhoods[:, winners], strict=True):
        near = [sequences[bar] for bar in np.flatnonzero(weights > _NEGLIGIBLE)]
        model.weights = iter(weights[weights > _NEGLIGIBLE])
        model.fit(np.concatenate(near), list(map(len, near)))
    return np.array([[0, *model.startprob_] for model in models])


def _sequences(bars: BarTable, states: States) -> list[Ints]:
    symbols = np.split(12 * (states.of_notes(bars) - 1) + bars.classes, bars.edges[1:-1])
    return [np.append(bar, 12 * len(states.ticks))[:, None] for bar in symbols]


def _train_a_million(data: Path, output: Path) -> None:
    """Nottingham's bars in all their metres, drawn at random and with some notes changed."""
    paths, unkeyed = sorted((data / "nottingham/tune").glob("*.mid")), Settings(pitch="absolute")
    real = joined([cut_bars(read_notes(path), unkeyed)[0] for path in paths])
    random = np.random.default_rng(0)
    bars = real.select(random.integers(len(real), size=_MILLION))
    changed = random.random(len(bars.classes)) < _CHANGED_NOTES
    bars.classes[changed] = random.integers(12, size=np.count_nonzero(changed))
    pieces, numbers = np.divmod(np.arange(_MILLION, dtype=np.int32), _BARS_A_PIECE)
    bars = replace(
        bars, pieces=pieces, numbers=numbers, follows=numbers > 0, repeats=np.zeros(_MILLION, bool)
    )
    names = [f"{piece}.mid" for piece in range(pieces[-1] + 1)]
    genres = random.choice(_GENRES, len(names)).tolist()
    save_map(train_map(bars, names, genres, LeftOut(), Settings(size=(30, 30))), output)


if __name__ == "__main__":
    _train_a_million(*map(Path, sys.argv[1:]))
