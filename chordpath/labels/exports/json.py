"""Everything known about a piece and its segments, as one JSON object."""

import json

from chordpath import __version__
from chordpath.labels.exports.spans import Span, spans
from chordpath_core.decoding.analysis import Analysis, Segment

_PROBABILITY_DECIMALS = 4


def text(analysis: Analysis, time: str) -> str:
    return json.dumps(document(analysis, time), indent=2) + "\n"


def document(analysis: Analysis, time: str) -> dict[str, object]:
    timed = spans(analysis, time)
    key, tempo, metre = analysis.key, analysis.tempo_bpm, analysis.metre
    return {
        "file": analysis.source.name if analysis.source else None,
        "title": analysis.title or None,
        "chordpath": __version__,
        "time": time,
        "duration": timed[-1][1] if timed else 0.0,
        "key": str(key) if key else None,
        "tempo_bpm": round(tempo, 2) if tempo else None,
        "metre": f"{metre[0]}/{metre[1]}" if metre else None,
        "tuning_hz": round(analysis.tuning_hz, 2) if analysis.tuning_hz else None,
        "segments": [{**record(span), "runners_up": _runners_up(span[2])} for span in timed],
    }


def record(span: Span[Segment]) -> dict[str, object]:
    """The fields that JSON and CSV share."""
    start, end, segment = span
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
    }


def probability(value: float) -> float:
    return round(float(value), _PROBABILITY_DECIMALS)


def _runners_up(segment: Segment) -> list[dict[str, object]]:
    return [
        {"chord": str(chord), "confidence": probability(chance)}
        for chord, chance in segment.runners_up
    ]
