"""Editing a score's own bytes, since an XML library would write them out differently."""

import io
import re
import zipfile
from collections.abc import Collection, Mapping
from copy import copy

from chordpath_core.errors import ChordpathError
from chordpath_core.io.archive import read_member
from chordpath_symbolic.musicxml import container as musicxml_file
from chordpath_symbolic.musicxml.container import Element
from chordpath_symbolic.writeback.changes import spliced

_SKIPPED = r"!--.*?-->|!\[CDATA\[.*?\]\]>|\?.*?\?>"  # what may hold text that looks like a tag
_EMPTY_ELEMENT = re.compile(r"<[^>]*/>")
_MEDIA_TYPE = "application/vnd.recordare.musicxml"


def edited(
    xml: bytes,
    root: Element,
    before: Mapping[Element, str],
    at_the_end: Mapping[Element, str],
    removed: Collection[Element],
) -> bytes:
    """With text put in front of some elements and last inside others, and with some cut out."""
    codec = _wide_codec(xml) or "latin-1"  # which gives back any other encoding byte for byte
    text = xml.decode(codec, "surrogatepass")
    closed = {str(element.tag) for element in (*at_the_end, *removed)}
    tags = {"note", *closed, *(str(element.tag) for element in before)}  # the fewer, the faster
    opening, closing = "|".join(sorted(tags)), "|".join(sorted(closed))
    markup = rf"<(?:{_SKIPPED}|({opening})(?=[\s/>])|/({closing})\s*>)"
    starts: list[int] = []
    latest: dict[str, int] = {}  # none of these elements holds another of its own kind
    end_tags: dict[int, tuple[int, int]] = {}
    for match in re.finditer(markup, text, re.DOTALL):
        if match[1]:
            starts.append(start := match.start())
            latest[match[1]] = start
        elif match[2] in latest:
            end_tags[latest[match[2]]] = match.span()
    elements = list(root.iter(*tags))
    if len(elements) != len(starts):
        raise ChordpathError("its encoding or its XML entities leave no safe place for symbols")
    places = dict(zip(elements, starts, strict=True))
    insertions = [(places[element], new) for element, new in before.items()]
    insertions += [(end_tags[places[element]][0], new) for element, new in at_the_end.items()]
    edits = [(at, at, new.encode("ascii", "xmlcharrefreplace").decode()) for at, new in insertions]
    for start in (places[element] for element in removed):
        empty = _EMPTY_ELEMENT.match(text, start)
        edits.append((start, empty.end() if empty else end_tags.get(start, (0, start))[1], ""))
    return spliced(text, edits).encode(codec, "surrogatepass")


def compressed(xml: bytes, original: bytes, /) -> bytes:
    """An .mxl archive of the score, with all the other members of the original if that is one."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        if musicxml_file.is_compressed(original):
            with musicxml_file.open_archive(original) as source:
                score = musicxml_file.score_member(source)
                archive.comment = source.comment
                for member in source.infolist():
                    data = xml if member is score else read_member(source, member)
                    archive.writestr(copy(member), data)
        else:
            container = (
                '<?xml version="1.0" encoding="UTF-8"?>\n<container><rootfiles>'
                f'<rootfile full-path="score.musicxml" media-type="{_MEDIA_TYPE}+xml"/>'
                "</rootfiles></container>\n"
            )
            archive.writestr(zipfile.ZipInfo("mimetype"), _MEDIA_TYPE)  # first, and not deflated
            for name, data in {
                musicxml_file.CONTAINER: container.encode(),
                "score.musicxml": xml,
            }.items():
                archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def _wide_codec(xml: bytes) -> str | None:
    for codec in ("utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be"):
        if xml.startswith(("\ufeff".encode(codec), "<".encode(codec))):
            return codec
    return None
