"""The HMM-SOM on Nottingham's reels, hornpipes and morris tunes in 4/4, and its melody finder.

Every other tune of each dance chose the settings. The figures come from the rest, a fifth at a
time, each placed on a map that was trained on all the other tunes.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from chordpath import som
from chordpath.som.bars import BarTable, LeftOut, cut_bars, joined
from chordpath.som.genres import features, fit_classifier, regression, spreads
from chordpath.som.melody_extraction import melody_notes
from chordpath.som.placement import bits
from chordpath.som.settings import NAMED, Settings
from chordpath.som.training import TrainedMap, train_map
from chordpath_core.arrays import Floats, Ints
from chordpath_core.theory.chord import Chord
from chordpath_symbolic.notes import NoteTable
from chordpath_symbolic.read import read_notes

_DANCES = ("hpps", "morris", "reels")
_FOLDS, _SEEDS = 5, 3
_DEFAULT, _PAPER = replace(NAMED["default"], only_four_four=True), NAMED["paper"]
_SYSTEMS = {
    "one HMM, absolute pitch": replace(_PAPER, size=(1, 1)),
    "the paper's settings": _PAPER,
    "default, but absolute pitch": replace(_DEFAULT, pitch="absolute"),
    "default, but the winner by rhythm": replace(_DEFAULT, winner="rhythm"),
    "default": _DEFAULT,
}
_CHORDS = ("C Am F G", "Em C G D", "Dm Gm A7 Dm", "Eb Cm Fm7 Bb7")
_MELODIES, _BARS = 40, 16


def report(data: Path, scratch: Path) -> Iterator[str]:
    tunes, dances = four_four_tunes(data)
    places = np.arange(len(dances)) - np.searchsorted(dances, dances)
    folds = np.where(places % 2, places // 2 % _FOLDS, -1)
    counts = ", ".join(
        f"{n} {d}" for d, n in zip(_DANCES, np.bincount(dances[folds >= 0]), strict=True)
    )

    @cache
    def bars_for(settings: Settings) -> BarTable:
        return joined([cut_bars(tune, settings)[0] for tune in tunes])

    yield (
        f"| unseen tunes ({counts}), mean of {_SEEDS} seeds | bits a bar | balanced accuracy "
        "| each dance | without the tune's length | labels shuffled "
        "| likeness of neighbours, of distant nodes |"
    )
    yield "|---|--:|--:|--:|--:|--:|--:|"
    for name, settings in _SYSTEMS.items():
        bars = bars_for(replace(settings, size=None, winner="melody"))
        runs = [_unseen(bars, dances, folds, replace(settings, seed=n)) for n in range(_SEEDS)]
        cost, by_spread, control, near, far, *recalls = np.mean(runs, axis=0)
        yield (
            f"| {name} | {cost:.2f} | {np.mean(recalls):.2f} "
            f"| {', '.join(f'{recall:.2f}' for recall in recalls)} | {by_spread:.2f} "
            f"| {control:.2f} | {f'{near:.2f}, {far:.2f}' if near else ''} |"
        )
    bars = bars_for(_DEFAULT)
    key_bits = np.log2(12) * len(tunes) / np.count_nonzero(~bars.repeats)
    yield ""
    yield (
        f"The last two rows are given the keys. Naming one for each tune would add {key_bits:.2f} "
        "bits a bar, and naming its changes of key a little more."
    )
    yield ""
    yield from _generated(_trained(bars, dances, _DEFAULT), tunes)
    yield ""
    yield _melodies_found(data / "rwc-pop/test")


def four_four_tunes(data: Path) -> tuple[list[NoteTable], Ints]:
    """The tunes, dance by dance, and each one's dance."""
    found = [
        (tune, number)
        for number, dance in enumerate(_DANCES)
        for path in sorted((data / "nottingham/tune").glob(f"{dance}*.mid"))
        if (tune := read_notes(path)).timeline.metre == (4, 4)
    ]
    return [tune for tune, _ in found], np.array([dance for _, dance in found])


