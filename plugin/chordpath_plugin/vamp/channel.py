"""The worker's end of its channel to the library. Numbers are in the machine's byte order.

The library sends
    the setup   uint32 fingerprint, channels and block size; float32 rate and parameters
    chunks      a uint32 count, and that many float32 samples of each channel in turn
    the end     a count of 0

The worker sends one line, at any time, that says what went wrong. Or it sends an empty line, and
for each output in order
    sizes       uint32 counts of the features and of the bytes of their labels
    spans       float64 start and duration of each feature, in seconds
    values      float32, one for each bin of each feature
    labels      ASCII, each ended by a zero
"""

import struct
from collections.abc import Iterator, Mapping
from io import BufferedIOBase
from typing import NamedTuple

import numpy as np

from chordpath_core.arrays import Floats
from chordpath_core.errors import ChordpathError
from chordpath_plugin.vamp.descriptors import FINGERPRINT, OUTPUTS, PARAMETERS
from chordpath_plugin.vamp.outputs import NO_FEATURES, Features


class Setup(NamedTuple):
    channels: int
    block: int
    rate: float
    parameters: list[float]


def receive_setup(source: BufferedIOBase) -> Setup:
    if _receive(source, np.uint32, 1) != FINGERPRINT:
        raise ChordpathError(
            "the plugin is from another version of chordpath; "
            "run 'chordpath vamp install' and restart this program"
        )
    channels, block = _receive(source, np.uint32, 2).tolist()
    rate, *parameters = _receive(source, np.float32, 1 + len(PARAMETERS)).tolist()
    return Setup(channels, block, rate, parameters)


def receive_chunks(source: BufferedIOBase, channels: int) -> Iterator[Floats]:
    """Each is (channels, samples)."""
    while count := _receive(source, np.uint32, 1).item():
        yield _receive(source, np.float32, channels * count).reshape(channels, count)


def reply(features: Mapping[str, Features]) -> bytes:
    parts = [b"\n"]
    for output in OUTPUTS:
        starts, durations, values, labels = features.get(output.identifier, NO_FEATURES)
        spans = np.stack(np.broadcast_arrays(starts, durations), axis=1, dtype=np.float64)
        rows = np.asarray(values, np.float32).reshape(len(spans), len(output.bins))
        text = "".join(f"{label}\0" for label in labels or [""] * len(spans)).encode("ascii")
        parts += [struct.pack("II", len(spans), len(text)), spans.tobytes(), rows.tobytes(), text]
    return b"".join(parts)


def _receive(source: BufferedIOBase, kind: type[np.generic], count: int) -> np.ndarray:
    array = np.empty(count, kind)
    if source.readinto(array.data) < array.nbytes:
        raise EOFError
    return array
