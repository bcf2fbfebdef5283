"""JAMS, with one annotation each in the `chord` and `key_mode` namespaces.

Source: Humphrey et al., ISMIR 2014, and the schema of the jams package.
"""

import json
import math

from chordpath import __version__
from chordpath.labels.exports.json import probability
from chordpath.labels.exports.spans import merged, spans
from chordpath_core.decoding.analysis import Analysis
from chordpath_core.theory.key import Key

_JAMS_VERSION = "0.3.4"


def text(analysis: Analysis, time: str) -> str:
    """JAMS knows only seconds, whatever `time` says."""
    timed = spans(analysis, "seconds")
    duration = timed[-1][1] if timed else 0.0
    chords = [
        _observation(start, end, str(segment.chord), probability(segment.confidence))
        for start, end, segment in timed
    ]
    key_spans = merged((start, end, _key_mode(segment.key)) for start, end, segment in timed)
    keys = [_observation(start, end, key, None) for start, end, key in key_spans]
    metadata = {"annotation_tools": f"chordpath {__version__}", "data_source": "program"}
    document = {
        "file_metadata": {
            "title": analysis.title,
            "duration": duration,
            "jams_version": _JAMS_VERSION,
        },
        "annotations": [
            {
                "namespace": namespace,
                "annotation_metadata": metadata,
                "time": 0.0,
                "duration": duration,
                "data": data,
                "sandbox": {},
            }
            for namespace, data in (("chord", chords), ("key_mode", keys))
        ],
        "sandbox": {},
    }
    return json.dumps(document, indent=2) + "\n"


def _observation(start: float, end: float, value: str, confidence: float | None) -> object:
    duration = end - start
    while start + duration > end:  # readers add the two, and mir_eval refuses any overlap
        duration = math.nextafter(duration, 0)
    return {"time": start, "duration": duration, "value": value, "confidence": confidence}


def _key_mode(key: Key | None) -> str:
    if key is None:
        return "N"
    if abs(key.tonic.alter) > 1:  # the namespace has no double accidentals
        key = key.transposed(0)
    return key.name.replace(" ", ":")
