"""What follows the root of a lead-sheet name: `m7b5`, `6/9`, `13sus4`.

A suffix is a run of words (`m`, `maj`, `dim`, `sus`, `alt`) and degrees (`7`, `b9`, `add11`,
`no3`). The first plain number stacks thirds up to itself, and each later degree changes one note.
"""

import re
from functools import lru_cache

from chordpath_core.errors import ChordpathError
from chordpath_core.theory.pitch import degree_number
from chordpath_core.theory.quality import degrees, from_degrees, in_order

_NUMBER = "(?:13|11|[1-79])"
_LATE_SIGN = r"(?:(?:(?<=5)\+|(?<=[59])[b#-])(?![\db#]))"  # as in `7/5+`; but `9+` is augmented
# Each word in the ways that people type it. Case matters only to a lone `m` or `M`.
_WORDS = {
    "add": rf"(?i:add)\(?(?:bb|##|[b#+-])?{_NUMBER}",
    "omit": rf"(?i:omit|no)(?:b{{1,2}}|#)?{_NUMBER}(?:rd|th)?",
    "sus": r"(?i:sus)(?:24|42|2|4)?",
    "half_diminished": r"[øØ∅]|(?i:hdim)|^h(?=7|9)",
    "dim": r"(?i:dim(?:inished)?)|[°º˚o]|^0(?=7)",
    "aug": r"(?i:aug(?:mented)?)",
    "alt": r"(?i:alt)\.?",
    "dominant": r"(?i:dom(?:inant)?)",
    "triangle": r"[Δ△∆^]",
    "major": r"(?i:major|maj|ma(?!dd|lt))|M(?![iI])|j",
    "minor": r"(?i:minor|min(?!o\d)|mi)|m|^-(?!5)",
    # `+7` and `+9` open the name of an augmented chord; further on, a sign belongs to its degree.
    "degree": rf"(?:bb|##|[b#-]|(?<!^)\+|\+(?=5))?{_NUMBER}{_LATE_SIGN}?",
    "plus": r"\+",
    "open": r"\(",
    "separator": r"[),/]",
}
_QUALITY_WORDS = {"minor", "major", "dim", "aug", "plus"}  # each may come once
_TOKEN = re.compile("|".join(f"(?P<{kind}>{pattern})" for kind, pattern in _WORDS.items()))
_SIGNS = str.maketrans({"+": "#", "-": "b", "(": ""})
_DASHES = str.maketrans(dict.fromkeys("\N{MINUS SIGN}\N{EN DASH}\N{EM DASH}", "-"))
_BASS_ALONE = "(bass)"
_STACKS = {"7": "", "9": "9", "11": "9 11", "13": "9 11 13"}
_THIRDS = {"b3", "3"}


@lru_cache(maxsize=1024)
def from_suffix(text: str) -> str:
    """The Harte quality of a lead-sheet suffix.

    >>> [from_suffix(text) for text in ("m7-5", "6/9", "13b9", "7alt")]
    ['hdim7', 'maj6(9)', '7(b9,13)', 'aug(b7,#9)']
    """
    if text in (_BASS_ALONE, _BASS_ALONE[1:-1]):
        return "1"
    tokens = _tokens(text.translate(_DASHES))
    if [word for _, word in tokens if word not in "()"] == ["5"]:
        return "5"
    kinds = {kind for kind, _ in tokens}
    stacked = _stacked_number(tokens)
    notes = _stack(kinds, tokens.pop(stacked)[1] if stacked is not None else "")
    implied = set(notes)
    for kind, word in tokens:
        notes = _changed(notes, kind, word, implied)
    if not notes:
        raise ChordpathError(f"{text!r} leaves no notes")
    if {"11", "13"} <= implied and (notes & {"b9", "#9"} or not notes & _THIRDS):
        notes.discard("11")  # nobody plays it in 13b9, and in 13sus4 it is the fourth
    return from_degrees(frozenset(notes))


def _tokens(text: str) -> list[tuple[str, str]]:
    tokens = [(str(match.lastgroup), match[0]) for match in _TOKEN.finditer(text)]
    whole = "".join(word for _, word in tokens) == text and not text.endswith(("/", ","))
    words = [kind for kind, _ in tokens if kind in _QUALITY_WORDS]
    if not whole or text.count("(") != text.count(")") or len(words) > len(set(words)):
        raise ChordpathError(f"{text!r} is not a chord quality")
    return tokens


