"""The formats that only music21 reads.

Their bytes go straight to its parsers: `converter.parse` would read and write pickled caches,
and would fetch a name that looks like a URL.
"""

import contextlib
import io
import re
import warnings
import zlib
from collections.abc import Iterator
from typing import Any

from music21 import stream
from music21.capella.fromCapellaXML import CapellaImporter
from music21.converter import subConverters

from chordpath_core.errors import ChordpathError
from chordpath_core.io.archive import read_member
from chordpath_core.io.files import decoded
from chordpath_core.io.limits import MAX_BYTES, check_size
from chordpath_symbolic.music21.stream_times import Stream
from chordpath_symbolic.musicxml.container import open_archive

_PARSERS: dict[str, tuple[str, Any]] = {
    ".capx": ("Capella", None),
    ".mei": ("MEI", subConverters.ConverterMEI),
    ".musedata": ("MuseData", subConverters.ConverterMuseData),
    ".nwc": ("NoteWorthy", subConverters.ConverterNoteworthyBinary),
    ".nwctxt": ("NoteWorthy", subConverters.ConverterNoteworthy),
    ".tinynotation": ("TinyNotation", subConverters.ConverterTinyNotation),
    ".tntxt": ("TinyNotation", subConverters.ConverterTinyNotation),
    ".volpiano": ("Volpiano", subConverters.ConverterVolpiano),
}
_PACKED_NOTEWORTHY = b"[NWZ]\0"

# music21 builds an object for each beat of a time signature, so a few digits could claim any
# amount of memory. In each pattern, the group holds such numbers.
_LARGEST_COUNT = 256
_COUNTS = {
    "Capella": r'time="([\d+]+)',
    "MEI": r"""count\s*=\s*["']([\d+ ]+)""",
    "MuseData": r"T:([\d+]+)/",
    "NoteWorthy": r"Signature:([\d+]+)",
    "TinyNotation": r"([\d+]+)/",
}


def parse_stream(data: bytes, suffix: str) -> Stream:
    """The Stream in a file of the format that the suffix names."""
    name, parser_type = _PARSERS[suffix]
    with through_music21(f"read it as {name}"):
        if suffix == ".capx":
            return _capella(data)
        parser = parser_type()
        parser.parseData(_noteworthy(data) if suffix == ".nwc" else _text(data, name))
        if not isinstance(parser.stream, stream.Stream):
            raise ChordpathError(f"is not {name}")
        return parser.stream


@contextlib.contextmanager
def through_music21(action: str) -> Iterator[None]:
    """Quieten music21, and make whatever it raises on odd music our own error."""
    with warnings.catch_warnings(action="ignore"), contextlib.redirect_stderr(io.StringIO()):
        try:
            yield
        except ChordpathError, MemoryError:
            raise
        except Exception as error:
            cause = str(error)[:200] or type(error).__name__
            raise ChordpathError(f"music21 cannot {action}: {cause}") from error


def _text(data: bytes, name: str) -> str:
    text = "\n".join(decoded(data).splitlines()) + "\n"
    _check_counts(text, name)
    return text


def _check_counts(text: str, name: str) -> None:
    for found in re.findall(_COUNTS[name], text) if name in _COUNTS else []:
        if sum(map(float, re.findall(r"\d+", found))) > _LARGEST_COUNT:
            raise ChordpathError(
                f"a time signature counts {found.strip()[:20]} units; the limit is {_LARGEST_COUNT}"
            )


def _noteworthy(data: bytes) -> bytes:
    if data.startswith(_PACKED_NOTEWORTHY):
        data = zlib.decompressobj().decompress(data[len(_PACKED_NOTEWORTHY) :], MAX_BYTES + 1)
        check_size(len(data))
    return data


def _capella(data: bytes) -> Stream:
    importer: Any = CapellaImporter()  # type: ignore[no-untyped-call]
    with open_archive(data) as archive:
        xml = read_member(archive, archive.getinfo("score.xml"))
    _check_counts(xml.decode(errors="replace"), "Capella")
    importer.parseXMLText(xml)
    score: Stream = importer.partScoreFromSystemScore(
        importer.systemScoreFromScore(importer.mainDom)
    )
    return score
