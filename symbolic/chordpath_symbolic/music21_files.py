"""The formats that only music21 reads.

Their bytes go straight to its parsers: `converter.parse` would read and write pickled caches,
and would fetch a name that looks like a URL.
"""

import contextlib
import io
import warnings
import zlib
from collections.abc import Iterator
from typing import Any

from charset_normalizer import from_bytes
from music21 import stream
from music21.capella.fromCapellaXML import CapellaImporter
from music21.converter import subConverters

from chordpath_core.errors import ChordpathError
from chordpath_core.limits import MAX_BYTES, check_size
from chordpath_symbolic.musicxml_file import open_archive, read_member
from chordpath_symbolic.streams import Stream

_PARSERS: dict[str, tuple[str, Any]] = {
    ".abc": ("ABC", subConverters.ConverterABC),
    ".capx": ("Capella", None),
    ".krn": ("Humdrum", subConverters.ConverterHumdrum),
    ".mei": ("MEI", subConverters.ConverterMEI),
    ".musedata": ("MuseData", subConverters.ConverterMuseData),
    ".nwc": ("NoteWorthy", subConverters.ConverterNoteworthyBinary),
    ".nwctxt": ("NoteWorthy", subConverters.ConverterNoteworthy),
    ".tinynotation": ("TinyNotation", subConverters.ConverterTinyNotation),
    ".tntxt": ("TinyNotation", subConverters.ConverterTinyNotation),
    ".volpiano": ("Volpiano", subConverters.ConverterVolpiano),
}
_PACKED_NOTEWORTHY = b"[NWZ]\0"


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
        except (ChordpathError, MemoryError):
            raise
        except Exception as error:
            cause = str(error)[:200] or type(error).__name__
            raise ChordpathError(f"music21 cannot {action}: {cause}") from error


def _text(data: bytes, name: str) -> str:
    match = from_bytes(data).best()
    if match is None:
        raise ChordpathError(f"is not {name}")
    text = "\n".join(str(match).splitlines()) + "\n"
    # music21 finds a tune in any text, so ask for the one field that every ABC tune has.
    if name == "ABC" and "\nK:" not in f"\n{text}":
        raise ChordpathError("is not ABC: it has no K: line")
    if name == "Humdrum" and "**" in text and "\n*-" not in text:
        raise ChordpathError("the Humdrum file is cut short: no *- closes its spines")
    return text


def _noteworthy(data: bytes) -> bytes:
    if data.startswith(_PACKED_NOTEWORTHY):
        data = zlib.decompressobj().decompress(data[len(_PACKED_NOTEWORTHY) :], MAX_BYTES + 1)
        check_size(len(data))
    return data


def _capella(data: bytes) -> Stream:
    importer: Any = CapellaImporter()  # type: ignore[no-untyped-call]
    with open_archive(data) as archive:
        importer.parseXMLText(read_member(archive, archive.getinfo("score.xml")))
    score: Stream = importer.partScoreFromSystemScore(
        importer.systemScoreFromScore(importer.mainDom)
    )
    return score