def _trained(bars: BarTable, dances: Ints, settings: Settings) -> TrainedMap:
    names = [_DANCES[dance] for dance in dances]
    return train_map(bars, names, names, LeftOut(), settings)


def _unseen(bars: BarTable, dances: Ints, folds: Ints, settings: Settings) -> list[float]:
    """Bits; balanced accuracy without lengths, and with shuffled labels; likeness; recalls."""
    random = np.random.default_rng(settings.seed)
    costs, guesses, likeness = [], np.zeros((3, len(dances)), int), []
    for fold in range(_FOLDS):
        held = folds[bars.pieces] == fold
        trained = _trained(bars.select(~held), dances, settings)
        nodes, described = trained.nodes, features(trained.nodes, bars.select(held))
        seen, new = trained.bars.select(~trained.bars.repeats), bars.select(held & ~bars.repeats)
        trials = (
            (trained.classifier, described),
            (regression(spreads(nodes, seen), trained.genres), spreads(nodes, new)),
            (fit_classifier(nodes, trained.bars, random.permutation(trained.genres), 0), described),
        )
        for row, (classifier, given) in zip(guesses, trials, strict=True):
            assert classifier
            row[folds == fold] = classifier.scores(given).argmax(axis=1)
        costs.append(bits(trained, new))
        likeness.append(trained.likeness or (0, 0))
    recalls, *others = (
        [np.mean(row[(folds >= 0) & (dances == dance)] == dance) for dance in range(len(_DANCES))]
        for row in guesses
    )
    return [np.concatenate(costs).mean(), *np.mean(others, axis=1), *np.mean(likeness, 0), *recalls]


def _generated(trained: TrainedMap, tunes: list[NoteTable]) -> Iterator[str]:
    composer = som.Map(trained, [])
    steps = np.concatenate([np.abs(np.diff(tune.notes["pitch"])) for tune in tunes])
    yield "| bars | notes a bar | mean leap in semitones | chord tones on beats 1 and 3 |"
    yield "|---|--:|--:|--:|"
    yield f"| training | {trained.bars.counts.mean():.2f} | {steps.mean():.2f} | |"
    for method in ("sample", "viterbi"):
        for fitted in (False, True):
            rows = []
            for seed in range(_MELODIES):
                chords = _CHORDS[seed % len(_CHORDS)]
                given = {"chords": chords} if fitted else {"key": chords.split()[0]}
                melody = composer.generate(_BARS, method=method, seed=seed, **given)  # type: ignore[arg-type]
                rows.append(_measures(np.array(melody.notes), chords))
            notes, leap, tones = np.mean(rows, axis=0)
            how = "with the chords" if fitted else "given only their key"
            yield f"| {method}, {how} | {notes:.2f} | {leap:.2f} | {100 * tones:.0f}% |"


def _measures(notes: Floats, chords: str) -> tuple[float, float, float]:
    cycle = [Chord.parse(name).pitch_classes for name in chords.split()]
    strong = [(int(onset // 4), pitch % 12) for onset, _, pitch in notes if onset % 2 == 0]
    tones = np.mean([pitch in cycle[bar % len(cycle)] for bar, pitch in strong])
    return len(notes) / _BARS, np.abs(np.diff(notes[:, 2])).mean(), float(tones)


def _melodies_found(folder: Path) -> str:
    right = []
    for table in map(read_notes, sorted(folder.glob("*.mid"))):
        named = [bool(re.match("melo", name, re.IGNORECASE)) for name in table.part_names]
        if any(named):
            nameless = replace(table, part_names=("",) * len(named))
            right.append(named[melody_notes(nameless)["part"][0]])
    return (
        f"With the tracks' names hidden, the melody's track is found in {sum(right)} of "
        f"{len(right)} band arrangements (rwc-pop)."
    )
