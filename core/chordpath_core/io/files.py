"""Reading a file within the size limit, and writing one whole or not at all."""

import math
import os
import sys
from collections.abc import Callable, Iterable
from pathlib import Path

from chordpath_core.errors import ChordpathError, errors_for_file
from chordpath_core.io.limits import MAX_BYTES, check_size

PathName = str | os.PathLike[str]
Contents = bytes | str | Iterable[bytes]


def read_bytes(path: PathName, limit: int = MAX_BYTES) -> bytes:
    """The contents of a file that is neither empty nor past the size limit."""
    with errors_for_file(path), Path(path).open("rb") as file:
        size = os.fstat(file.fileno()).st_size
        check_size(size, limit)
        data = file.read(size or limit + 1)  # a pipe has no size until it is read
        check_size(len(data), limit)
        if not data:
            raise ChordpathError("the file is empty")
        return data


def decoded(data: bytes) -> str:
    """Text in UTF-8, UTF-16 or Windows-1252."""
    import charset_normalizer

    readings = charset_normalizer.from_bytes(
        data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=math.inf
    )
    # Chord names are too short for a guess by language, which can turn a flat sign to letters.
    text = min(readings, key=lambda reading: reading.encoding == "cp1252", default=None)
    if text is None or "\0" in str(text):
        raise ChordpathError("is not a text file")
    return str(text)


def atomic_write(
    path: PathName,
    data: Contents,
    *,
    approve: Callable[[Path], None] = lambda draft: None,
) -> None:
    """Replace `path` in one step, so that a failure leaves what was there. Text is UTF-8.

    `approve` sees the finished draft before it takes the place of `path`, and may raise. What
    a user asks to have written goes through `chordpath.overwrite`, which decides that.
    """
    # File names that are not valid Unicode come to us as lone surrogates.
    data = data.encode(errors="replace") if isinstance(data, str) else data
    chunks = [data] if isinstance(data, bytes) else data
    with errors_for_file(path):
        target = real_path(path)
        if target.exists() and not target.is_file():  # a device or pipe is never replaced
            _write(target, chunks)
            return
        target.parent.mkdir(parents=True, exist_ok=True)
        draft = target.with_name(f".chordpath-{os.urandom(6).hex()}.part")
        try:
            _write(draft, chunks)
            approve(draft)
            _replace(target, draft)
        finally:
            draft.unlink(missing_ok=True)


def real_path(path: PathName) -> Path:
    """The file that a write to `path` reaches: through links, and past `missing/..`."""
    path = Path(path)
    is_device = path.exists() and not path.is_file()  # /dev/stdout links to no real name
    return path if is_device else Path(os.path.realpath(path))


def _replace(target: Path, draft: Path) -> None:
    if sys.platform != "win32":
        if target.exists():
            draft.chmod(target.stat().st_mode)  # a private file stays private
        draft.replace(target)
        return
    try:
        draft.replace(target)
    except PermissionError as error:  # all that Windows says is "access is denied"
        raise PermissionError(error.errno, "is open in another program, or read-only") from error


def _write(path: Path, chunks: Iterable[bytes]) -> None:
    with path.open("wb") as file:
        file.writelines(chunks)
