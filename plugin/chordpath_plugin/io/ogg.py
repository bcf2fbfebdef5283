"""The framing of an Ogg file (RFC 3533): where its links start, and whether it ends in a page."""

from typing import BinaryIO

MAGIC = b"OggS"

_PAGE = MAGIC + b"\0"
_FIRST_PAGE = _PAGE + b"\2"  # flagged as the beginning of a stream
_HEADER_BYTES = 27
_LONGEST_PAGE = _HEADER_BYTES + 255 + 255 * 255
_SEARCH_BYTES = 2**20


def link_starts(file: BinaryIO, size: int) -> list[int]:
    """Where each whole recording of a chain begins, as in files joined end to end."""
    starts, group_end = [0], 0
    for offset in range(0, size, _SEARCH_BYTES):
        file.seek(offset)
        chunk = file.read(_SEARCH_BYTES + _HEADER_BYTES + 255)
        found = -1
        while 0 <= (found := chunk.find(_FIRST_PAGE, found + 1)) < _SEARCH_BYTES:
            if offset + found > group_end:  # a video's streams begin on pages in a row
                starts.append(offset + found)
            group_end = offset + found + _page_length(chunk[found : found + _HEADER_BYTES + 255])
    return starts


def ends_inside_page(file: BinaryIO, size: int) -> bool:
    file.seek(max(0, size - _LONGEST_PAGE))
    tail = file.read()
    start = tail.rfind(_PAGE)
    return start >= 0 and len(tail) - start < _page_length(tail[start:])


def _page_length(page: bytes) -> int:
    """The header ends with a count of segments, and their sizes follow it."""
    body = _HEADER_BYTES + sum(page[_HEADER_BYTES - 1 : _HEADER_BYTES])
    return body + sum(page[_HEADER_BYTES:body])
