"""Everything known about a piece and its segments, as one JSON object."""

import json

from chordpath.labels.exports.times import timed_sections, timed_segments
from chordpath.version import __version__
from chordpath_core.decoding.analysis import Segment, Transcription
from chordpath_core.theory.timeline import Timeline

# Of a segment in JSON, CSV and data frames. New ones go last, for programs that count columns.
FIELDS = (
    *("start", "end", "chord", "name", "key", "roman", "confidence", "bar", "beat"),
    *("scale", "numeral"),
)

_PROBABILITY_DECIMALS = 4


def text(analysis: Transcription, time: str) -> str:
    """The timeline comes last and on one line, since it is long and only programs read it."""
    fields = document(analysis, time)
    timeline = json.dumps(fields.pop("timeline"))
    return json.dumps(fields, indent=2).removesuffix("\n}") + f',\n  "timeline": {timeline}\n}}\n'


def document(analysis: Transcription, time: str) -> dict[str, object]:
    timed = timed_segments(analysis, time)
    key, tempo, metre = analysis.key, analysis.tempo_bpm, analysis.metre
    return {
        "file": analysis.file_name or None,
        "title": analysis.title or None,
        "chordpath": __version__,
        "time": time,
        "duration": timed.end,
        "key": str(key) if key else None,
        "scale": key.scale if key else None,
        "tempo_bpm": round(tempo, 2) if tempo else None,
        "metre": f"{metre[0]}/{metre[1]}" if metre else None,
        "tuning_hz": round(analysis.tuning_hz, 2) if analysis.tuning_hz else None,
        "sections": [
            {"start": start, "end": end, "label": label}
            for start, end, label in timed_sections(analysis, time)
        ],
        "segments": [
            {**_record(start, end, segment), "runners_up": _runners_up(segment)}
            | ({"given": True} if segment.given else {})
            for start, end, segment in timed.known()
        ],
        "timeline": analysis.timeline and _timeline(analysis.timeline),
    }


def records(analysis: Transcription, time: str) -> list[dict[str, object]]:
    """The FIELDS of each segment."""
    return [_record(*span) for span in timed_segments(analysis, time).known()]


def probability(value: float) -> float:
    return round(float(value), _PROBABILITY_DECIMALS)


def _record(start: float, end: float, segment: Segment) -> dict[str, object]:
    return {
        "start": start,
        "end": end,
        "chord": str(segment.chord),
        "name": segment.chord.name,
        "key": str(segment.key) if segment.key else None,
        "roman": segment.roman,
        "confidence": probability(segment.confidence),
        "bar": segment.bar,
        "beat": segment.beat,
        "scale": segment.key.scale if segment.key else None,
        "numeral": segment.numeral,
    }


def _runners_up(segment: Segment) -> list[dict[str, object]]:
    return [
        {"chord": str(chord), "confidence": probability(chance)}
        for chord, chance in segment.runners_up
    ]


def _timeline(timeline: Timeline) -> dict[str, object]:
    """Unrounded, so that a loaded analysis has the very same bars."""
    bars = timeline.bars
    columns = ("starts", "numbers", "numerators", "denominators", "lead_ins")
    return {
        "quarters": timeline.knot_quarters.tolist(),
        "seconds": timeline.knot_seconds.tolist(),
        "bars": bars
        and {**{name: getattr(bars, name).tolist() for name in columns}, "end": float(bars.end)},
    }
