"""The music in zip and tar archives, listed and read without unpacking anything to disk."""

import posixpath
import tarfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import IO, NamedTuple

from chordpath.music_files import HEAD_BYTES
from chordpath_core.errors import ChordpathError
from chordpath_core.io.archive import read_member
from chordpath_core.io.limits import check_size

Wanted = Callable[[str, Callable[[], bytes]], bool]  # from a member's name and its first bytes

_ENCRYPTED = 0x1  # among a zip member's flags
_CHUNK_BYTES = 2**20


class Member(NamedTuple):
    place: int  # its number in a zip file, or where its bytes start in a tar file
    size: int


NO_MEMBER = Member(-1, 0)  # a link that leads out of the archive, or a sparse file


@contextmanager
def opened(path: str) -> Iterator[_Zip | _Tar]:
    """A tar file that is compressed is read quickly only in the order of its members' places."""
    with _damage_reported():
        archive = _Zip(path) if path.lower().endswith(".zip") else _Tar(path)
    with archive.file:
        yield archive


@contextmanager
def _damage_reported() -> Iterator[None]:
    try:
        yield
    except ChordpathError, MemoryError:
        raise
    except Exception as error:  # each decompressor has errors of its own
        if isinstance(error, OSError) and error.filename:
            raise
        raise ChordpathError(f"the archive is damaged ({str(error) or 'cut short'})") from error


class _Zip:
    def __init__(self, path: str) -> None:
        self.file = zipfile.ZipFile(path)

    def members(self, wanted: Wanted) -> Iterator[tuple[str, Member]]:
        for place, entry in enumerate(self.file.infolist()):
            name = entry.filename.replace("\\", "/")  # as some Windows programs write them
            if not name.endswith("/") and wanted(name, partial(self._head, entry)):
                yield name, Member(place, entry.file_size)

    def read(self, member: Member) -> bytes:
        check_size(member.size)
        entry = self.file.infolist()[member.place]
        if entry.flag_bits & _ENCRYPTED:
            raise ChordpathError("needs a password; unpack the archive first")
        with _damage_reported():
            return read_member(self.file, entry)

    def _head(self, entry: zipfile.ZipInfo) -> bytes:
        # Only these methods can be stopped after a few bytes.
        if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            return b""
        try:
            with _damage_reported(), self.file.open(entry) as file:
                return file.read(HEAD_BYTES)
        except ChordpathError:
            return b""


class _Tar:
    def __init__(self, path: str) -> None:
        try:
            self.file = tarfile.open(path)  # noqa: SIM115 - `opened` closes it
        except tarfile.ReadError as error:
            raise ChordpathError("is not a tar archive, or is damaged at its start") from error
        self._stream: IO[bytes] = self.file.fileobj  # type: ignore[assignment]
        self._last = NO_MEMBER, b""  # for its links, since seeking back starts the unpacking again

    def members(self, wanted: Wanted) -> Iterator[tuple[str, Member]]:
        """Raises at any damage, after the members that come before it."""
        found: dict[str, Member] = {}
        links: dict[str, str] = {}
        with _damage_reported():
            while entry := self.file.next():
                self.file.members.clear()  # type: ignore[attr-defined]  # or it keeps them all
                name = posixpath.normpath(entry.name)
                member = Member(entry.offset_data, entry.size)
                if entry.islnk() or entry.issym():
                    folder = posixpath.dirname(name) if entry.issym() else ""
                    links[name] = posixpath.normpath(posixpath.join(folder, entry.linkname))
                elif entry.isfile() and wanted(name, partial(self._bytes, member, HEAD_BYTES)):
                    found[name] = NO_MEMBER if entry.issparse() else member
                    yield name, found[name]
            # tarfile takes a damaged header for the end, and a checksum is tested only there.
            while chunk := self._stream.read(_CHUNK_BYTES):
                if chunk.strip(b"\0"):
                    raise tarfile.ReadError("a header cannot be read")
        for name, target in links.items():
            if wanted(name, bytes):
                yield name, found.get(target, NO_MEMBER)

    def read(self, member: Member) -> bytes:
        check_size(member.size)
        if member == NO_MEMBER:
            raise ChordpathError("is not a plain file in the archive; unpack that first")
        if member != self._last[0]:
            with _damage_reported():
                if len(data := self._bytes(member, member.size)) < member.size:
                    raise EOFError
            self._last = member, data
        return self._last[1]

    def _bytes(self, member: Member, count: int) -> bytes:
        self._stream.seek(member.place)
        return self._stream.read(min(count, member.size))
