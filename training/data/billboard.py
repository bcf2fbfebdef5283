"""Billboard's songs as progressions, with the experts' bars, metres and tonics."""

import re
from functools import cache
from pathlib import Path

import numpy as np

from chordpath_core.theory.chord import NO_CHORD, Chord
from chordpath_core.theory.pitch import PitchName
from training.data.scales import likeliest_scale
from training.synthesis.progressions import (
    Change,
    Metre,
    Progression,
    bars_of,
    from_changes,
    parse_chord,
)

_HEADING = re.compile(r"#\s*(metre|tonic):\s*(\S+)")
_PHRASE = re.compile(r"\|(.*)\|(?:\s*x(\d+))?")


@cache
def hit_progression(path: Path) -> Progression:
    """From a `.salami` file, in which a bar's symbols share it equally and a dot holds a chord."""
    headings, metres, now = {"metre": "4/4"}, list[Metre](), 0.0
    changes: list[tuple[float, Chord, int]] = []
    for line in path.with_suffix(".salami").read_text(encoding="utf-8").splitlines():
        if heading := _HEADING.match(line):
            headings[heading[1]] = heading[2]
        elif phrase := _PHRASE.search(line):
            tonic = PitchName.parse(headings["tonic"]).pitch_class
            for bar in phrase[1].split("|") * int(phrase[2] or 1):
                symbols = bar.split()
                metre = symbols.pop(0).strip("()") if "(" in bar[:2] else headings["metre"]
                numerator, denominator = map(int, metre.split("/"))
                length = 4 * numerator / denominator
                for place, symbol in enumerate(symbols):
                    if symbol != ".":
                        chord = NO_CHORD if symbol in ("*", "&pause") else parse_chord(symbol)
                        changes.append((now + length * place / len(symbols), chord, tonic))
                metres.append((numerator, denominator))
                now += length
    starts, chords, tonics = zip(*changes, strict=True)
    lengths = np.diff([*starts, now])
    keys = {
        tonic: likeliest_scale(tonic, chords, lengths * (np.array(tonics) == tonic))
        for tonic in set(tonics)
    }
    numerators, denominators = np.array(metres).T
    bars = bars_of(4 * numerators / denominators, numerators, denominators)
    return from_changes([Change(t, c, keys[tonic]) for t, c, tonic in changes], bars, "tonic")
