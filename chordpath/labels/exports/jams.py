"""JAMS, with one annotation each in the `chord`, `key_mode` and `segment_open` namespaces.

Source: Humphrey et al., ISMIR 2014, and the schema of the jams package.
"""

import json
import math

from chordpath.labels.exports.json import probability
from chordpath.labels.exports.times import timed_sections, timed_segments
from chordpath.version import __version__
from chordpath_core.decoding.analysis import Transcription
from chordpath_core.theory.key import Key

_JAMS_VERSION = "0.3.4"


def text(analysis: Transcription, time: str) -> str:
    """JAMS knows only seconds, whatever `time` says."""
    timed = timed_segments(analysis, "seconds")
    keys = timed.mapped(lambda segment: segment.key).merged()
    observations = {
        "chord": [
            _observation(start, end, str(segment.chord), probability(segment.confidence))
            for start, end, segment in timed.known()
        ],
        "key_mode": [_observation(start, end, _key_mode(key)) for start, end, key in keys],
        "segment_open": [
            _observation(*section) for section in timed_sections(analysis, "seconds").known()
        ],
    }
    sandboxes = {"key_mode": {"scales": [key and key.scale for key in keys.values]}}
    metadata = {"annotation_tools": f"chordpath {__version__}", "data_source": "program"}
    document = {
        "file_metadata": {
            "title": analysis.title,
            "duration": timed.end,
            "jams_version": _JAMS_VERSION,
        },
        "annotations": [
            {
                "namespace": namespace,
                "annotation_metadata": metadata,
                "time": 0.0,
                "duration": timed.end,
                "data": data,
                "sandbox": sandboxes.get(namespace, {}),
            }
            for namespace, data in observations.items()
        ],
        "sandbox": {},
    }
    return json.dumps(document, indent=2) + "\n"


def _observation(start: float, end: float, value: str, confidence: float | None = None) -> object:
    duration = end - start
    while start + duration > end:  # readers add the two, and mir_eval refuses any overlap
        duration = math.nextafter(duration, 0)
    return {"time": start, "duration": duration, "value": value, "confidence": confidence}


def _key_mode(key: Key | None) -> str:
    """The namespace has the church modes, but no blues and no double accidentals."""
    if key is None:
        return "N"
    if abs(key.tonic.alter) > 1:
        key = key.transposed(0)
    return f"{key.tonic}:{'major' if key.scale == 'blues' else key.scale}"
