"""Humdrum kern as MusicXML, at the sounding pitch in which kern is written."""

import html
import math
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import groupby, pairwise
from typing import NamedTuple
from xml.sax.saxutils import escape

from lxml import etree
from music21.humdrum import instruments

from chordpath_core.errors import ChordpathError
from chordpath_core.io.files import decoded
from chordpath_symbolic.converters import kern_tokens, limits
from chordpath_symbolic.converters.kern_spines import Piece, Token, note_length, read_pieces
from chordpath_symbolic.converters.tunebook import NOT_XML, joined, number_bars
from chordpath_symbolic.musicxml.container import parse_score

Spine = list[Token]
Part = list[list[Spine]]  # staves from the top down, each of the spines that share it

_TWO_STAVES = frozenset({"piano", "forte", "cemba", "hpsi", "clavi", "organ", "arpa", "celest"})
_MAX_DIVISIONS = 10**9
_VOICES_A_STAFF = 4  # as notation programs number them


class _Bar(NamedTuple):
    start: Fraction
    end: Fraction
    opening: str  # the tokens of its barlines
    closing: str


def kern_to_musicxml(data: bytes) -> bytes:
    """One score, in which the movements of a file follow one another."""
    pieces = list(read_pieces(NOT_XML.sub(" ", decoded(data))))  # so that a limit is met early
    scores = [_score(piece) for piece in pieces if piece.end]
    if not scores:
        raise ChordpathError("the Humdrum file has no notes or rests")
    return scores[0] if len(scores) == 1 else joined(scores)


def _score(piece: Piece) -> bytes:
    parts, bars = _parts(piece), _bars(piece)
    texts = {token.text for spine in piece.spines.values() for token in spine if token.length}
    divisions = math.lcm(*(note_length(n).denominator for text in texts for n in text.split()))
    limits.check_count(divisions, _MAX_DIVISIONS, "divisions of a quarter note")
    limits.check_count(len(bars) * len(piece.spines), limits.MAX_KERN_TOKENS, "kern tokens")
    numbers = _numbers(bars)
    title, composer = (_reference(piece, key) for key in ("OTL", "COM"))
    credit = f'<identification><creator type="composer">{composer}</creator></identification>'
    xml = [
        '<score-partwise version="4.0">',
        f"<work><work-title>{title}</work-title></work>" if title else "",
        credit if composer else "",
        "<part-list>",
        *(_listed(part, f"P{number}") for number, part in enumerate(parts, 1)),
        "</part-list>",
    ]
    for number, part in enumerate(parts, 1):
        contents = _measures(part, bars, divisions, is_top=number == 1)
        measures = (f"<measure {n}>{c}</measure>" for n, c in zip(numbers, contents, strict=True))
        xml += [f'<part id="P{number}">', *measures, "</part>"]
    root = parse_score("".join([*xml, "</score-partwise>"]).encode())
    if not any(re.search(r"\d", bar.opening) for bar in bars):
        number_bars(root)
    return etree.tostring(root, encoding="UTF-8", xml_declaration=True, pretty_print=True)


def _reference(piece: Piece, key: str) -> str:
    """Older files write accents as HTML entities."""
    return escape(NOT_XML.sub(" ", html.unescape(piece.references.get(key, ""))))


def _interpretation(spine: Spine, pattern: str) -> str:
    """What the pattern's group finds in the first interpretation that it matches."""
    marks = (re.match(pattern, t.text) for t in spine if t.kind == "interpretation")
    return next((match[1] for match in marks if match), "")


def _parts(piece: Piece) -> list[Part]:
    """Neighbouring spines share a staff or a part if they say so, or if they are one keyboard."""

    def part_of(track: int) -> object:
        spine = piece.spines[track]
        code = _interpretation(spine, r"\*I([a-z]\w*)")
        return _interpretation(spine, r"\*(part\d+)") or (code if code in _TWO_STAVES else track)

    def staff_of(track: int) -> object:
        return _interpretation(piece.spines[track], r"\*(staff\d+)$") or track

    return [
        [[piece.spines[track] for track in staff] for _, staff in groupby(tracks, staff_of)]
        for _, tracks in groupby(sorted(piece.spines, reverse=True), part_of)
    ]


def _listed(part: Part, identifier: str) -> str:
    tokens = [token for staff in part for spine in staff for token in spine]
    name, sound = _interpretation(tokens, r'\*I"(.+)'), ""
    code = _interpretation(tokens, r"\*I([a-z]\w*)")
    with suppress(instruments.HumdrumInstrumentException):  # an unknown code, or none
        player = instruments.fromHumdrumInstrument(code)  # type: ignore[no-untyped-call]
        name = name or player.instrumentName or ""
        sound = (
            f'<score-instrument id="{identifier}-I"><instrument-name>{player.instrumentName}'
            f'</instrument-name></score-instrument><midi-instrument id="{identifier}-I">'
            f"<midi-program>{(player.midiProgram or 0) + 1}</midi-program></midi-instrument>"
        )
    return (
        f'<score-part id="{identifier}"><part-name>{escape(name)}</part-name>{sound}</score-part>'
    )


