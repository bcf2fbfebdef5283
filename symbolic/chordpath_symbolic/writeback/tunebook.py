"""Several exported scores as one, since a MusicXML file holds only one."""

from collections.abc import Sequence
from copy import deepcopy

from lxml import etree
from lxml.builder import E

from chordpath_symbolic.musicxml.container import Element, parse_score
from chordpath_symbolic.musicxml.part import Measure
from chordpath_symbolic.musicxml.reader import read_parts, title_of

_BOOK_TITLES = ("work", "movement-number", "movement-title")


def joined(scores: Sequence[bytes]) -> bytes:
    """Each starts a new system under its title. A part that a piece lacks rests through it."""
    roots = [parse_score(xml) for xml in scores]
    book = deepcopy(max(roots, key=lambda root: len(root.findall("part"))))
    etree.strip_elements(book, *_BOOK_TITLES, "measure")
    for root in roots:
        parts = [part.measures for part in read_parts(root)]
        longest = max(parts, key=len, default=[])
        for index, target in enumerate(book.iterfind("part")):
            own = parts[index] if index < len(parts) else []
            measures = [*(m.element for m in own), *map(_resting, longest[len(own) :])]
            if measures and not index:
                measures[0][:0] = _heading(title_of(root))
            target.extend(measures)
    return etree.tostring(book, encoding="UTF-8", xml_declaration=True, pretty_print=True)


def _heading(title: str) -> list[Element]:
    words = E.words(title, {"font-weight": "bold"})
    heading = [E.direction(E("direction-type", words), placement="above")] if title else []
    return [E.print({"new-system": "yes"}), *heading]


def _resting(beside: Measure) -> Element:
    divisions = beside.spots[0].divisions if beside.spots else 1
    signatures = [deepcopy(beside.element.find(f"attributes/{tag}")) for tag in ("key", "time")]
    return E.measure(
        E.attributes(E.divisions(f"{divisions:g}"), *(s for s in signatures if s is not None)),
        E.note(E.rest(), E.duration(f"{round(beside.bar.length * divisions)}")),
        dict(beside.element.attrib),
    )
