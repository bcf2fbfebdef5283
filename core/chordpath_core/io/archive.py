"""The versioned file that holds a model or a map: a JSON header and plain arrays.

It is a NumPy `.npz` archive, so anything that reads those can look inside. Nothing in it is
ever unpickled, and an array takes no more memory than the bytes that the archive really holds.
"""

import io
import json
import math
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from chordpath_core.errors import ChordpathError, errors_for_file
from chordpath_core.io.files import PathName, atomic_write, read_bytes
from chordpath_core.io.limits import check_size

FORMAT_VERSION = 2

Header = dict[str, Any]
Arrays = dict[str, NDArray[Any]]

_HEADER_NAME = "header.json"
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, SyntaxError, TokenError),
    *(LookupError, TypeError, ValueError, AttributeError, OverflowError),
)


def write_archive(
    path: PathName, kind: str, header: Header, arrays: Mapping[str, NDArray[Any]]
) -> None:
    """Save arrays under a header. Equal contents give equal bytes."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        stamped = {"kind": kind, "version": FORMAT_VERSION, **header}
        archive.writestr(zipfile.ZipInfo(_HEADER_NAME), json.dumps(stamped))
        for name, array in arrays.items():
            with archive.open(zipfile.ZipInfo(f"{name}.npy"), "w") as member:
                npy.write_array(member, np.asarray(array, order="C"), allow_pickle=False)
    atomic_write(path, buffer.getvalue())


@contextmanager
def read_archive(path: PathName, kind: str) -> Iterator[tuple[Header, Arrays]]:
    """Open an archive of the given kind.

    Build the object inside the `with` block: a missing entry, a wrong type or a `ValueError`
    there is reported as damage to the file.
    """
    with errors_for_file(path):
        data = read_bytes(path)
        if not data.startswith(b"PK"):
            raise ChordpathError(f"is not a chordpath {kind}")
        try:
            with zipfile.ZipFile(io.BytesIO(data)) as archive:
                header = _read_header(archive, kind)
                entries = [e for e in archive.infolist() if e.filename.endswith(".npy")]
                arrays = {e.filename[:-4]: _read_array(read_member(archive, e)) for e in entries}
            yield header, arrays
        except _DAMAGE as error:
            cause = f"{error} is missing" if isinstance(error, KeyError) else error
            raise ChordpathError(f"is a damaged {kind}: {cause}") from error


def check_replaceable(path: PathName, kind: str) -> None:
    """An archive replaces only one of its kind, so a slip with a file name loses nothing."""
    with errors_for_file(path):
        target = Path(path)
        if target.is_dir() or (target.is_file() and target.stat().st_size):
            try:
                with read_archive(path, kind):
                    pass
            except ChordpathError as error:
                raise ChordpathError(f"exists and is not a {kind}; choose another name") from error


def read_member(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ChordpathError("the archive is compressed in an unusual way")
    with archive.open(entry) as member:
        return member.read(entry.file_size)  # never unpack more than the size that was checked


def _read_header(archive: zipfile.ZipFile, kind: str) -> Header:
    check_size(sum(member.file_size for member in archive.infolist()))
    if _HEADER_NAME not in archive.namelist():
        raise ChordpathError(f"is not a chordpath {kind}")
    header: Header = json.loads(read_member(archive, archive.getinfo(_HEADER_NAME)))
    if header["kind"] != kind:
        raise ChordpathError(f"is a chordpath {header['kind']}, not a {kind}")
    if header["version"] > FORMAT_VERSION:
        raise ChordpathError(f"has format version {header['version']}; upgrade chordpath")
    return header


def _read_array(data: bytes) -> NDArray[Any]:
    # np.load would allocate whatever shape the header claims before reading any of it.
    member = io.BytesIO(data)
    npy.read_magic(member)
    shape, fortran_order, dtype = npy.read_array_header_1_0(member)
    if dtype.kind not in "biuf" or math.prod(shape) * dtype.itemsize != len(data) - member.tell():
        raise ValueError(f"an array does not hold the {shape} numbers that it claims")
    array = np.frombuffer(data, dtype, offset=member.tell())
    return array.reshape(shape, order="F" if fortran_order else "C")