def _bars(piece: Piece) -> list[_Bar]:
    """Barlines with nothing between them, such as a repeat sign's two halves, are one."""
    marks = [(Fraction(0), ""), *piece.barlines, (piece.end, "")]
    lines = [(at, [text for _, text in same]) for at, same in groupby(marks, lambda mark: mark[0])]
    return [
        _Bar(start, end, " ".join(reversed(opening)), " ".join(closing))
        for (start, opening), (end, closing) in pairwise(lines)
    ]


def _numbers(bars: list[_Bar]) -> list[str]:
    """Each measure's attributes. One without a number is a pickup, or the rest of a split bar."""
    written = [re.search(r"\d{1,9}", bar.opening) for bar in bars]
    number = max(int(next(filter(None, written), "1")[0]) - 1, 0)
    attributes = []
    for index, match in enumerate(written):
        number = int(match[0]) if match else number
        counted = match or (number and not index)
        attributes.append(f'number="{number}"' + ("" if counted else ' implicit="yes"'))
    return attributes


def _measures(part: Part, bars: list[_Bar], divisions: int, *, is_top: bool) -> Iterator[str]:
    starts = [bar.start for bar in bars]
    # For each bar, the tokens by their staff, spine and voice.
    contents: list[defaultdict[tuple[int, int, int], Spine]] = [defaultdict(list) for _ in bars]
    for staff, spines in enumerate(part, 1):
        for order, spine in enumerate(spines):
            for token in spine:
                index = bisect_right(starts, token.onset) - 1
                while token.onset + token.length > bars[index].end:
                    head, token = kern_tokens.tied_over(token, bars[index].end)
                    contents[index][staff, order, token.voice].append(head)
                    index += 1
                is_tempo = token.text.startswith("*MM")  # which every spine repeats
                if not is_tempo or (is_top and staff == 1 and not order):
                    contents[index][staff, order, token.voice].append(token)
    for index, (bar, voices) in enumerate(zip(bars, contents, strict=True)):
        opening = _opening_attributes(voices, bar.start, None if index else (divisions, len(part)))
        left, right = kern_tokens.barlines_xml(bar.opening, bar.closing)
        yield left + opening + "".join(_voices(voices, bar, divisions)) + right


def _opening_attributes(
    voices: dict[tuple[int, int, int], Spine], start: Fraction, first: tuple[int, int] | None
) -> str:
    """All that the staves set on the barline; in the `first` bar, the divisions and staves too."""
    found: dict[tuple[int, int], str] = {}
    for (staff, _, _), tokens in sorted(voices.items(), reverse=True):
        for token in tokens:
            if token.length or token.onset != start:
                break
            if ranked := kern_tokens.attribute_xml(token.text, staff):
                found[ranked[0], staff if "<clef" in ranked[1] else 0] = ranked[1]
    if first:
        found[-1, 0] = f"<divisions>{first[0]}</divisions>"
        found[2, 0] = f"<staves>{first[1]}</staves>"
    return f"<attributes>{''.join(found[key] for key in sorted(found))}</attributes>" * bool(found)


def _voices(voices: dict[tuple[int, int, int], Spine], bar: _Bar, divisions: int) -> Iterator[str]:
    now, reach, voice = bar.start, bar.start, 0
    for (staff, _, _), tokens in sorted(voices.items()):
        voice = max(voice, _VOICES_A_STAFF * (staff - 1)) + 1
        beams = 0
        for token in tokens:
            if token.kind == "note":
                is_grace = not token.length
                xml = kern_tokens.notes_xml(
                    token, (voice, staff), divisions, beams * (not is_grace)
                )
                if not is_grace:
                    beams = max(beams + token.text.count("L") - token.text.count("J"), 0)
            elif ranked := kern_tokens.attribute_xml(token.text, staff):
                xml = f"<attributes>{ranked[1]}</attributes>" if token.onset > bar.start else ""
            else:
                xml = kern_tokens.direction_xml(token, staff)
            if xml:
                yield _step(token.onset - now, divisions) + xml
                now = token.onset + token.length
                reach = max(reach, now)
    if reach < bar.end:
        yield _step(bar.end - now, divisions)


def _step(quarters: Fraction, divisions: int) -> str:
    if not quarters:
        return ""
    tag = "forward" if quarters > 0 else "backup"
    return f"<{tag}><duration>{round(abs(quarters) * divisions)}</duration></{tag}>"
