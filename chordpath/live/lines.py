"""Changes as lines of text, each given as soon as it is known."""

import json
from collections.abc import Iterable, Iterator

from chordpath.labels.exports import lab
from chordpath.live.tracker import Change
from chordpath_core.theory.chord import NO_CHORD


def text_lines(changes: Iterable[Change]) -> Iterator[str]:
    for change in changes:
        key = change.key.name if change.key else ""
        yield f"{change.time:8.2f}  {change.chord.name:<12}{key}".rstrip() + "\n"


def json_lines(changes: Iterable[Change]) -> Iterator[str]:
    for change in changes:
        chord, key = change.chord, str(change.key) if change.key else None
        record = {"time": round(change.time, 3), "chord": str(chord), "name": chord.name}
        yield json.dumps({**record, "key": key}) + "\n"


def lab_lines(changes: Iterable[Change]) -> Iterator[str]:
    """A chord's line needs its end, so it comes with the next change."""
    last = Change(0.0, NO_CHORD, None)
    for change in changes:
        if change.time > last.time:
            yield lab.lines([(last.time, change.time, str(last.chord))])
        last = change


FORMATS = {"text": text_lines, "json": json_lines, "lab": lab_lines}
