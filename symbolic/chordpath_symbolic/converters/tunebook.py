"""Scores made by a converter: numbering their bars, and joining several into one."""

import re
from collections.abc import Sequence
from copy import deepcopy

from lxml import etree
from lxml.builder import E

from chordpath_symbolic.musicxml.container import Element, parse_score
from chordpath_symbolic.musicxml.part import Measure
from chordpath_symbolic.musicxml.reader import read_parts, title_of
from chordpath_symbolic.score import TOLERANCE_QUARTERS
from chordpath_symbolic.tempo import DEFAULT_QUARTERS_A_MINUTE

NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")  # characters that it cannot hold
# What belongs to one piece alone, and would be wrong at the head of the book.
_OF_ONE_PIECE = (
    *("work", "movement-number", "movement-title"),
    *("score-instrument", "midi-instrument", "measure"),
)


def number_bars(root: Element) -> None:
    """Count as a musician does: a pickup is bar 0, and a bar split by a repeat sign is one."""
    for part in read_parts(root):
        number, missing = 0, 0.0  # quarters, from the bar before
        for index, measure in enumerate(part.measures):
            bar = measure.bar
            short_by = 4 * bar.numerator / bar.denominator - bar.length
            is_pickup = not index and len(part.measures) > 1 and short_by > TOLERANCE_QUARTERS
            if is_pickup or abs(bar.length - missing) < TOLERANCE_QUARTERS:
                measure.element.set("implicit", "yes")
                missing = 0.0
            else:
                number, missing = number + 1, short_by
            measure.element.set("number", str(number))


def joined(scores: Sequence[bytes]) -> bytes:
    """Each starts a new system under its title. A part that a piece lacks rests through it."""
    roots = [parse_score(xml) for xml in scores]
    book = deepcopy(max(roots, key=lambda root: len(root.findall("part"))))
    etree.strip_elements(book, *_OF_ONE_PIECE)
    changed: set[tuple[int, str]] = set()  # what the last piece left set in each part
    for root in roots:
        etree.strip_elements(root, "instrument", "midi-instrument")
        parts = [part.measures for part in read_parts(root)]
        longest = max(parts, key=len, default=[])
        for index, target in enumerate(book.iterfind("part")):
            own = parts[index] if index < len(parts) else []
            measures = [*(m.element for m in own), *map(_resting, longest[len(own) :])]
            if measures:
                heading = [] if index else _heading(title_of(root))
                measures[0][:0] = [*heading, *_resets(measures, index, changed)]
            target.extend(measures)
    return etree.tostring(book, encoding="UTF-8", xml_declaration=True, pretty_print=True)


def _heading(title: str) -> list[Element]:
    words = E.words(title, {"font-weight": "bold"})
    heading = [E.direction(E("direction-type", words), placement="above")] if title else []
    return [E.print({"new-system": "yes"}), *heading]


def _resets(measures: list[Element], part: int, changed: set[tuple[int, str]]) -> list[Element]:
    """Undo the tempo, transposition and clef of the piece before, unless this one has its own."""
    defaults = {
        ".//sound[@tempo]": E.sound(tempo=f"{DEFAULT_QUARTERS_A_MINUTE:g}"),
        "attributes/transpose": E.attributes(E.transpose(E.chromatic("0"))),
        "attributes/clef": E.attributes(E.clef(E.sign("G"), E.line("2"))),
    }
    resets = []
    for path, default in defaults.items():
        if (part, path) in changed and measures[0].find(path) is None:
            resets.append(default)
        changed.discard((part, path))
        if any(measure.find(path) is not None for measure in measures):
            changed.add((part, path))
    return resets


def _resting(beside: Measure) -> Element:
    divisions = beside.spots[0].divisions if beside.spots else 1
    signatures = [deepcopy(beside.element.find(f"attributes/{tag}")) for tag in ("key", "time")]
    return E.measure(
        E.attributes(E.divisions(f"{divisions:.0f}"), *(s for s in signatures if s is not None)),
        E.note(E.rest(), E.duration(f"{round(beside.bar.length * divisions)}")),
        dict(beside.element.attrib),
    )
