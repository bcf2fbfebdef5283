"""MuseScore's own files, converted to MusicXML by MuseScore where it is installed."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from chordpath_core.errors import ChordpathError
from chordpath_core.io.files import read_bytes

# The newest first, because it opens the files of the older ones too.
_PROGRAMS = (
    *("MuseScore4", "mscore4portable", "musescore4", "mscore", "musescore"),
    *("MuseScore3", "musescore3", "mscore3"),
)
_TIMEOUT_SECONDS = 300  # a symphony takes under a minute


def find_musescore() -> str | None:
    """The program on the PATH, or where its installers for Windows and macOS put it."""
    program_files = os.environ.get("PROGRAMFILES", "C:/Program Files")
    folders = {
        "win32": [f"{program_files}/MuseScore {version}/bin" for version in (4, 3)],
        "darwin": [f"/Applications/MuseScore {version}.app/Contents/MacOS" for version in (4, 3)],
    }.get(sys.platform, [])
    path = os.pathsep.join([*os.get_exec_path(), *folders])
    found = (shutil.which(name, path=path) for name in _PROGRAMS)
    # On Windows `which` looks in the current folder first, which may be a download of scores.
    return next((program for program in found if program and Path(program).is_absolute()), None)


def musescore_to_musicxml(data: bytes, suffix: str) -> bytes:
    """The MusicXML that MuseScore exports for the contents of an .mscz or .mscx file."""
    program = find_musescore()
    if program is None:
        raise ChordpathError("is a MuseScore file; export it from there as MusicXML")
    no_screen = {"QT_QPA_PLATFORM": "offscreen"} if sys.platform == "linux" else {}
    with tempfile.TemporaryDirectory(prefix="chordpath-", ignore_cleanup_errors=True) as folder:
        score, export = Path(folder, f"score{suffix}"), Path(folder, "score.musicxml")
        score.write_bytes(data)
        try:
            done = subprocess.run(
                [program, "-o", export, score],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                env=os.environ | no_screen,
                timeout=_TIMEOUT_SECONDS,
                check=False,
            )
        except subprocess.TimeoutExpired:
            raise ChordpathError(
                f"MuseScore did not convert it within {_TIMEOUT_SECONDS} seconds"
            ) from None
        if done.returncode or not export.exists():
            raise ChordpathError(
                f"{Path(program).stem} cannot open it: it is damaged, or from a newer MuseScore; "
                "export it from there as MusicXML"
            )
        return read_bytes(export)
