"""Reading JSON as `chordpath analyze` writes it, and JAMS from any program."""

import json
import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from chordpath.labels.exports import EXTENSIONS, check_time_unit
from chordpath.labels.parsing import check_times, gap_free, parse_chord, parse_key
from chordpath.labels.timed import Labels, on_subdivisions
from chordpath_core.decoding.analysis import Segment, Transcription
from chordpath_core.decoding.form import Section
from chordpath_core.errors import ChordpathError, errors_for_file
from chordpath_core.io.files import PathName, decoded, read_bytes
from chordpath_core.io.limits import MAX_BARS, check_bars, check_duration
from chordpath_core.theory.chord import NO_CHORD, Chord
from chordpath_core.theory.key import Key
from chordpath_core.theory.timeline import Bars, Timeline

_WRITTEN_SECONDS = 1e-6  # how far writing a time can have moved it
_MOST_BEATS = 16 * MAX_BARS
_MOST_BYTES = 64 * 2**20  # some 200,000 of our segments; once parsed it can take ten times as much


def read_document(path: PathName, gap: Chord | None) -> Labels:
    """The labels of a .json or .jams file."""
    with _opened(path) as document:
        if "annotations" in document:
            return _of_jams(path, document, gap)
        records = document["segments"]
        check_time_unit(time := document.get("time", "seconds"))
        chords = gap_free([(*_times(r), parse_chord(r["chord"])) for r in records], gap)
        keys = gap_free([(*_times(r), _key(r)) for r in records], None).merged()
        has_scales = any("scale" in record for record in records)
        known = keys if keys.known() else None
        return Labels(path, chords, known, time, True, has_scales, _timeline(document))


def restore(path: PathName) -> Transcription:
    """All that a .json file holds, which is everything but the decoder's working."""
    with _opened(path) as document:
        timeline, time = _timeline(document), document["time"]
        check_time_unit(time)
        if time == "quarters" and timeline is None:
            raise ChordpathError("is in quarters and has no timeline; write it again")

        def seconds(times: list[float]) -> list[float]:
            edges = timeline.to_seconds(times) if timeline and time == "quarters" else times
            exact: list[float] = on_subdivisions(edges, timeline, _WRITTEN_SECONDS).tolist()
            return exact

        records = document["segments"]
        spans = gap_free([(*_times(record), record) for record in records], {"chord": "N"})
        spans = spans.between(0, spans.end).filled({"chord": "N"})
        edges = seconds(spans.edges.tolist())
        check_duration(edges[-1])
        quarters = timeline.to_quarters(edges).round(9).tolist() if timeline else None
        segments = tuple(
            _segment(record, edges[n : n + 2], quarters[n : n + 2] if quarters else [None, None])
            for n, (_, _, record) in enumerate(spans.known())
        )
        sections = None
        if "sections" in document:
            sections = tuple(
                Section(*seconds(list(_times(record))), _text(record["label"]))  # type: ignore[call-arg,arg-type]
                for record in document["sections"]
            )
        return Transcription(
            segments,
            timeline,
            tuning_hz=_optional_number(document.get("tuning_hz")),
            title=_text(document.get("title") or ""),
            source_name=_text(document.get("file") or ""),
            known_sections=sections,
        )


@contextmanager
def _opened(path: PathName) -> Iterator[Any]:
    """Whatever goes wrong with a document's shape inside the block is the file's fault."""
    is_jams = Path(path).suffix.lower() == EXTENSIONS["jams"]
    with errors_for_file(path):
        try:
            yield json.loads(decoded(read_bytes(path, _MOST_BYTES)))
        except json.JSONDecodeError as error:
            raise ChordpathError(f"line {error.lineno}: is not JSON: {error.msg}") from error
        except (
            ArithmeticError,
            AttributeError,
            LookupError,
            RecursionError,
            TypeError,
            ValueError,
        ) as error:
            expected = "JAMS" if is_jams else "the JSON that `chordpath analyze` writes"
            raise ChordpathError(f"is not {expected}") from error


