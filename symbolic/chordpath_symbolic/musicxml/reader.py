"""Reading MusicXML into the note table."""

from collections.abc import Iterator

from chordpath_core.io.limits import check_bars
from chordpath_symbolic.barlines import differ, shared_lengths
from chordpath_symbolic.musicxml.container import Element, parse_score, score_bytes
from chordpath_symbolic.musicxml.part import Part
from chordpath_symbolic.musicxml.pedals import pedal_spans
from chordpath_symbolic.musicxml.players import Players
from chordpath_symbolic.notes import NoteTable, check_parts
from chordpath_symbolic.score import score_table


def read_musicxml(data: bytes) -> NoteTable:
    """The notes of a partwise or timewise score, plain or compressed."""
    root = parse_score(score_bytes(data))
    return parts_table(root, read_parts(root))


def read_parts(root: Element) -> list[Part]:
    """The parts from the top of the page down."""
    finale = "Finale" in root.findtext("identification/encoding/software", "")
    listed = {entry.get("id"): entry for entry in root.iterfind("part-list/score-part")}
    written = list(_measures_by_part(root))
    counts = {len(measures) for _, measures in written}
    check_parts(len(written))
    check_bars(max(counts, default=0))
    parts: list[Part] = []
    for identifier, _ in written:
        channel_above = parts[-1].players.last_channel if parts else None
        parts.append(Part(finale, Players(listed.get(identifier), channel_above)))
    if len(counts) == 1:
        _read_together(parts, [measures for _, measures in written])
    else:  # there is no telling which bars belong together
        for part, (_, measures) in zip(parts, written, strict=True):
            _read_together([part], [measures])
    staves = 0
    for part, (identifier, _) in zip(parts, written, strict=True):
        staves += max(part.staff_count, len(part.staves))
        check_parts(staves)
        _describe_staves(part, listed.get(identifier))
    return parts


def _read_together(parts: list[Part], measures: list[list[tuple[Element, str]]]) -> None:
    for index, column in enumerate(zip(*measures, strict=True)):
        lengths = [part.read_measure(*bar) for part, bar in zip(parts, column, strict=True)]
        if index + 1 < len(measures[0]) and differ(lengths):
            shared = shared_lengths([part.filling() for part in parts], first=not index)
            for part, length in zip(parts, shared, strict=True):
                part.move_barline(length)


def parts_table(root: Element, parts: list[Part]) -> NoteTable:
    longest = max(parts, key=lambda part: len(part.measures), default=Part())
    keyed = [part for part in parts if part.keys and any(s.notes for s in part.staves.values())]
    return score_table(
        staves=[staff for part in parts for _, staff in sorted(part.staves.items())],
        bars=[measure.bar for measure in longest.measures],
        tempos=[tempo for part in reversed(parts) for tempo in part.tempos],
        # Horns and trumpets are often written with no key signature, so prefer a part in C.
        keys=min(keyed, key=lambda part: part.fifths() != 0, default=Part()).keys,
        title=title_of(root),
    )


def title_of(root: Element) -> str:
    return root.findtext("work/work-title") or root.findtext("movement-title") or ""


def _measures_by_part(root: Element) -> Iterator[tuple[str | None, list[tuple[Element, str]]]]:
    if root.tag == "score-partwise":
        for part in root.iterfind("part"):
            yield part.get("id"), [(bar, bar.get("number", "")) for bar in part.iterfind("measure")]
        return
    parts: dict[str | None, list[tuple[Element, str]]] = {}
    for measure in root.iterfind("measure"):
        for part in measure.iterfind("part"):
            parts.setdefault(part.get("id"), []).append((part, measure.get("number", "")))
    yield from parts.items()


def _describe_staves(part: Part, entry: Element | None) -> None:
    """Give each staff what belongs to the whole instrument."""
    name = "" if entry is None else " ".join(entry.findtext("part-name", "").split())
    pedals = pedal_spans(part.pedal_marks)
    part.staves[1].has_symbols = any(mark.element.find("root") is not None for mark in part.marks)
    for number in {*part.staves, *range(1, part.staff_count + 1)}:
        staff = part.staves[number]
        staff.name, staff.joins_previous, staff.pedals = name, number > 1, pedals
