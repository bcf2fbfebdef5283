"""Audio and video files as blocks of samples."""

import os
import stat
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import BinaryIO

import av
import numpy as np

from chordpath_core.errors import ChordpathError, errors_for_file
from chordpath_core.io.files import PathName
from chordpath_core.io.limits import check_duration
from chordpath_plugin.io.samples import plane_array
from chordpath_plugin.io.truncation import check_container, check_length

# What a folder scan takes for a recording. A file that is named outright may have any suffix.
SUFFIXES = frozenset(
    f".{suffix}"
    for suffixes in (
        "wav wave w64 rf64 bwf aif aiff aifc au snd caf flac ape wv tta alac dsf",
        "mp3 mp2 m4a m4b aac ogg oga opus spx wma mka mpc ac3 eac3 dts amr weba",
        "mp4 m4v mov mkv webm avi wmv flv ogv mpg mpeg mts m2ts 3gp",
    )
    for suffix in suffixes.split()
)

_BLOCK_SAMPLES = 2**17  # few enough to stay in the cache, enough to spread the cost of a call
_READ_BYTES = 2**18
_PROBE_PACKETS = "4"  # searched for another encoding hidden in a WAV; the default takes 25 ms
_MOST_DAMAGE = 0.1  # the share of a file's packets that may fail and be heard as silence
_SAMPLE_TYPES = {"u8": "u1", "s16": "i2", "s32": "i4", "s64": "i8", "flt": "f4", "dbl": "f8"}

Block = tuple[np.ndarray, int]  # (channels, samples) in the file's own type, and the rate


def read_blocks(path: PathName) -> Generator[Block, None, None]:
    """A file's main audio stream in blocks. Rate and channels can change between them."""
    with errors_for_file(path), Path(path).open("rb") as file:
        status = os.fstat(file.fileno())
        if stat.S_ISREG(status.st_mode):
            if not status.st_size:
                raise ChordpathError("the file is empty")
            check_container(file, status.st_size)
        with _opened(file) as container:
            try:
                yield from _gathered(_decoded(container))
            except av.FFmpegError as error:
                raise ChordpathError("the audio is damaged or cut short") from error


def _opened(file: BinaryIO) -> av.container.InputContainer:
    try:
        # We hand over the open file and allow no protocol, so FFmpeg can open nothing else.
        return av.open(
            file,
            "r",
            container_options={"protocol_whitelist": "none", "max_probe_packets": _PROBE_PACKETS},
            buffer_size=_READ_BYTES,
        )
    except (av.FFmpegError, OSError) as error:
        raise ChordpathError(
            "is not audio or video, or is cut short (playlists are not followed)"
        ) from error


def _decoded(container: av.container.InputContainer) -> Iterator[av.AudioFrame | Block]:
    """Decoded frames, and blocks of silence that keep the time where there are none."""
    stream = container.streams.best("audio")
    if not isinstance(stream, av.AudioStream):
        raise ChordpathError("holds no audio")
    if stream.codec_context is None:
        raise ChordpathError("holds audio in an encoding that cannot be read")
    check_duration((container.duration or 0) / av.time_base)
    tick = float(stream.time_base or 0)
    # In a video the sound can start after the picture, and players count from the picture.
    gap = (stream.start_time or 0) * tick - (container.start_time or 0) / av.time_base
    seconds, packets, failures = 0.0, 0, 0
    for packet in container.demux(stream):
        packets += 1
        try:
            frames = stream.decode(packet)
        except av.FFmpegError:
            failures += 1
            gap += (packet.duration or 0) * tick
            continue
        for frame in frames:
            rate = frame.sample_rate or 1
            if gap * rate >= 1:
                check_duration(seconds := seconds + gap)
                yield np.broadcast_to(np.float32(0), (1, int(gap * rate))), rate
            gap = 0
            seconds += frame.samples / rate
            yield frame
    if failures > 1 + _MOST_DAMAGE * packets or (failures and not seconds):
        raise ChordpathError("the audio is damaged")
    if not seconds:
        raise ChordpathError("holds no audio")
    check_length(container, stream, seconds)


def _gathered(pieces: Iterator[av.AudioFrame | Block]) -> Iterator[Block]:
    """Joins the codec's small frames without a numpy call for each."""
    queue, held = av.AudioFifo(), 0
    for piece in pieces:
        if isinstance(piece, tuple):
            yield from _emptied(queue)
            yield piece
            continue
        piece.pts = None  # or the queue would insist on timestamps without gaps
        try:
            queue.write(piece)
        except ValueError:  # another rate, layout or sample type
            yield from _emptied(queue)
            queue = av.AudioFifo()
            queue.write(piece)
        held += piece.samples
        if held >= _BLOCK_SAMPLES:
            yield from _emptied(queue)
            held = 0
    yield from _emptied(queue)


def _emptied(queue: av.AudioFifo) -> Iterator[Block]:
    frame = queue.read()
    if frame is None:
        return
    kind, channels = _SAMPLE_TYPES[frame.format.packed.name], frame.layout.nb_channels
    if frame.format.is_planar:
        planes = frame.planes[:channels]
        samples = np.stack([plane_array(plane, kind, frame.samples) for plane in planes])
    else:
        interleaved = plane_array(frame.planes[0], kind, frame.samples * channels)
        samples = interleaved.reshape(-1, channels).T
    yield samples, frame.sample_rate
