"""Samples from a pipe, bare or behind a WAV header, handed on as soon as they arrive.

FFmpeg's readers would first wait for seconds of sound to probe.
"""

import math
import struct
from collections.abc import Iterator
from dataclasses import dataclass
from io import BufferedIOBase

import numpy as np

from chordpath_core.errors import ChordpathError

_TYPES = {"u8": "u1", "s16": "<i2", "s24": "<i4", "s32": "<i4", "f32": "<f4", "f64": "<f8"}
_WAV_ENCODINGS = {
    **{(1, 8): "u8", (1, 16): "s16", (1, 24): "s24", (1, 32): "s32"},
    **{(3, 32): "f32", (3, 64): "f64"},
}
_EXTENSIBLE = 0xFFFE  # the true format tag comes later
_LONGEST_CHUNK = 1 << 24  # bytes, before the samples: room for a cover picture
# A recorder cannot know the length, and claims none or about the most that it can.
_UNKNOWN_LENGTH = 0x7FFF0000
_OTHER_FILES = (b"ID3", b"OggS", b"fLaC", b"FORM", b"MThd", b"caff", b".snd", b"\x1aE\xdf\xa3")
_READ_BYTES = 1 << 16


@dataclass(frozen=True)
class Layout:
    rate: int
    channels: int
    encoding: str  # little-endian: a letter for the type, and then the bits


class Pcm:
    """A stream laid out as its WAV header says or, if it has none, as `bare`."""

    def __init__(self, stream: BufferedIOBase, bare: Layout) -> None:
        self._stream, self._left = stream, math.inf
        self._pending = start = stream.read(12)
        if not start:
            raise ChordpathError("holds no samples")
        self.has_header = start[8:] == b"WAVE" and start[:4] in (b"RIFF", b"RF64")
        if start.startswith(_OTHER_FILES) or start[4:8] == b"ftyp":
            raise ChordpathError("is not WAV or bare samples; for a file, use chordpath analyze")
        self.layout = self._header() if self.has_header else bare

    def blocks(self) -> Iterator[np.ndarray]:
        """Arrays of (samples, channels). A sample that the end cuts short is dropped."""
        encoding, channels = self.layout.encoding, self.layout.channels
        frame_bytes = channels * int(encoding[1:]) // 8
        while more := self._stream.read1(int(min(_READ_BYTES, self._left))):
            self._left -= len(more)
            data = self._pending + more
            whole = len(data) - len(data) % frame_bytes
            octets, self._pending = np.frombuffer(data, "u1", whole), data[whole:]
            if encoding == "s24":
                octets = np.pad(octets.reshape(-1, 3), ((0, 0), (1, 0)))
            yield octets.view(_TYPES[encoding]).reshape(-1, channels)

    def _header(self) -> Layout:
        self._pending, layout = b"", None
        try:
            while True:
                name, size = struct.unpack("<4sI", self._stream.read(8))
                if name == b"data" or size > _LONGEST_CHUNK:
                    break
                chunk = self._stream.read(size + size % 2)
                layout = _layout(chunk) if name == b"fmt " else layout
        except struct.error as error:
            raise ChordpathError("its WAV header is cut short") from error
        if name != b"data" or layout is None:
            raise ChordpathError("its WAV header is damaged")
        if 0 < size < _UNKNOWN_LENGTH:
            self._left = size  # tags may follow
        return layout


def _layout(chunk: bytes) -> Layout:
    tag, channels, rate, _, _, bits = struct.unpack_from("<HHIIHH", chunk)
    if tag == _EXTENSIBLE:
        (tag,) = struct.unpack_from("<H", chunk, 24)
    if (tag, bits) not in _WAV_ENCODINGS:
        raise ChordpathError("is a compressed WAV; convert it to 16-bit PCM")
    return Layout(rate, channels, _WAV_ENCODINGS[tag, bits])
