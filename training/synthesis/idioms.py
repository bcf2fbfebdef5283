"""Generated progressions whose tonic and scale are true by construction."""

from numpy.random import Generator

from chordpath_core.theory.key import SCALES, Key
from training.synthesis import stock
from training.synthesis.progressions import (
    Change,
    Metre,
    Progression,
    choose,
    from_changes,
    parse_chord,
    regular_bars,
)

Bar = list[str]

_METRES: list[Metre] = [*[(4, 4)] * 14, (3, 4), (3, 4), (3, 4), (6, 8), (12, 8), (2, 4), (2, 2)]
_LOOP_SCALES = (
    *["major"] * 7,
    *["minor"] * 5,
    *["dorian", "mixolydian"] * 3,
    *("lydian", "phrygian"),
)


def idiom(random: Generator, bars: int | None = None) -> Progression:
    """A blues, a loop or a jazz tune of about so many bars; by default from 3 to about 40."""
    return choose(random, [*[loop] * 7, blues, blues, jazz_tune])(random, bars)


def blues(random: Generator, bars: int | None = None) -> Progression:
    scale, form = choose(
        random,
        [
            *[("blues", stock.BLUES)] * 4,
            *[("blues", stock.JAZZ_BLUES), ("minor", stock.MINOR_BLUES)] * 2,
            *[("blues", (stock.OTHER_BLUES,))] * 2,
            ("major", stock.TRIAD_BLUES),
        ],
    )
    chorus = [bar for lines in form for bar in _bars(choose(random, lines))]
    return _song(_repeated(chorus, random, bars), scale, random)


def loop(random: Generator, bars: int | None = None) -> Progression:
    """One repeated phrase, or a verse and a chorus."""
    scale = choose(random, _LOOP_SCALES)
    phrase = _phrase(scale, random)
    if random.random() < 0.3:
        phrase = phrase * 2 + _phrase(scale, random) * 2
    return _song(_repeated(phrase, random, bars), scale, random)


def jazz_tune(random: Generator, bars: int | None = None) -> Progression:
    """Turnarounds and cadences, sometimes with a bridge in another key."""
    scale = choose(random, ["major", "major", "minor"])
    phrases = [_bars(choose(random, stock.JAZZ_PHRASES[scale])) for _ in range(3)]
    strain = phrases[0] + phrases[1] * (random.random() < 0.6)
    if random.random() < 0.6:
        return _song(_repeated(strain, random, bars), scale, random)
    bridge = phrases[2] * max(8 // len(phrases[2]), 1)
    song = _song(strain * 2 + bridge + strain, scale, random)
    start, end = song.bars.starts[[2 * len(strain), 2 * len(strain) + len(bridge)]]
    shift = choose(random, [5, 5, 7, 3, 4, 8, 1, 10])
    return song.with_changes(
        [
            Change(t, chord.transposed(shift), key.transposed(shift))
            if start <= t < end
            else Change(t, chord, key)
            for t, chord, key in song.changes
        ]
    )


def _phrase(scale: str, random: Generator) -> list[Bar]:
    if random.random() < 0.65:
        phrase = _bars(choose(random, stock.LOOPS[scale]))
    else:
        pool, tonic = stock.NEIGHBOURS[scale].split(), _tonic_chord(scale, random)
        others = [choose(random, pool) for _ in range(choose(random, [1, 3, 3, 3, 7]))]
        others[int(random.integers(len(others)))] = choose(random, pool[:2])
        # A mode is heard only if its tonic outweighs the relative major's.
        if len(others) > 1 and random.random() < (0.4 if scale in ("major", "minor") else 0.8):
            others.insert(choose(random, [0, len(others) // 2, len(others)]), tonic)
            others.remove(next((c for c in others if c not in (tonic, *pool[:2])), tonic))
        phrase = [[chord] for chord in (tonic, *others)]
    pace = random.random()
    if pace < 0.18:
        return [bar for bar in phrase for _ in range(2)] if max(map(len, phrase)) == 1 else phrase
    if pace < 0.3 and max(map(len, phrase)) == 1:
        return [one + other for one, other in zip(phrase[::2], phrase[1::2], strict=True)]
    return phrase


def _repeated(phrase: list[Bar], random: Generator, bars: int | None) -> list[Bar]:
    wanted = bars or choose(random, [3, 4, 8, 12, 16, 16, 24, 32, 40])
    return phrase * max(round(wanted / len(phrase)), 1 if len(phrase) > 2 else 2)


def _song(bars: list[Bar], scale: str, random: Generator) -> Progression:
    if len(bars) > 10 and random.random() < 0.08:  # it comes in part of the way through
        bars = bars[int(random.integers(1, 4)) :]
    if random.random() < 0.5:
        home = (c for bar in bars for c in bar if str(parse_chord(c).root) == "C" and "/" not in c)
        bars = bars + [[next(home, _tonic_chord(scale, random))]] * choose(random, [1, 1, 2])
    key = Key.in_scale(0, scale)
    changes = [
        Change(4 * (number + place / len(bar)), parse_chord(name), key)
        for number, bar in enumerate(bars)
        for place, name in enumerate(bar)
    ]
    song = from_changes(changes, regular_bars(len(bars), (4, 4)), "scale")
    return song.in_metre(choose(random, _METRES)).transposed(int(random.integers(12)))


def _tonic_chord(scale: str, random: Generator) -> str:
    if SCALES[scale][0] == "min":
        return choose(random, ["Cm", "Cm", "Cm7"])
    return choose(random, ["C", "C", "C", "C7" if scale in ("blues", "mixolydian") else "Cmaj7"])


def _bars(text: str) -> list[Bar]:
    return [bar.split() for bar in text.split("|")]
