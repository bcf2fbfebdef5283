"""Finding the music under folders, and naming each file's results so that none collide."""

import os
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from chordpath.labels.exports import EXTENSIONS, csv
from chordpath.sources import holds_notes
from chordpath_core.errors import ChordpathError, errors_for_file
from chordpath_symbolic.read import SUFFIXES as NOTE_SUFFIXES

_NEVER_MUSIC = {*EXTENSIONS.values(), ".jsonl", ".txt"}
_SAMPLE_BYTES = 4096  # of a CSV file: a title, a header and some rows
_CHROMA_VALUES = 12


@dataclass(slots=True)
class Input:
    name: str  # the path, as given or as found under a given folder
    stem: str  # its results' path under the output folder, without their extensions


def find(names: Iterable[str], fail: Callable[[ChordpathError], None]) -> list[Input]:
    """Each file that is named, and the music under each folder in sorted order, once each."""
    found: dict[str, Input] = {}
    for name in names:
        for item in _under(name, fail) if Path(name).is_dir() else [Input(name, Path(name).stem)]:
            found.setdefault(os.path.normpath(Path(item.name).absolute()), item)
    inputs = list(found.values())
    found.clear()
    _tell_apart(inputs)
    return inputs


def _under(folder: str, fail: Callable[[ChordpathError], None]) -> Iterator[Input]:
    empty = True
    for item in _walk(folder, "", (), fail):
        empty = False
        yield item
    if empty:
        fail(ChordpathError(f"{folder}: holds no recordings, MIDI files, scores or chroma"))


def _walk(
    folder: str, prefix: str, above: tuple[Path, ...], fail: Callable[[ChordpathError], None]
) -> Iterator[Input]:
    """Hidden files and folders are passed over. Links are followed, but not in a circle."""
    try:
        with errors_for_file(folder), os.scandir(folder) as listing:
            entries = sorted(entry.name for entry in listing if entry.name[0] != ".")
            here = Path(folder).resolve()
    except ChordpathError as error:
        fail(error)
        return
    for entry in entries if here not in above else []:
        path = Path(folder, entry)
        try:
            with errors_for_file(path):
                if path.is_dir():
                    yield from _walk(str(path), f"{prefix}{entry}/", (*above, here), fail)
                elif _is_music(path):
                    yield Input(str(path), prefix + path.stem)
        except ChordpathError as error:
            fail(error)


def _is_music(path: Path) -> bool:
    if path.exists() and not path.is_file():  # a pipe would never end; a broken link is reported
        return False
    suffix = path.suffix.lower()
    if suffix in NOTE_SUFFIXES:
        return True
    if suffix == ".csv":
        return path.is_file() and _is_chroma(path)
    if suffix in _NEVER_MUSIC:
        return False
    from chordpath_plugin.io.suffixes import SUFFIXES as AUDIO_SUFFIXES

    return suffix in AUDIO_SUFFIXES or (os.access(path, os.R_OK) and holds_notes(path))


def _is_chroma(path: Path) -> bool:
    """Folders also hold lists, labels and earlier results as CSV. Chroma is rows of numbers."""
    with path.open("rb") as file:
        sample = file.read(_SAMPLE_BYTES).replace(b"\0", b"")  # so that UTF-16 reads alike
    separators_as_spaces = bytes.maketrans(b',;|"', b"    ")
    return csv.HEADER.encode() not in sample and any(
        sum(word[:1].isdigit() for word in line.split()) > _CHROMA_VALUES
        for line in sample.translate(separators_as_spaces).splitlines()
    )


def _tell_apart(inputs: list[Input]) -> None:
    """Lengthen the stems that collide: by the folders that differ, the suffix, or a number."""
    for lengthen in (_with_folders, _with_suffixes):
        for group in _collisions(inputs):
            lengthen(group)
    while groups := _collisions(inputs):
        for group in groups:
            for number, item in enumerate(group[1:], start=2):
                item.stem += f"-{number}"


def _collisions(inputs: list[Input]) -> list[list[Input]]:
    counts = Counter(_folded(item.stem) for item in inputs)
    groups = defaultdict(list)
    for item in inputs if len(counts) < len(inputs) else []:
        if counts[folded := _folded(item.stem)] > 1:
            groups[folded].append(item)
    return list(groups.values())


def _folded(stem: str) -> str:
    """Some disks ignore case and accents' encoding, and `a.keys` + `.lab` is `a` + `.keys.lab`."""
    folded = unicodedata.normalize("NFC", stem).casefold().removesuffix(".keys")
    return stem if folded == stem else folded  # one string instead of two equal ones


def _with_folders(group: list[Input]) -> None:
    paths = [Path(os.path.normpath(Path(item.name).absolute())) for item in group]
    # The folders that the stems start from.
    roots = [path.parents[item.stem.count("/")] for item, path in zip(group, paths, strict=True)]
    shared = min(len(root.parts) for root in roots)
    while len({root.parts[:shared] for root in roots}) > 1:
        shared -= 1
    for item, root in zip(group, roots, strict=True):
        item.stem = "/".join([*root.parts[max(shared, 1) :], item.stem])


def _with_suffixes(group: list[Input]) -> None:
    for item in group:
        item.stem += Path(item.name).suffix
