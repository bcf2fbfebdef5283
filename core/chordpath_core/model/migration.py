"""Models of earlier format versions, brought up to date as they are read."""

import numpy as np

from chordpath_core.io.archive import Arrays, Header
from chordpath_core.model.evidence import PLAIN_SCALES

# A network of version 1 named no channels: it read the first few of these, and all the shared.
_CHANNELS = {
    "notes": (
        "register 1, register 2, register 3, register 4, loudness, pedalled, bass part, "
        "chordal part, struck, struck later, length, left by step, reached by step, lowest, "
        "lowest pedalled, highest, depth, near, phrase, section, lowest in phrase, last bass, "
        "key signature, sharpness"
    ),
    "nnls": (
        "bass, treble, bass power, treble power, bass around, treble around, bass repeated, "
        "treble repeated, note 33, note 45, note 57, note 69, note 81, steadiness 60, "
        "steadiness 84, amplitude 39, amplitude 54, amplitude 69, amplitude 84"
    ),
}
_SHARED_CHANNELS = {
    "notes": (
        "notated, parts, has bass part, frame length, usual frame length, voices, attacks, "
        "pedal lifted, bass height, has bars, downbeat, half bar, beat, subdivision, "
        "place in bar, place in beat, compound, triple, beat length"
    ),
    "nnls": "likeness of repeats",
}


def migrate_version_1(header: Header, arrays: Arrays) -> None:
    if header["emissions"] != "network":
        return
    inputs = [name for name in arrays if name.endswith("/features")]
    count = max(len(arrays[name]) for name in inputs)
    for name in inputs:  # a member that read fewer channels gives the rest no weight
        arrays[name] = np.pad(arrays[name], ((0, count - len(arrays[name])), (0, 0)))
    header["channels"] = _CHANNELS[header["features"]].split(", ")[:count]
    header["shared_channels"] = _SHARED_CHANNELS[header["features"]].split(", ")
    header["scales"] = PLAIN_SCALES
