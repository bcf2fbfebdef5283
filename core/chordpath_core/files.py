"""Reading a file within the size limit, and writing one whole or not at all."""

import os
from collections.abc import Iterable
from pathlib import Path

from chordpath_core.errors import ChordpathError, naming
from chordpath_core.limits import MAX_BYTES, check_size

PathName = str | os.PathLike[str]


def read_bytes(path: PathName) -> bytes:
    """The contents of a file that is neither empty nor past the size limit."""
    with naming(path), Path(path).open("rb") as file:
        size = os.fstat(file.fileno()).st_size
        check_size(size)
        data = file.read(size or MAX_BYTES + 1)  # a pipe has no size until it is read
        check_size(len(data))
        if not data:
            raise ChordpathError("the file is empty")
        return data


def write_whole(path: PathName, data: bytes | str, *, inputs: Iterable[PathName] = ()) -> None:
    """Replace `path` in one step, so that a failure leaves what was there. Text is UTF-8.

    Refuses to write over any of `inputs`, under whatever name.
    """
    # File names that are not valid Unicode come to us as lone surrogates.
    payload = data.encode(errors="replace") if isinstance(data, str) else data
    with naming(path):
        target = Path(path)
        if target.exists():
            if any(Path(source).exists() and target.samefile(source) for source in inputs):
                raise ChordpathError("is an input; choose another name for the output")
            if not target.is_file():  # a device or pipe is written to, never replaced
                target.write_bytes(payload)
                return
        target = target.resolve()  # write through a symbolic link
        target.parent.mkdir(parents=True, exist_ok=True)
        draft = target.with_name(f".chordpath-{os.urandom(6).hex()}.part")
        try:
            draft.write_bytes(payload)
            if target.exists():
                draft.chmod(target.stat().st_mode)  # a private file stays private
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
