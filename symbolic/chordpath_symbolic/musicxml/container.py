"""Opening MusicXML, plain or compressed, without following anything that it names."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from lxml import etree

from chordpath_core.errors import ChordpathError
from chordpath_core.io.archive import read_member
from chordpath_core.io.limits import check_size

Element = etree._Element

# Each with the sign that counts it. Once parsed, a tag costs 100 bytes and an attribute 250.
_LIMITS = (("tags", b"<", 8_000_000), ("attributes", b"=", 4_000_000))
CONTAINER = "META-INF/container.xml"
_ARCHIVE_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    RuntimeError,
    ValueError,
    OverflowError,
)


def is_compressed(data: bytes) -> bool:
    return data.startswith(b"PK")


def score_bytes(data: bytes) -> bytes:
    """The score's XML: the data itself, or the main member of an .mxl archive."""
    if not is_compressed(data):
        return data
    with open_archive(data) as archive:
        return read_member(archive, score_member(archive))


@contextmanager
def open_archive(data: bytes) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            check_size(sum(member.file_size for member in archive.infolist()))
            yield archive
    except _ARCHIVE_DAMAGE as error:
        raise ChordpathError(f"the archive is damaged or cut short: {error}") from error


def score_member(archive: zipfile.ZipFile) -> zipfile.ZipInfo:
    """The member that the container names first, or failing that the first XML file."""
    members = {member.filename: member for member in archive.infolist()}
    names = [
        name
        for name in members
        if name.lower().endswith((".xml", ".musicxml"))
        and not name.startswith(("META-INF", "__MACOSX"))
    ]
    if CONTAINER in members:
        listing = read_member(archive, members[CONTAINER])
        with suppress(ChordpathError):  # some programs leave a title's ' or & unescaped there
            names[:0] = [file.get("full-path", "") for file in _parse(listing).iter("{*}rootfile")]
    for name in names:
        if name in members:
            return members[name]
    raise ChordpathError("the archive holds no MusicXML score")


def parse_score(xml: bytes) -> Element:
    root = _parse(xml)
    if root.tag not in ("score-partwise", "score-timewise"):
        raise ChordpathError("is XML but not a MusicXML score")
    return root


def _parse(xml: bytes) -> Element:
    for name, sign, limit in _LIMITS:
        if len(xml) > limit and xml.count(sign) > limit:
            raise ChordpathError(f"holds more than the limit of {limit:,} XML {name}")
    # Do not add collect_ids=False: as a side effect it makes libxml2 open the DTD.
    parser = etree.XMLParser(
        resolve_entities=False,
        no_network=True,
        load_dtd=False,
        remove_comments=True,
        remove_pis=True,
        remove_blank_text=True,
    )
    try:
        return etree.fromstring(xml.lstrip(b" \t\r\n"), parser)
    except etree.XMLSyntaxError as error:
        if error.code == etree.ErrorTypes.ERR_NO_MEMORY:
            raise MemoryError from error
        raise ChordpathError(
            f"is not well-formed XML in the encoding it declares, or is cut short: {error.msg}"
        ) from error
