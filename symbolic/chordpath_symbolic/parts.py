"""Choosing the parts to analyse, by number or name."""

import re
from collections.abc import Iterable, Sequence

import numpy as np

from chordpath_core.errors import ChordpathError
from chordpath_symbolic.notes import Instrument, NoteTable

Parts = str | int | Iterable[str | int]

_LISTED = 40  # parts in a message: a large orchestra
_NUMBERS = re.compile(r"([0-9]{1,9})(?:\.([0-9]{1,9})|\s*-\s*([0-9]{1,9}))?")


def select_parts(table: NoteTable, parts: Parts | None) -> NoteTable:
    """The piece with only the notes of these parts: "1,3", "2-4", "piano" or a list of such.

    A part is an instrument of a score, with all its staves, or a track of a MIDI file, counted
    from 1. "1.2" is the second staff of the first part. A name chooses every part so called, in
    any case, or failing that every part whose name holds those words.
    """
    if parts is None:
        return table
    instruments = table.instruments or tuple(
        Instrument(name, (index,)) for index, name in enumerate(table.part_names)
    )
    chosen: set[int] = set()
    for wanted in _items(parts, instruments):
        found = _numbered(wanted, instruments) or _named(wanted, instruments)
        if not found:
            raise ChordpathError(f"there is no part {wanted[:60]!r}; {_listing(instruments)}")
        chosen.update(staff for instrument in found for staff in instrument.staves)
    kept = np.isin(table.notes["part"], list(chosen))
    if not kept.any():
        raise ChordpathError(f"the chosen parts have no pitched notes; {_listing(instruments)}")
    return table.select(kept)


def _items(parts: Parts, instruments: Sequence[Instrument]) -> list[str]:
    if isinstance(parts, str):
        is_one_name = parts.casefold() in (part.name.casefold() for part in instruments)
        parts = [parts] if is_one_name else parts.split(",")  # a name may hold a comma
    elif not isinstance(parts, Iterable):
        parts = [parts]
    items = [text for item in parts if (text := str(item).strip())]
    if not items:
        raise ChordpathError(f"no part is chosen; {_listing(instruments)}")
    return items


def _numbered(wanted: str, instruments: Sequence[Instrument]) -> Sequence[Instrument]:
    if not (match := _NUMBERS.fullmatch(wanted)):
        return []
    first, last = int(match[1]), int(match[3] or match[1])
    if not 1 <= first <= last <= len(instruments):
        return []
    if match[2] is None:
        return instruments[first - 1 : last]
    name, staves = instruments[first - 1]
    staff = int(match[2])
    return [Instrument(name, (staves[staff - 1],))] if 1 <= staff <= len(staves) else []


def _named(wanted: str, instruments: Sequence[Instrument]) -> Sequence[Instrument]:
    words = _words(wanted)
    if _NUMBERS.fullmatch(wanted) or words.isspace():  # or 3 would choose "Horn 3"
        return []
    return [part for part in instruments if _words(part.name) == words] or [
        part for part in instruments if words in _words(part.name)
    ]


def _words(name: str) -> str:
    """Without case or punctuation, and with a space on each side of every word."""
    return " " + " ".join(re.findall(r"\w+", name.casefold())) + " "


def _listing(instruments: Sequence[Instrument]) -> str:
    if not instruments:
        return "the music has no parts"
    names = (
        f"{number} {part.name[:40] or '(no name)'}"
        for number, part in enumerate(instruments[:_LISTED], 1)
    )
    return "the parts are " + ", ".join(names) + (", ..." if len(instruments) > _LISTED else "")
