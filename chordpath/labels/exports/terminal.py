"""The table that people read."""

from pathlib import PurePath

from chordpath.labels.exports.columns import aligned
from chordpath.labels.exports.plain import printable
from chordpath.labels.exports.times import timed_segments
from chordpath_core.decoding.analysis import Transcription

_TEXT_COLUMNS = ("chord", "key", "numeral")  # the others are numbers, set to the right


def table(analysis: Transcription, time: str = "seconds", name: str = "") -> str:
    """A heading, then a line for each segment. The key is shown where it changes."""
    timed = timed_segments(analysis, time).known()
    segments = [segment for _, _, segment in timed]
    keys = [segment.key for segment in segments]
    columns = {
        "start": [f"{start:.2f}" for start, _, _ in timed],
        "end": [f"{end:.2f}" for _, end, _ in timed],
        "bar": ["" if segment.bar is None else str(segment.bar) for segment in segments],
        "beat": [f"{round(segment.beat, 2):g}" if segment.beat else "" for segment in segments],
        "chord": [segment.chord.name for segment in segments],
        "key": [
            key.name if key and key != before else ""
            for key, before in zip(keys, [None, *keys], strict=False)
        ],
        "numeral": [segment.numeral or "" for segment in segments],
        "confidence": [f"{segment.confidence:.2f}" for segment in segments],
    }
    shown = [[title, *cells] for title, cells in columns.items() if any(cells)]
    left = [index for index, (title, *_) in enumerate(shown) if title in _TEXT_COLUMNS]
    lines = aligned(zip(*shown, strict=True), left=left)
    heading = [_heading(analysis, name), ", ".join(facts(analysis))]
    return "\n".join([*filter(None, heading), "", *lines]) + "\n"


def facts(analysis: Transcription) -> list[str]:
    """Key, tempo, metre and tuning in words, as far as they are known."""
    key, tempo, metre = analysis.key, analysis.tempo_bpm, analysis.metre
    words = [key.name] if key else []
    words += [f"{tempo:.0f} bpm", f"{metre[0]}/{metre[1]}"] if tempo and metre else []
    words += [] if tempo else ["no steady beat"]
    return words + ([f"A = {analysis.tuning_hz:.1f} Hz"] if analysis.tuning_hz else [])


def _heading(analysis: Transcription, name: str) -> str:
    name = name or analysis.file_name
    title = "" if analysis.title == PurePath(analysis.file_name).stem else analysis.title
    return printable(": ".join(filter(None, [name, title])))
