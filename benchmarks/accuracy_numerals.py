"""Given the analysts' own chords and keys, how often is our numeral theirs?

This measures the naming alone, on the training pieces, with no decoding.
"""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from music21 import roman
from music21.exceptions21 import Music21Exception

from chordpath_core.theory.chord import Chord
from chordpath_core.theory.key import Key
from chordpath_core.theory.pitch import PitchName
from chordpath_core.theory.quality import semitones
from chordpath_core.theory.roman import numerals
from chordpath_core.theory.vocabulary import load_vocabulary

_BAR = re.compile(r"m\d+[a-h]? (?!=)")  # not a variant, nor a copy of other bars
_KEY = re.compile(r"[A-Ga-g][b#]*:")
_NUMERAL = re.compile(r"[b#]*[iIvV]|N(?!C)|Cad|Ger|It|Fr")
_QUALITIES = {
    semitones(quality): quality
    for quality in ("9", "7(b9)", *(chord.quality for chord in load_vocabulary("full") if chord))
}


def report(data: Path, scratch: Path) -> Iterator[str]:
    pairs = list(compared(data / "when-in-rome" / "train"))
    same = sum(meaning(theirs, key) == meaning(ours, key) for key, theirs, ours, _ in pairs)
    yield "| numerals from true chords and keys | chords | same as the analyst's |"
    yield "|---|--:|--:|"
    yield f"| when-in-rome, train | {len(pairs):,} | {100 * same / len(pairs):.1f} |"


def compared(folder: Path) -> Iterator[tuple[Key, str, str, str]]:
    """The key, the analyst's numeral, ours, and the analyst's next."""
    for path in sorted(folder.glob("*.rntxt")):
        read = [
            (key, figure, *sound)
            for key, figure in _figures(path)
            if (sound := _sound(figure, key))
        ]
        keys, figures, chords, sounding = zip(*read, strict=True) if read else [()] * 4
        ours = numerals(chords, keys, sounding)
        yield from zip(keys, figures, map(str, ours), [*figures[1:], ""], strict=False)


@cache
def meaning(figure: str, key: Key) -> object:
    """The same for two ways to write one reading: `V6/5` and `V65`, or `I64` and `Cad64`."""
    parsed = _parsed(figure, key)
    applied_to = parsed.secondaryRomanNumeral
    return (
        parsed.romanNumeralAlone.upper(),
        frozenset(parsed.pitchClasses),
        parsed.bass().pitchClass,
        applied_to.root().pitchClass if applied_to else None,
    )


def _figures(path: Path) -> Iterator[tuple[Key, str]]:
    key = None
    for line in filter(_BAR.match, path.read_text(encoding="utf-8").splitlines()):
        for word in line.split()[1:]:
            if _KEY.fullmatch(word):
                key = Key.parse(word[0].upper() + word[1:-1] + "m" * word[0].islower())
            elif key and _NUMERAL.match(word):
                yield key, word


@cache
def _parsed(figure: str, key: Key) -> roman.RomanNumeral:
    tonic = key.tonic.letter + "#" * key.tonic.alter + "-" * -key.tonic.alter
    as_in_romantext = roman.Minor67Default.CAUTIONARY
    return roman.RomanNumeral(
        figure,
        tonic if key.mode == "maj" else tonic.lower(),
        sixthMinor=as_in_romantext,
        seventhMinor=as_in_romantext,
    )


@cache
def _sound(figure: str, key: Key) -> tuple[Chord, frozenset[int]] | None:
    """The chord and its notes; None for a misprint or a quality that no model names."""
    try:
        parsed = _parsed(figure, key)
    except Music21Exception:
        return None
    notes = frozenset(parsed.pitchClasses)
    if parsed.romanNumeralAlone in ("It", "Ger", "Fr"):  # a decoder names these by their sound
        home = parsed.secondaryRomanNumeral
        root = (PitchName.parse(home.root().name.replace("-", "b")) if home else key.tonic).above(
            "b6"
        )
        quality = "7(*5,b5)" if parsed.romanNumeralAlone == "Fr" else "7"
    else:
        root = PitchName.of(parsed.root().step, int(parsed.root().alter))
        quality = _QUALITIES.get(frozenset((note - root.pitch_class) % 12 for note in notes), "")
    if not quality:
        return None
    bass = PitchName.of(parsed.bass().step, int(parsed.bass().alter))
    return Chord.parse(f"{root}:{quality}/{bass}"), notes
