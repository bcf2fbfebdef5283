"""The work on one file, wherever it runs. It reads the file and writes nothing."""

import io
import json
import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import groupby
from pathlib import Path
from typing import Any

from chordpath import api, sources
from chordpath.batch.inputs import STANDARD_INPUT, Input, is_gzip
from chordpath.labels import exports
from chordpath.result import Analysis
from chordpath_core.errors import ChordpathError, errors_for_file
from chordpath_core.io.limits import MAX_BYTES, check_size
from chordpath_core.model import model
from chordpath_core.theory import vocabulary

# What can be asked for besides the formats: the readable table, and rows of a combined one.
READABLE, CSV_ROWS, JSON_LINE = "readable", "csv rows", "json line"
TABLE_KINDS = {".csv": CSV_ROWS, ".jsonl": JSON_LINE, ".ndjson": JSON_LINE}
_GRID_KINDS = ("beats", "bars")


@dataclass(frozen=True)
class Settings:
    """The options of one run. Its files are named in full, so that any machine can read them."""

    run: bytes  # a cluster's workers outlive a run, and must not keep its model for the next
    options: Mapping[str, Any] = field(compare=False)  # the keywords of `analyze`
    files: tuple[str, ...] = field(default=(), compare=False)


@dataclass(frozen=True, eq=False)
class Task:
    input: Input
    path: str  # absolute: the file, or the archive that holds it
    data: bytes | ChordpathError | None = None  # a member's contents, or why there are none

    def size(self) -> int:
        return len(self.data) if isinstance(self.data, bytes) else 0


def checked_settings(options: Mapping[str, Any]) -> Settings:
    """A bad model or vocabulary is one error here, not one for each file."""
    # Rows from `zip` could be read only once, and not by another process.
    options = {name: list(v) if isinstance(v, Iterator) else v for name, v in options.items()}
    given = Settings(os.urandom(8), options)
    _analyzer(given)
    files = {
        name: str(Path(value).absolute())
        for name, value in options.items()
        if name in api.FILE_OPTIONS and _names_a_file(value)
    }
    return replace(given, options={**options, **files}, files=tuple(files.values()))


def file_of(item: Input) -> str:
    return str(Path(item.archive or item.name).absolute())


def tasks(inputs: Iterable[Input]) -> Iterator[Task]:
    """Each input's task. An archive is read once, from its start to its end."""
    for archive, items in groupby(inputs, lambda item: item.archive):
        if archive is None:
            yield from (Task(item, file_of(item)) for item in items)
            continue
        from chordpath.batch.archives import opened

        with ExitStack() as stack:
            reader, path = None, str(Path(archive).absolute())
            for item in sorted(items, key=lambda item: item.member or ()):
                assert item.member
                try:
                    with errors_for_file(item.name):
                        reader = reader or stack.enter_context(opened(path))
                        task = Task(item, path, reader.read(item.member))
                except ChordpathError as error:
                    task = Task(item, path, error)
                yield task


def analyse(settings: Settings, task: Task) -> Analysis:
    if isinstance(task.data, ChordpathError):
        raise task.data
    name, data = task.input.name, task.data
    if name == STANDARD_INPUT:
        return _analyzer(settings)(sys.stdin.buffer)
    if is_gzip(name):
        with errors_for_file(task.path):
            name, data = name[:-3], _unpacked(task.path if data is None else io.BytesIO(data))
    if data is None:
        return _analyzer(settings)(task.path)
    file = io.BytesIO(data)
    file.name = name
    return _analyzer(settings)(file)


def texts(
    settings: Settings, kinds: Iterable[str], task: Task, *, in_folder: bool = False
) -> dict[str, str]:
    """In a folder, a piece with no beat has tables of beats and bars too, which have no rows."""
    analysis, time = analyse(settings, task), settings.options["time"]
    found = {}
    if in_folder and analysis.metre is None:
        from chordpath.labels.exports.csv import HEADER

        found = dict.fromkeys(_GRID_KINDS, HEADER)
    return {kind: found.get(kind) or _text(analysis, kind, time, task.input.name) for kind in kinds}


def named(error: ChordpathError, task: Task) -> ChordpathError:
    """A task's error under the name that the user knows its file by."""
    if error.file in (task.path, task.input.name, task.input.name[:-3], sources.STANDARD_INPUT):
        error.file = None
    renamed = ChordpathError(str(error))
    renamed.file = task.input.name
    return renamed


@lru_cache(maxsize=1)
def _analyzer(settings: Settings) -> api.Analyzer:
    return api.analyzer(**settings.options)


def _names_a_file(value: object) -> bool:
    if not isinstance(value, str | os.PathLike) or value in (*model.NAMES, *vocabulary.NAMES):
        return False
    return Path(value).exists() and not Path(value).is_dir()  # `--key C` beside a folder C


def _unpacked(packed: str | io.BytesIO) -> bytes:
    import gzip
    import zlib

    try:
        with gzip.open(packed) as file:
            data = file.read(MAX_BYTES + 1)
    except (gzip.BadGzipFile, zlib.error, EOFError) as error:
        raise ChordpathError("is not a gzip file, or is damaged") from error
    check_size(len(data))
    return data


def _text(analysis: Analysis, kind: str, time: str, name: str) -> str:
    if kind == READABLE:
        from chordpath.labels.exports.terminal import table

        return table(analysis, time, name)
    if kind == CSV_ROWS:
        from chordpath.labels.exports.csv import rows

        return rows(analysis, time, name)
    if kind == JSON_LINE:
        from chordpath.labels.exports.json import document

        return json.dumps({**document(analysis, time), "file": name}, separators=(",", ":")) + "\n"
    return exports.render(analysis, kind, time)
