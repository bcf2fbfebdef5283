"""Files of timed chords or keys, as programs export them and people type them."""

import math
import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path

from chordpath.labels.exports import EXTENSIONS, check_time_unit
from chordpath.labels.parsing import check_times, gap_free, parse_chord, parse_key
from chordpath.labels.rows import LabelTable, label_table
from chordpath.labels.timed import Labels
from chordpath_core.errors import ChordpathError, errors_for_file
from chordpath_core.io.files import PathName, read_bytes
from chordpath_core.io.tables import read_rows
from chordpath_core.theory.chord import NO_CHORD, Chord
from chordpath_core.theory.key import Key
from chordpath_core.theory.spans import Spans

_KEYS_FILE = re.compile(r"(^|\.)(keys?|tonics)(\.|$)", re.IGNORECASE)
_TABLES = (".lab", ".txt", ".csv", ".tsv", ".tonics")


def read_labels(
    path: PathName, time: str = "seconds", *, kind: str | None = None, gap: Chord | None = NO_CHORD
) -> Labels:
    """The chords and keys of a table, of JSON, JAMS or RomanText, or a score's own symbols.

    `time` is the unit of a table that does not state one. `kind`, "chord" or "key", is what the
    file must hold; otherwise a table with no header holds keys if it is named like `a.keys.lab`.
    `gap` fills the time between chords.
    """
    check_time_unit(time)
    suffix = Path(path).suffix.lower()
    with errors_for_file(path):
        if suffix in (EXTENSIONS["json"], EXTENSIONS["jams"]):
            from chordpath.labels.documents import read_document

            labels = read_document(path, gap)
        elif suffix == EXTENSIONS["rntxt"]:
            from chordpath.labels.romantext import read_romantext

            labels = read_romantext(path)
        elif suffix not in _TABLES and _is_score(path):
            labels = _symbols_in(path)
        elif suffix not in _TABLES and _is_played(suffix):
            raise ChordpathError("is music, not labels; `chordpath analyze` writes labels for it")
        else:
            named = "key" if holds_keys(path) else "chord"
            labels = _of_table(path, time, kind or named, gap)
        if kind and not (labels.keys if kind == "key" else labels.chords):
            raise ChordpathError(f"holds no {kind}s")
        return labels


def read_chords(path: PathName) -> Spans[Chord]:
    """In the file's own unit. None stands for `X`. The last of instants ends at infinity."""
    return read_labels(path, kind="chord").chords or Spans.of([])


def read_keys(path: PathName) -> Spans[Key]:
    """In the file's own unit; None where there is no key."""
    return read_labels(path, kind="key").keys or Spans.of([])


def with_keys_beside(labels: Labels) -> Labels:
    """A table of chords alone takes the keys of a file such as `song.keys.lab` beside it."""
    if labels.keys or labels.time_is_stated:
        return labels
    path = file_beside(Path(labels.path), EXTENSIONS["keys"])
    if path is None:
        return labels
    keys = read_labels(path, labels.time, kind="key").in_unit(labels.time, None)
    return replace(labels, keys=keys.keys, has_scales=keys.has_scales)


def file_beside(path: Path, extension: str) -> Path | None:
    """The file with the same stem and this extension, in small letters or in capitals."""
    endings = (extension, extension.upper(), extension.replace(".lab", ".LAB"))
    paths = (path.with_name(path.stem + ending) for ending in endings)
    return next((beside for beside in paths if beside.is_file()), None)


def holds_keys(path: PathName) -> bool:
    """By its name, since `A:min` alone is both a chord and a key."""
    return bool(_KEYS_FILE.search(Path(path).name))


def _is_score(path: PathName) -> bool:
    from chordpath_symbolic.read import SCORE_SUFFIXES

    return Path(path).suffix.lower() in SCORE_SUFFIXES


def _is_played(suffix: str) -> bool:
    from chordpath_plugin.io.suffixes import SUFFIXES as AUDIO_SUFFIXES
    from chordpath_symbolic.read import MIDI_SUFFIXES

    return suffix in AUDIO_SUFFIXES or suffix in MIDI_SUFFIXES


def _symbols_in(path: PathName) -> Labels:
    """A score's own chord symbols, each lasting until the next."""
    from chordpath_symbolic.read import open_music

    music = open_music(read_bytes(path), Path(path).name)
    if music.musicxml is not None:
        from chordpath_symbolic.writeback.musicxml import Score

        symbols = Score.read(music.musicxml).symbols()
    else:
        from chordpath_symbolic.writeback.streams import stream_symbols

        symbols = [] if music.stream is None else stream_symbols(music.stream)
    if not symbols:
        raise ChordpathError("has no chord symbols")
    ends = [*(symbol.quarters for symbol in symbols[1:]), math.inf]
    chords = Spans.of((s.quarters, end, s.chord) for s, end in zip(symbols, ends, strict=True))
    return Labels(path, chords, time="quarters", time_is_stated=True, is_lead_sheet=True)


def _of_table(path: PathName, time: str, kind: str, gap: Chord | None) -> Labels:
    table = label_table(read_rows(path), kind, partial(_is_label, kind))
    texts, chords, keys = table.columns, None, None
    if "chord" in texts:
        chords = gap_free(_parsed(table, parse_chord, texts["chord"]), gap)
    # Beside chords, a column of that title with no key in it is something else, such as an index.
    if any(text and (not chords or _is_label("key", text)) for text in texts.get("key", ())):
        scales = texts.get("scale", [""] * len(table.rows))
        keys = gap_free(_parsed(table, parse_key, texts["key"], scales), None).merged()
    if not (chords or keys):
        raise table.rows[0].error("has times but no label")
    return Labels(path, chords, keys, table.unit or time, bool(table.unit), "scale" in texts)


def _is_label(kind: str, text: str) -> bool:
    try:
        (parse_key if kind == "key" else parse_chord)(text)
    except ChordpathError:
        return False
    return bool(text)


def _parsed[Value](
    table: LabelTable, parse: Callable[..., Value | None], *columns: list[str]
) -> Iterable[tuple[float, float, Value | None]]:
    for row, (start, end), *texts in zip(table.rows, table.times, *columns, strict=True):
        try:
            check_times(start, end)
            yield start, end, parse(*texts)
        except ChordpathError as error:
            raise row.error(str(error)) from error
