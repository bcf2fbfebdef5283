"""The work on one file, wherever it runs. It reads the file and writes nothing."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Literal

from chordpath.api import Analyzer, analyzer
from chordpath.labels import exports
from chordpath.labels.exports import csv, terminal
from chordpath.labels.exports.json import document
from chordpath.result import Analysis
from chordpath_core.errors import ChordpathError

# What can be asked for besides the formats: the readable table, and rows of a combined one.
READABLE, CSV_ROWS, JSON_LINE = "readable", "csv rows", "json line"
TABLE_KINDS = {".csv": CSV_ROWS, ".jsonl": JSON_LINE, ".ndjson": JSON_LINE}


@dataclass(frozen=True)
class Settings:
    """The options of one run. Files are named, so that any machine can read them."""

    model: str | None = None
    vocabulary: str | None = None
    transitions: str | None = None
    chroma_from: Literal["A", "C"] | None = None
    local_tuning: bool = False
    time: str = "seconds"
    kinds: tuple[str, ...] = (READABLE,)
    run: str = ""  # a cluster's workers outlive a run, and must not keep its model for the next


@dataclass(frozen=True)
class Task:
    number: int
    name: str  # as the user gave it
    path: str  # absolute


@dataclass(frozen=True)
class Outcome:
    number: int
    texts: dict[str, str] = field(default_factory=dict)  # by kind
    failure: str | None = None  # the cause, without the file's name


Perform = Callable[[Task], Outcome]


def perform(settings: Settings, task: Task) -> Outcome:
    """Whatever goes wrong with a file is that file's failure, and the run goes on."""
    try:
        analysis = prepared(settings)(task.path)
        texts = {kind: _text(analysis, kind, settings.time, task.name) for kind in settings.kinds}
        return Outcome(task.number, texts)
    except ChordpathError as error:
        if error.file == task.path:
            error.file = None
        return Outcome(task.number, failure=str(error))
    except MemoryError:
        return Outcome(task.number, failure="out of memory")
    except Exception as error:
        return Outcome(task.number, failure=f"a fault in chordpath: {error!r}")


@lru_cache(maxsize=1)
def prepared(settings: Settings) -> Analyzer:
    return analyzer(
        model=settings.model,
        vocabulary=settings.vocabulary,
        transitions=settings.transitions,
        chroma_from=settings.chroma_from,
        chroma_settings={"local_tuning": settings.local_tuning},
    )


def _text(analysis: Analysis, kind: str, time: str, name: str) -> str:
    if kind == READABLE:
        return terminal.table(analysis, time, name)
    if kind == CSV_ROWS:
        return csv.rows(analysis, time, name)
    if kind == JSON_LINE:
        return json.dumps({**document(analysis, time), "file": name}, separators=(",", ":")) + "\n"
    return exports.render(analysis, kind, time)
