"""Melodies from a map: a chain of nodes, a rhythm from each node, and then pitches for them all."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from chordpath.som import grid
from chordpath.som.harmony import Harmony, key_of_notes
from chordpath.som.training import LAST_RADIUS, Node, TrainedMap, neighbourhood_sums
from chordpath_core import hmm
from chordpath_core.arrays import Floats, Ints, log, run_starts, softmax
from chordpath_core.hmm.emissions import draw
from chordpath_core.theory.key import Key

Random = np.random.Generator

_VOICE = np.arange(59, 79)  # B3 to F#5, an octave and a fifth
_LEAPS = np.abs(np.subtract.outer(_VOICE, _VOICE))
# A step costs nothing, a repeated note as much as a third, and a leap more the wider it is.
_LEAP_LOG_SCORES = -0.3 * np.where(_LEAPS == 0, 2, np.maximum(_LEAPS - 2, 0))
# Samples are drawn from the probabilities to this power. At 1, the smoothing that lets a node
# accept any bar would also have it play stray notes.
_SHARPNESS = 1.5
_PHRASE_BARS = 4
_OTHER_MODE = 0.03  # the weight of major bars in a minor tune, and of minor ones in a major tune
_FLOOR = 0.01  # of one bar: what was never seen stays possible, in case the chords demand it
_CLOSE_ON_TONIC = 1000.0


@dataclass(frozen=True)
class ComposedBar:
    node: Node
    metre: grid.Metre
    harmony: Harmony
    ticks: tuple[int, ...]
    pitches: tuple[int, ...]  # MIDI note numbers

    @property
    def ends(self) -> tuple[int, ...]:
        """A note lasts until the next onset, or the barline."""
        return (*self.ticks[1:], grid.bar_ticks(self.metre))


def compose(
    trained: TrainedMap,
    harmonies: Sequence[Harmony],
    metre: grid.Metre,
    path: Sequence[int] | None,
    *,
    viterbi: bool,
    seed: int,
) -> list[ComposedBar]:
    """A bar over each harmony. Without a path of nodes, one is drawn from the training moves."""
    random = np.random.default_rng(seed)
    composer = _Composer(trained, metre, None if viterbi else random)
    nodes = composer.chain(harmonies, random) if path is None else path
    rhythms = [composer.rhythm(*pair) for pair in zip(nodes, harmonies, strict=True)]
    choices = np.concatenate([rows for _, rows in rhythms])
    if path is None and trained.settings.pitch == "key":
        last = harmonies[-1]
        chord = last.chords[-1][1] if last.chords else None
        choices[-1, ((chord and chord.root) or last.key.tonic).pitch_class] *= _CLOSE_ON_TONIC
    pitches = iter(_pitches(choices, composer.random))
    bars = [
        ComposedBar(trained.node(node), metre, harmony, ticks, tuple(next(pitches) for _ in ticks))
        for node, harmony, (ticks, _) in zip(nodes, harmonies, rhythms, strict=True)
    ]
    return _with_key_signature(trained, bars)


def node_melodies(trained: TrainedMap) -> list[ComposedBar]:
    """Each node's Viterbi melody, in the metre that is commonest around it."""
    composers = [_Composer(trained, metre, None) for metre in trained.nodes.states.metres]
    commonest = np.argmax([composer.note_counts.sum(axis=1) for composer in composers], axis=0)
    plain, bars = Harmony(Key.of(0, "maj")), []
    for node, composer in enumerate(composers[index] for index in commonest):
        ticks, choices = composer.rhythm(node, plain)
        pitches = tuple(_pitches(choices, None))
        bars.append(ComposedBar(trained.node(node), composer.metre, plain, ticks, pitches))
    return _with_key_signature(trained, bars)


