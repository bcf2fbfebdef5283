"""Putting the plugin where Vamp hosts look, and taking it away."""

import os
import sys
from pathlib import Path

from chordpath_core.errors import ChordpathError, errors_for_file
from chordpath_core.io.files import atomic_write
from chordpath_plugin.vamp.descriptors import BUILT, LAUNCHER_SUFFIX, LIBRARY, library_name

LAUNCHER = LIBRARY + LAUNCHER_SUFFIX

_BUILT_FILES = (f"{LIBRARY}.cat", f"{LIBRARY}.n3", library_name())
# The library runs this with -I, so that neither the host's environment nor its folder can change
# what is imported. That also hides packages installed with --user, so the search path is recorded.
_LAUNCHER_TEXT = """#!{python}
# Written by `chordpath vamp install`. The Vamp plugin beside it runs this with the Python above.
import os, pathlib, sys

sys.path[:0] = {search_path!a}
try:
    from chordpath_plugin.vamp.worker import main

    main(pathlib.Path(__file__).parent)
except ImportError as error:
    mend = "install chordpath again, and run 'chordpath vamp install'"
    os.write(0, f"{{sys.executable}} cannot import {{error.name}}; {{mend}}\\n".encode())
    raise
"""


def host_folders() -> list[Path]:
    """Where hosts look for plugins, in their order. The first is the usual one to install in."""
    if named := [Path(part) for part in os.environ.get("VAMP_PATH", "").split(os.pathsep) if part]:
        return named
    if sys.platform == "win32":
        return [Path(os.environ["PROGRAMFILES"], "Vamp Plugins")]
    if sys.platform == "darwin":
        return [base / "Library/Audio/Plug-Ins/Vamp" for base in (Path.home(), Path("/"))]
    shared = [Path("/usr/local/lib/vamp"), Path("/usr/lib/vamp")]
    return [Path.home() / "vamp", Path.home() / ".vamp", *shared]


def holding_plugin(folders: list[Path]) -> list[Path]:
    return [folder for folder in folders if (folder / library_name()).exists()]


def built_library() -> Path:
    if not (BUILT / library_name()).exists():
        raise ChordpathError(
            "this copy of chordpath was built without its Vamp plugin; install a C compiler, and "
            "then chordpath again with pip's --force-reinstall and --no-cache-dir"
        )
    return BUILT / library_name()


def install(folder: Path) -> None:
    """Write the plugin's files, tied to this Python. The library, which hosts look for, is last."""
    built = built_library().parent
    # The first entry is only where this command was run from.
    search_path = sys.path if sys.flags.safe_path else sys.path[1:]
    launcher = _LAUNCHER_TEXT.format(python=sys.executable, search_path=search_path)
    try:
        atomic_write(folder / LAUNCHER, launcher)
        for name in _BUILT_FILES:
            atomic_write(folder / name, (built / name).read_bytes())
    except ChordpathError as error:
        if not isinstance(error.__cause__, PermissionError):
            raise
        raise ChordpathError(
            f"{error}; close any Vamp host and try as an administrator, or choose a folder of "
            "your own with --dir and name it in VAMP_PATH"
        ) from error


def uninstall(folder: Path) -> bool:
    """Remove what `install` wrote, and nothing else. False if none of it was there."""
    paths = [folder / name for name in (*reversed(_BUILT_FILES), LAUNCHER)]
    found = [path for path in paths if os.path.lexists(path)]
    for path in found:
        with errors_for_file(path):
            path.unlink()
    return bool(found)