def _stacked_number(tokens: list[tuple[str, str]]) -> int | None:
    """Where the 7 of `m7` or the 9 of `m(maj9)` stands. The 9 of `m(9)` or `69` is only added."""
    previous = ""
    for index, (kind, word) in enumerate(tokens):
        if kind == "degree" and word.isdigit():
            apart = previous in ("open", "separator", "degree")
            if word == "7" or (word in _STACKS and not apart):
                return index
        previous = kind
    return None


def _stack(kinds: set[str], number: str) -> set[str]:
    """The triad that the words name, with the thirds above it up to the number."""
    diminished = kinds & {"dim", "half_diminished"}
    third = "b3" if diminished or "minor" in kinds else "3"
    fifth = "b5" if diminished else "#5" if kinds & {"aug", "plus"} else "5"
    if not number and not kinds & {"half_diminished", "triangle", "alt", "dominant"}:
        return {"1", third, fifth}
    seventh = "7" if kinds & {"major", "triangle"} else "bb7" if "dim" in kinds else "b7"
    return {"1", third, fifth, seventh, *_STACKS[number or "7"].split()}


def _changed(notes: set[str], kind: str, word: str, implied: set[str]) -> set[str]:
    if kind == "sus":
        return notes - _THIRDS | set(word[3:] or "4")
    if kind == "alt":  # it stands for any altered fifth and ninth, and these are the usual two
        return notes - {"5", "9"} | {"#5", "#9"}
    if kind == "omit":
        number = int(re.sub(r"\D", "", word))
        return {note for note in notes if degree_number(note) != number}
    if kind == "add":
        return notes | {_as_extension(word[3:].translate(_SIGNS), notes)}
    if kind != "degree" or word == "5" or (word == "7" and "7" in notes):  # as in `m9maj7`
        return notes
    if word in ("1", "3", "7"):
        raise ChordpathError(f"its {word} adds nothing")
    degree = word.translate(_SIGNS)
    if not degree[-1].isdigit():  # `5+`
        degree = degree[-1] + degree[:-1]
    if degree == "4":
        return notes - _THIRDS | {"4"}
    if degree == "#7":
        degree = "7"
    degree = _as_extension(degree, notes)
    return notes - ({str(degree_number(degree))} & implied) | {degree}


def _as_extension(degree: str, notes: set[str]) -> str:
    """A second beside a third is a ninth, and a sixth beside a seventh a thirteenth."""
    number = degree_number(degree)
    compound = notes & {"b7", "7"} if number == 6 else number in (2, 4) and notes & _THIRDS
    return degree[:-1] + str(number + 7) if compound else degree


@lru_cache(maxsize=1024)
def suffix(quality: str) -> str:
    """What a fake book prints after the root, in ASCII.

    >>> [suffix(quality) for quality in ("maj6(9)", "minmaj7(9)", "sus4(b7,9)", "aug(b7,#9)")]
    ['6/9', 'm(maj9)', '9sus4', '7#5#9']
    """
    notes = set(degrees(quality))
    if notes in ({"1"}, {"1", "5"}):
        return "5" if "5" in notes else _BASS_ALONE

    def take(*choices: str) -> str:
        found = next((degree for degree in choices if degree in notes), "")
        notes.discard(found)
        return found

    root, third, fifth = take("1"), take("3", "b3", "4", "2"), take("5", "b5", "#5")
    diminished = (third, fifth) == ("b3", "b5") and "b7" not in notes
    seventh = take("b7", "7", *["bb7"] * diminished)
    if not seventh:
        number = "" if diminished or not take("6") else "6/9" if take("9") else "6"
    elif "13" in notes and notes & {"b9", "9", "#9"}:
        number, _, _ = take("13"), take("11"), take("9")
    else:
        number = "7" if not take("9") else take("11") or "9"

    head = "dim" if diminished else "m" if third == "b3" else ""
    if not number and (third, fifth) == ("3", "#5"):
        head = "aug"
    if seventh == "7":
        number = f"(maj{number})" if head else f"maj{number}"
    stem = head + number + (f"sus{third}" if third in ("2", "4") else "")

    altered = [fifth] if fifth in ("b5", "#5") and head not in ("dim", "aug") else []
    if seventh:
        plain = degrees(quality)
        tensions = [note for note in ("b9", "#9", "#11", "b13") if note[1:] not in plain]
        altered += filter(None, map(take, tensions))
    words = [f"add{note}" for note in in_order(notes)]
    words += [f"no{step}" for step, note in ((1, root), (3, third), (5, fifth)) if not note]
    if stem[-1:].isdigit() and "sus" not in stem:
        stem += "".join(altered)
    else:
        words = altered + words
    if not stem and len(words) == 1 and words[0].startswith("add"):
        return words[0]
    return f"{stem}({','.join(words)})" if words else stem
