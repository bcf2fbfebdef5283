"""The names of the files that the page saves, and the commands that it shows for using them."""

import os
import re
import shlex
from collections.abc import Mapping
from pathlib import Path

from chordpath_symbolic.read import SCORE_SUFFIXES

_PLAIN = re.compile(r"[\w./:+-]+", re.ASCII)
# Double quotes mean the same to sh, cmd and PowerShell, so long as they hold none of these.
_SPECIAL_IN_QUOTES = re.compile(r"[\"$`\\%!\u201c-\u201e]")
_LONGEST_STEM = 40


def saving(file_name: str, options: Mapping[str, object]) -> dict[str, object]:
    """`options` are those that made the page, such as `metre`. No folder is ever named."""
    source = Path(file_name)
    # A browser changes a name that it finds unsafe, and the commands would then be wrong.
    stem = re.sub(r"\W+", "-", source.stem)[:_LONGEST_STEM].strip("-") or "music"
    music = quoted(source.name) if file_name else "INPUT"
    is_score = source.suffix.lower() in SCORE_SUFFIXES
    copy = f"{stem}.annotated{'.musicxml' if is_score else '.mid'}"
    same = [f"--{name.replace('_', '-')} {_value(value)}" for name, value in options.items()]

    def command(verb: str, option: str, labels: str, output: str) -> str:
        return " ".join(["chordpath", verb, music, option, quoted(labels), *same, "-o", output])

    corrections, chords = f"{stem}.corrections.lab", f"{stem}.chords.lab"
    return {
        "corrections": {
            "name": corrections,
            "commands": [
                command("view", "--pin", corrections, quoted(f"{stem}.pinned.html")),
                command("annotate", "--labels", corrections, quoted(copy)),
            ],
        },
        "chords": {
            "name": chords,
            "commands": [command("chart", "--labels", chords, quoted(f"{stem}.chart.html"))],
        },
    }


def quoted(name: str) -> str:
    """A file's name as one word for a shell, or a placeholder where no quoting is safe."""
    name = f"./{name}" if name.startswith("-") else name
    if _PLAIN.fullmatch(name):
        return name
    if not name.isprintable():
        return "FILE"
    if not _SPECIAL_IN_QUOTES.search(name):
        return f'"{name}"'
    return "FILE" if os.name == "nt" else shlex.quote(name)


def _value(value: object) -> str:
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    text = str(value)
    return quoted(Path(text).name if os.path.isfile(text) else text)  # noqa: PTH113, never raises
