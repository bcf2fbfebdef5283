"""The record of which results are current, kept in SQLite beside them.

It may fall behind the files, as after a kill. That only costs work: a result that it does not
list is made again.
"""

import os
import sqlite3
import time
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from chordpath_core.errors import ChordpathError, errors_for_file

FILE_NAME = ".chordpath.sqlite"

_SAVE_SECONDS = 1.0
_WAIT_SECONDS = 60.0  # for another run that is saving into the same folder
_FASTEST_COMPRESSION = 1
_SCHEMA = """
    PRAGMA synchronous = OFF;
    CREATE TABLE IF NOT EXISTS results (
        name BLOB PRIMARY KEY, source BLOB, recipe TEXT, stamp TEXT, rows BLOB
    );
"""


class Entry(NamedTuple):
    source: str  # the absolute path of the input, or of its archive
    fingerprint: str  # of the input's state, the options, the model and the program
    # The fingerprint of a file as we wrote it, or while it is being replaced, of the old and the
    # new. For a table's rows, the name that they hold.
    stamp: str


class Ledger:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        self._unsaved: list[tuple[bytes, bytes, str, str, bytes]] = []
        self._saved_at = time.monotonic()

    def entry(self, name: str) -> Entry | None:
        query = "SELECT source, recipe, stamp FROM results WHERE name = ?"
        found = self._database.execute(query, [os.fsencode(name)]).fetchone()
        return Entry(os.fsdecode(found[0]), found[1], found[2]) if found else None

    def rows(self, name: str) -> bytes:
        """A piece's part of the combined table, as last saved."""
        query = "SELECT rows FROM results WHERE name = ?"
        return zlib.decompress(self._database.execute(query, [os.fsencode(name)]).fetchone()[0])

    def record(self, name: str, entry: Entry, rows: str = "") -> None:
        packed = zlib.compress(rows.encode(), _FASTEST_COMPRESSION) if rows else _NO_ROWS
        source = os.fsencode(entry.source)
        self._unsaved.append((os.fsencode(name), source, entry.fingerprint, entry.stamp, packed))
        if time.monotonic() - self._saved_at > _SAVE_SECONDS:
            self.save()

    def save(self) -> None:
        with self._database:
            self._database.executemany("REPLACE INTO results VALUES (?, ?, ?, ?, ?)", self._unsaved)
        self._unsaved, self._saved_at = [], time.monotonic()


_NO_ROWS = zlib.compress(b"")


@contextmanager
def opened(folder: Path | None) -> Iterator[Ledger]:
    """The folder's ledger, saved however the run ends. With no folder, one that is thrown away."""
    if folder:
        with errors_for_file(folder):
            folder.mkdir(parents=True, exist_ok=True)
    path = folder / FILE_NAME if folder else ""
    try:
        with closing(sqlite3.connect(path, timeout=_WAIT_SECONDS)) as database:
            database.executescript(_SCHEMA)
            ledger = Ledger(database)
            try:
                yield ledger
            finally:
                ledger.save()
    except sqlite3.OperationalError as error:
        where = folder or "the folder for temporary files"
        raise ChordpathError(f"{where}: cannot be written to ({error})") from error
    except (sqlite3.DatabaseError, zlib.error) as error:
        raise ChordpathError(f"{path}: is damaged; delete it and run again") from error
