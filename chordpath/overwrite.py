"""The one rule for replacing a file, which every command and every `write` follows.

An input is never replaced. Any other file is replaced with `force`, or when nothing is lost: it
is empty, or the new content is the same. Beyond that, a command replaces only what a folder's
record shows to be its own unedited result, and a Python call replaces any result but no music.
"""

import codecs
import filecmp
import os
from collections.abc import Callable, Iterable
from pathlib import Path

from chordpath_core.errors import ChordpathError, errors_for_file
from chordpath_core.io.files import Contents, PathName, atomic_write, real_path

Objection = Callable[[Path], str | None]  # why a file that is there must stay, or None

_ADVICE = "choose another name, or use --force (force=True in Python)"
# How the results begin that hold zero bytes: pictures, and labels saved again as UTF-16.
_BINARY_RESULTS = (b"\x89PNG", b"%PDF", codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


def _exists(target: Path) -> str:
    return f"is there already; {_ADVICE}"


def write_output(
    path: PathName,
    data: Contents,
    *,
    inputs: Iterable[object] = (),
    force: bool = False,
    objection: Objection = _exists,
) -> None:
    """Write a command's output, whole or not at all. `inputs` that are not paths are ignored."""

    def approve(draft: Path) -> None:
        target = real_path(path)
        if force or not holds_anything(target) or filecmp.cmp(draft, target, shallow=False):
            return
        if cause := objection(target):
            raise ChordpathError(cause)

    check_output(path, inputs=inputs, force=True)
    atomic_write(path, data, approve=approve)


def write_result(
    path: PathName, data: Contents, *, inputs: Iterable[object] = (), force: bool = False
) -> None:
    """Write the result of a Python call, which may replace another result."""
    write_output(path, data, inputs=inputs, force=force, objection=_is_music)


def check_output(path: PathName, *, inputs: Iterable[object] = (), force: bool = False) -> None:
    """Refuse a file before work that is too long to do only to compare its result."""
    with errors_for_file(path):
        target = real_path(path)
        if target.is_file() and any(_is_same(target, source) for source in inputs):
            raise ChordpathError("is an input; choose another name for the output")
        if not force and holds_anything(target):
            raise ChordpathError(_exists(target))


def holds_anything(path: Path) -> bool:
    """`mktemp` and a power cut both leave empty files."""
    try:
        return path.is_file() and path.stat().st_size > 0
    except OSError:
        return False


def _is_same(target: Path, source: object) -> bool:
    try:
        return isinstance(source, str | os.PathLike) and target.samefile(source)
    except OSError, ValueError:
        return False


def _is_music(target: Path) -> str | None:
    """Sound without a suffix, and the files of notation programs, are known by not being text."""
    from chordpath.music_files import HEAD_BYTES, is_music
    from chordpath_symbolic.read import SUFFIXES

    with target.open("rb") as file:
        head = file.read(HEAD_BYTES)
    if is_music(target.suffix, lambda: head) or target.suffix.lower() in SUFFIXES:
        return f"holds music; {_ADVICE}"
    if b"\0" in head and not head.startswith(_BINARY_RESULTS):
        return f"is not a result of chordpath; {_ADVICE}"
    return None
