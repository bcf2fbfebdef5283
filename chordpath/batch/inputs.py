"""Finding the music in folders and archives, and naming its results so that none collide."""

import os
import re
import sys
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING

from chordpath.music_files import HEAD_BYTES, is_music
from chordpath_core.errors import ChordpathError, errors_for_file

if TYPE_CHECKING:
    from chordpath.batch.archives import Member

Fail = Callable[[ChordpathError], None]

STANDARD_INPUT = "-"

_ARCHIVE = re.compile(r"(?i)(?<=[^/\\])\.(zip|tar|tar\.(gz|bz2|xz|zst)|tgz|tbz2?|txz|tzst)$")
_SECOND_SUFFIX = re.compile(r"\.(keys|beats|bars)$")  # of the formats that have two
# What a member's name may hold and a file's may not. On Windows, `C:` and `NUL` lead elsewhere.
_NOT_IN_NAMES = re.compile(
    r'(?i)[\0-\x1f<>:"|?*\\]|[. ]$|^(?=(con|prn|aux|nul|com\d|lpt\d|conin\$|conout\$) *(\.|$))'
    if sys.platform == "win32"
    else r"\0"
)


@dataclass(slots=True)
class Input:
    name: str  # the path, as given or as found; a member's goes on from its archive's
    stem: str  # its results' path under the output folder, without their extensions
    archive: str | None = None
    member: Member | None = None


def find(names: Iterable[str], fail: Fail, *, packed: bool = False) -> list[Input]:
    """Each file that is named, and the music under each folder in sorted order, once each.

    With `packed`, archives count as folders, and a `.gz` file as what it holds.
    """
    search = _Search(fail, packed)
    found: dict[str, Input] = {}
    for name in names:
        for item in search.named(name):
            found.setdefault(_absolute(item.name), item)
    inputs = list(found.values())
    found.clear()
    _tell_apart(inputs)
    return inputs


def is_collection(name: str) -> bool:
    return Path(name).is_dir() or bool(_ARCHIVE.search(name))


def is_gzip(name: str) -> bool:
    return name.lower().endswith(".gz")


@dataclass
class _Search:
    on_error: Fail
    packed: bool
    failed: bool = False

    def named(self, name: str) -> Iterator[Input]:
        if Path(name).is_dir():
            items = self._folder(name, "", ())
        elif self.packed and _ARCHIVE.search(name):
            items = self._archive(name, "")
        else:
            items = iter([Input(name, _stem(Path(name).name))])
        self.failed = False
        if first := next(items, None):
            yield first
            yield from items
        elif not self.failed:
            self._fail(ChordpathError("holds no recordings, MIDI files, scores or chroma"), name)

    def _folder(self, folder: str, prefix: str, above: tuple[Path, ...]) -> Iterator[Input]:
        """Hidden files and folders are passed over. Links are followed, but not in a circle."""
        try:
            with errors_for_file(folder), os.scandir(folder) as listing:
                entries = sorted(entry.name for entry in listing if entry.name[0] != ".")
                here = Path(folder).resolve()
        except ChordpathError as error:
            self._fail(error)
            return
        for entry in entries if here not in above else []:
            path = Path(folder, entry)
            try:
                with errors_for_file(path):
                    if path.is_dir():
                        yield from self._folder(str(path), f"{prefix}{entry}/", (*above, here))
                    elif path.exists() and not path.is_file():
                        continue  # a pipe would never end; a broken link is reported
                    elif self.packed and _ARCHIVE.search(entry):
                        yield from self._archive(str(path), f"{prefix}{_folder_name(entry)}/")
                    elif self._is_music(entry, partial(_head, path)):
                        yield Input(str(path), prefix + _stem(entry))
            except ChordpathError as error:
                self._fail(error)

    def _archive(self, path: str, prefix: str) -> Iterator[Input]:
        from chordpath.batch import archives

        def wanted(name: str, head: Callable[[], bytes]) -> bool:
            parts = _safe_parts(name)
            if not parts or any(part[0] == "." or part == "__MACOSX" for part in parts):
                return False
            if _ARCHIVE.search(parts[-1]):
                inner = os.sep.join([path, *parts])  # noqa: PTH118
                self._fail(ChordpathError("is an archive in an archive; take it out"), inner)
                return False
            return self._is_music(parts[-1], head)

        members: dict[str, Member] = {}  # as in unpacking, the last of one name stands
        try:
            with errors_for_file(path), archives.opened(path) as archive:
                for name, member in archive.members(wanted):
                    members["\0".join(_safe_parts(name))] = member  # sorts as folders do
        except ChordpathError as error:
            self._fail(error)
        for name in sorted(members):
            *folders, file = parts = name.split("\0")
            stem = prefix + "/".join([*folders, _stem(file)])
            yield Input(os.sep.join([path, *parts]), stem, path, members.pop(name))  # noqa: PTH118

    def _is_music(self, name: str, head: Callable[[], bytes]) -> bool:
        if self.packed and is_gzip(name):
            return is_music(PurePosixPath(name[:-3]).suffix, partial(_inflated, head))
        return is_music(PurePosixPath(name).suffix, head)

    def _fail(self, error: ChordpathError, file: str | None = None) -> None:
        self.failed, error.file = True, error.file or file
        self.on_error(error)


def _safe_parts(member: str) -> list[str]:
    """A member's path, without any part that could lead out of the folder that it is put under."""
    return [_NOT_IN_NAMES.sub("_", part) for part in member.split("/") if part.strip(".")]


def _head(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(HEAD_BYTES)
    except OSError:
        if path.suffix.lower() == ".csv" and path.exists():  # it may well be music
            raise
        return b""


def _inflated(head: Callable[[], bytes]) -> bytes:
    import zlib

    try:
        return zlib.decompressobj(zlib.MAX_WBITS | 16).decompress(head(), HEAD_BYTES)  # 16: gzip
    except zlib.error:
        return b""


def _stem(name: str) -> str:
    return PurePosixPath(name[:-3] if is_gzip(name) else name).stem


def _folder_name(name: str) -> str:
    """An archive's results go in a folder of its name, which must not be the archive itself."""
    return _ARCHIVE.sub("", name)


def _absolute(name: str) -> str:
    return os.path.abspath(name)  # noqa: PTH100 - it drops `..` and leaves links alone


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
    folded = _SECOND_SUFFIX.sub("", unicodedata.normalize("NFC", stem).casefold())
    return stem if folded == stem else folded  # one string instead of two equal ones


def _with_folders(group: list[Input]) -> None:
    paths = [Path(_absolute(item.name)) for item in group]
    # The folders that the stems start from.
    roots = [path.parents[item.stem.count("/")] for item, path in zip(group, paths, strict=True)]
    shared = min(len(root.parts) for root in roots)
    while len({root.parts[:shared] for root in roots}) > 1:
        shared -= 1
    for item, root in zip(group, roots, strict=True):
        item.stem = "/".join([*map(_folder_name, root.parts[max(shared, 1) :]), item.stem])


def _with_suffixes(group: list[Input]) -> None:
    for item in group:
        item.stem += Path(item.name).name.removeprefix(_stem(Path(item.name).name))