def _times(record: dict[str, Any]) -> tuple[float, float]:
    start, end = _number(record["start"]), _number(record["end"])
    check_times(start, end)
    return start, end


def _key(record: dict[str, Any]) -> Key | None:
    return parse_key(record.get("key") or "", record.get("scale") or "")


def _number(value: Any) -> float:
    if not math.isfinite(value):
        raise ValueError(value)
    return float(value)


def _optional_number(value: Any) -> float | None:
    return None if value is None else _number(value)


def _text(value: Any) -> str:
    if not isinstance(value, str):
        raise TypeError(value)
    return value


def _segment(record: dict[str, Any], seconds: list[float], quarters: list[Any]) -> Segment:
    return Segment(
        seconds[0],
        seconds[1],
        parse_chord(record["chord"]) or NO_CHORD,
        _key(record),
        _text(record.get("roman") or "") or None,
        _number(record.get("confidence", 1)),
        None if record.get("bar") is None else int(record["bar"]),
        _optional_number(record.get("beat")),
        quarters[0],
        quarters[1],
        runners_up=tuple(
            (Chord.parse(other["chord"]), _number(other["confidence"]))
            for other in record.get("runners_up", ())
        ),
        given=record.get("given") is True,
    )


def _timeline(document: dict[str, Any]) -> Timeline | None:
    if not (stored := document.get("timeline")):
        return None
    quarters, seconds = np.array([stored["quarters"], stored["seconds"]], dtype=float)
    _check(len(quarters) > 1 and _rises_from_zero(quarters) and _rises_from_zero(seconds))
    if not (table := stored["bars"]):
        return Timeline(quarters, seconds, None)
    starts, lead_ins = np.array([table["starts"], table["lead_ins"]], dtype=float)
    numbers, numerators, denominators = np.array(
        [table["numbers"], table["numerators"], table["denominators"]], dtype=int
    )
    check_bars(len(starts))
    bars = Bars(starts, numbers, numerators, denominators, lead_ins, _number(table["end"]))
    _check(len(starts) == len(numbers) and _rises_from_zero(starts) and bars.end >= starts[-1])
    _check(min(numerators.min(), denominators.min()) > 0 and numerators.sum() <= _MOST_BEATS)
    _check(bool(np.isfinite(lead_ins).all() and lead_ins.min() >= 0))
    return Timeline(quarters, seconds, bars)


def _rises_from_zero(times: Any) -> bool:
    return bool(
        times.ndim == 1 and times[0] == 0 and (np.diff(times) > 0).all() and times[-1] < 1e9
    )


def _check(is_sound: bool) -> None:
    if not is_sound:
        raise ChordpathError("its timeline is damaged")


def _of_jams(path: PathName, document: dict[str, Any], gap: Chord | None) -> Labels:
    """Of several annotations in one namespace, the first."""
    chords, keys = None, None
    if rows := _observations(document, "chord", "chord_harte")[0]:
        chords = gap_free([(start, end, parse_chord(text)) for start, end, text in rows], gap)
    rows, sandbox = _observations(document, "key_mode")
    if rows:
        scales = dict(enumerate(sandbox.get("scales", ())))
        parsed = (
            (start, end, parse_key(text, "blues" * (scales.get(n) == "blues")))
            for n, (start, end, text) in enumerate(rows)
        )
        keys = gap_free(parsed, None).merged()
    if not (chords or keys):
        raise ChordpathError("has no annotation of chords or keys")
    return replace(Labels(path, chords, keys), time_is_stated=True, has_scales="scales" in sandbox)


def _observations(
    document: dict[str, Any], *namespaces: str
) -> tuple[list[tuple[float, float, str]], dict[str, Any]]:
    """Start, end and value of each, and the annotation's sandbox."""
    for annotation in document["annotations"]:
        if annotation["namespace"] in namespaces and annotation["data"]:
            rows = [
                (*_times({"start": o["time"], "end": o["time"] + o["duration"]}), _text(o["value"]))
                for o in annotation["data"]
            ]
            rounded = [(round(start, 9), round(end, 9), text) for start, end, text in rows]
            return rounded, annotation.get("sandbox") or {}
    return [], {}
