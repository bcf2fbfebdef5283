"""A recording's sound alone, compact and in a form that browsers play and seek in exactly."""

import io
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import av

from chordpath_core.arrays import Floats
from chordpath_core.errors import errors_for_file
from chordpath_plugin.io.decode import read_blocks
from chordpath_plugin.io.samples import MonoStream

# Encodings that are kept as they are, and the container that gives each an index of times. In a
# bare MP3 of variable bit rate, a browser only guesses where to seek.
_CONTAINERS = {"mp3": "mp4", "aac": "mp4", "opus": "webm", "vorbis": "webm"}
_MOST_KEPT_BYTES = 2**26
_SAME_LENGTH_SECONDS = 0.15  # more than an encoder's padding
_RATE = 32_000
# Bits a second. The lower keeps even the longest input within what a browser holds in one string.
_BIT_RATE, _LONG_BIT_RATE, _LONG_SECONDS = 96_000, 32_000, 5400


class Sound(NamedTuple):
    media_type: str
    data: bytes


def playable(path: Path, seconds: float) -> Sound:
    """The sound of a file that was analysed as lasting `seconds`, without its pictures or tags."""
    with errors_for_file(path):
        try:
            sound = _repacked(path, seconds)
        except av.FFmpegError:  # damage or a change of format on the way, which decoding survives
            sound = None
        return sound or _encoded(path, seconds)


def _repacked(path: Path, seconds: float) -> Sound | None:
    """The same packets, unless they are too many or would not keep the analysis's time."""
    buffer, closed = io.BytesIO(), {"protocol_whitelist": "none"}
    with path.open("rb") as file, av.open(file, "r", container_options=closed) as source:
        stream = source.streams.best("audio")
        assert isinstance(stream, av.AudioStream) and stream.time_base
        container = _CONTAINERS.get(stream.codec_context.codec.canonical_name)
        if container is None:
            return None
        origin, end, size = stream.start_time or 0, 0, 0
        with av.open(buffer, "w", format=container) as target:
            copy = target.add_stream_from_template(stream)
            for packet in source.demux(stream):
                if packet.pts is None:
                    continue
                packet.pts = packet.dts = packet.pts - origin
                end, size = packet.pts + (packet.duration or 0), size + packet.size
                if size > _MOST_KEPT_BYTES:
                    return None
                packet.stream = copy
                target.mux_one(packet)
        if abs(end * stream.time_base - seconds) > _SAME_LENGTH_SECONDS:
            return None
    return Sound(f"audio/{container}", buffer.getvalue())


def _encoded(path: Path, seconds: float) -> Sound:
    """The mix that was analysed, as MP3 at a constant rate: the quickest of the usual encoders."""
    buffer = io.BytesIO()
    with av.open(buffer, "w", format="mp3") as target:
        stream = target.add_stream("libmp3lame", _RATE, {"compression_level": "9"}, layout="mono")
        assert isinstance(stream, av.AudioStream)
        stream.codec_context.bit_rate = _BIT_RATE if seconds < _LONG_SECONDS else _LONG_BIT_RATE
        for samples in filter(len, _mono_blocks(path)):
            frame = av.AudioFrame.from_ndarray(samples.clip(-1, 1)[None], "fltp", "mono")
            frame.sample_rate = _RATE
            target.mux(stream.encode(frame))
        target.mux(stream.encode(None))
    return Sound("audio/mpeg", buffer.getvalue())


def _mono_blocks(path: Path) -> Iterator[Floats]:
    for rate, blocks in groupby(read_blocks(path), lambda block: block[1]):
        stream = MonoStream(rate, _RATE)
        yield from (stream.feed(samples) for samples, _ in blocks)
        yield stream.finish()
