"""Fingerprints of a run's options, of an input and of a result."""

import hashlib
import os
from collections.abc import Iterable
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from chordpath.batch.work import Settings
from chordpath.version import __version__
from chordpath_core.io.files import read_bytes

_PACKAGES = ("chordpath_core", "chordpath_plugin", "chordpath_symbolic", "chordpath")
_DIGEST_BYTES = 8


def of_run(settings: Settings) -> str:
    """Stands for every option, the files that they name, and the program with its models."""
    digest = hashlib.blake2b(__version__.encode(), digest_size=_DIGEST_BYTES)
    for name, value in sorted(settings.options.items()):
        if value not in (None, "default"):
            contents = read_bytes(value) if value in settings.files else value
            digest.update(ascii((name, contents)).encode())
    digest.update(_of_program().encode())
    return digest.hexdigest()


def of_input(path: str) -> str:
    """Tools that keep a file's modification time still cannot keep its change time."""
    try:
        status = os.stat(path)  # noqa: PTH116 - a Path costs more than the call
    except OSError:
        return ""
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def of_result(chunks: Iterable[bytes]) -> str:
    digest = hashlib.blake2b(digest_size=_DIGEST_BYTES)
    for chunk in chunks:
        digest.update(chunk)
    return digest.hexdigest()


@cache
def _of_program() -> str:
    """Between releases, the code and the models change and the version does not."""
    specs = [find_spec(package) for package in _PACKAGES]
    folders = [Path(spec.origin).parent for spec in specs if spec and spec.origin]
    return of_result(
        path.read_bytes()
        for folder in folders
        for pattern in ("*.py", "*.npz")
        for path in sorted(folder.rglob(pattern))
    )