class _Composer:
    """Works in one metre. With no `random` it takes the likeliest choice, by Viterbi."""

    def __init__(self, trained: TrainedMap, metre: grid.Metre, random: Random | None) -> None:
        self.trained, self.metre, self.random = trained, metre, random
        self.states = trained.nodes.states
        self.end = self.states.first_end + self.states.metres.index(metre)
        self.in_metre = (trained.bars.metres == metre).all(axis=1)
        on_grid = grid.admits_triplets(metre[1]) | (self.states.ticks % grid.SIXTEENTH == 0)
        self.playable = on_grid & (self.states.ticks < grid.bar_ticks(metre))
        # How many of the bars around each node have each number of notes.
        rows = self.in_metre & ~trained.bars.repeats
        won = np.zeros((len(trained.nodes), len(self.states.ticks) + 1))
        np.add.at(won, (trained.winners[rows], trained.bars.counts[rows]), 1)
        self.note_counts = self._around(won) + 1e-9 * won.sum(axis=0)

    def chain(self, harmonies: Sequence[Harmony], random: Random) -> list[int]:
        """Always sampled, since the likeliest chain would circle between two nodes."""
        bars, winners, count = self.trained.bars, self.trained.winners, len(self.trained.nodes)
        minor = 2 * sum(harmony.key.mode == "min" for harmony in harmonies) > len(harmonies)
        weights = self.in_metre * np.where(bars.minor == minor, 1, _OTHER_MODE)
        overall = np.bincount(winners, weights, count)
        used = np.flatnonzero(overall)
        shares = overall[used] / overall.sum()

        def log_odds(rows: Ints) -> Floats:
            """How much likelier each node is among these bars than among all."""
            seen = np.bincount(winners[rows], weights[rows], count)[used]
            return log((seen + _FLOOR * shares) / (seen.sum() + _FLOOR) / shares)

        moved, arrivals = np.zeros((count, count)), np.flatnonzero(bars.follows)
        np.add.at(moved, (winners[arrivals - 1], winners[arrivals]), weights[arrivals])
        moves = self._around(moved)[np.ix_(used, used)] + _FLOOR * shares
        firsts = run_starts(bars.pieces)
        places = (bars.numbers - bars.numbers[firsts][bars.pieces]) % _PHRASE_BARS
        in_phrase = np.array([log_odds(np.flatnonzero(places == n)) for n in range(_PHRASE_BARS)])
        scores = in_phrase[np.arange(len(harmonies)) % _PHRASE_BARS]
        scores[0] = log_odds(firsts)
        scores[-1] = log_odds(np.append(firsts[1:], len(bars)) - 1)
        if any(harmony.chords for harmony in harmonies):
            visits = self._visits()[used]
            fits = {
                harmony: (visits * log(self._choices(used, harmony).sum(axis=-1))).sum(axis=1)
                for harmony in dict.fromkeys(harmonies)
            }
            scores += [fits[harmony] for harmony in harmonies]
        log_moves = log(moves / moves.sum(axis=1, keepdims=True))
        return used[_path(log(shares), log_moves, scores, random)].tolist()  # type: ignore[no-any-return]

    def rhythm(self, node: int, harmony: Harmony) -> tuple[tuple[int, ...], Floats]:
        """A bar's ticks, and the weight of each pitch class at each.

        The number of notes is settled first: left free, the likeliest path has too few.
        """
        seen, choices = self.note_counts[node], self._choices(node, harmony)
        if self.random:
            count, fits = int(draw(seen, self.random)), choices.sum(axis=1)
        else:
            count, fits = round(seen @ np.arange(len(seen)) / seen.sum()), choices.max(axis=1)
        moves = _SHARPNESS * log(self.trained.nodes.square(node))
        scores = np.full((count + 1, len(moves)), -np.inf)
        scores[:-1, 1 : self.states.first_end] = _SHARPNESS * log(fits * self.playable)
        scores[-1, self.end] = 0
        places = _path(moves[0], moves, scores, self.random)[:-1] - 1
        return tuple(self.states.ticks[places].tolist()), choices[places]

    def _choices(self, nodes: int | Ints, harmony: Harmony) -> Floats:
        shift = 7 * harmony.key.signature if self.trained.settings.pitch == "key" else 0
        sounding = np.roll(self.trained.nodes.emissions[nodes], shift, axis=-1).astype(float)
        return harmony.fitted(sounding, self.states.ticks, self.metre)

    def _visits(self) -> Floats:
        """The chance that each node strikes a note at each place."""
        transitions = self.trained.nodes.transitions[:, :, : self.states.first_end]
        visits = transitions[:, 0].astype(float)
        for state in range(1, self.states.first_end):
            visits += visits[:, [state]] * transitions[:, state]
        return visits[:, 1:] * self.playable  # type: ignore[no-any-return]

    def _around(self, values: Floats) -> Floats:
        return neighbourhood_sums(values, self.trained.size, LAST_RADIUS)


def _pitches(choices: Floats, random: Random | None) -> list[int]:
    """A pitch class for each row of weights, and then the octaves that keep the leaps small."""
    middle = -0.01 * np.abs(_VOICE - _VOICE.mean())  # breaks the tie between octaves
    if random is None:
        classes = choices.argmax(axis=1)
    else:
        scores = _SHARPNESS * log(choices[:, _VOICE % 12])
        classes = _VOICE[_path(middle, _LEAP_LOG_SCORES, scores, random)] % 12
    octaves = log(classes[:, None] == _VOICE % 12).astype(float)
    return _VOICE[_path(middle, _LEAP_LOG_SCORES, octaves, None)].tolist()  # type: ignore[no-any-return]


def _path(start: Floats, moves: Floats, scores: Floats, random: Random | None) -> Ints:
    """The likeliest states, or states drawn in proportion to their likelihood. All are logs."""
    if random is None:
        return hmm.viterbi(start, moves, scores)[0]
    path: list[int] = []
    for ahead in scores + hmm.backward(moves, scores):
        path.append(int(draw(softmax(ahead + (moves[path[-1]] if path else start)), random)))
    return np.array(path)


def _with_key_signature(trained: TrainedMap, bars: list[ComposedBar]) -> list[ComposedBar]:
    """A map of absolute pitch has no key but the one that its notes suggest."""
    if trained.settings.pitch == "key" or any(bar.harmony.chords for bar in bars):
        return bars
    harmony = Harmony(key_of_notes([pitch % 12 for bar in bars for pitch in bar.pitches]))
    return [replace(bar, harmony=harmony) for bar in bars]
