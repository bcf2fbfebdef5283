"""Audio and video files as blocks of samples."""

import io
import os
import re
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack
from itertools import pairwise
from pathlib import Path
from typing import BinaryIO, cast

import av
import numpy as np

from chordpath_core.errors import ChordpathError, errors_for_file
from chordpath_core.io.files import PathName
from chordpath_core.io.limits import check_duration
from chordpath_plugin.io import ogg
from chordpath_plugin.io.excerpt import Excerpt
from chordpath_plugin.io.samples import plane_array
from chordpath_plugin.io.truncation import check_container, check_length

_BLOCK_SAMPLES = 2**17  # few enough to stay in the cache, enough to spread the cost of a call
_READ_BYTES = 2**16
_PROBE_PACKETS = "4"  # searched for another encoding hidden in a WAV; the default takes 25 ms
# Sixteen times FFmpeg's own packet, so that there are fewer to handle and one is enough to search.
_WAV_OPTIONS = {"max_size": str(2**18), "max_probe_packets": "1"}
_MOST_DAMAGE = 0.1  # the share of a file's packets that may fail and be heard as silence
_JITTER_SECONDS = 0.08  # timestamps are rounded or guessed, so a smaller gap is no dropout yet
_NEW_CLOCK_SECONDS = 60  # a broadcast's clock may be reset; a longer jump there is no dropout
_MOST_LINKS = 10_000  # of a chained Ogg file: twelve hours of five-second pieces
_NOT_TEXT = re.compile("[\0-\x1f\ud800-\udfff\ufffd]")  # as from a tag in an unknown encoding
_SAMPLE_TYPES = {"u8": "u1", "s16": "i2", "s32": "i4", "s64": "i8", "flt": "f4", "dbl": "f8"}

Block = tuple[np.ndarray, int]  # (channels, samples) in the file's own type, and the rate


def read_blocks(
    source: PathName | BinaryIO, on_title: Callable[[str], None] = lambda _: None
) -> Generator[Block]:
    """A file's main audio stream in blocks. Rate and channels can change between them.

    An open file is read from where it stands, and left open. `on_title` is given the title in the
    tags, if there is one.
    """
    with ExitStack() as stack:
        if isinstance(source, str | os.PathLike):
            stack.enter_context(errors_for_file(source))
            source = stack.enter_context(Path(source).open("rb"))
        links = _links(source) if source.seekable() else [source]
        for link in links:
            with _opened(link) as container:
                if len(links) == 1 and (title := _title(container)):
                    on_title(title)
                try:
                    yield from _gathered(_decoded(container))
                except av.FFmpegError as error:
                    raise ChordpathError("the audio is damaged or cut short") from error


def _links(file: BinaryIO) -> list[BinaryIO]:
    """The recordings in a file: several in a chained Ogg, which FFmpeg cannot always follow."""
    start = file.tell()
    size = file.seek(0, io.SEEK_END) - start
    if size <= 0:
        raise ChordpathError("the file is empty")
    whole = cast(BinaryIO, Excerpt(file, start, start + size))
    check_container(whole, size)
    whole.seek(0)
    starts = ogg.link_starts(whole, size) if whole.read(len(ogg.MAGIC)) == ogg.MAGIC else [0]
    if len(starts) > _MOST_LINKS:
        raise ChordpathError(f"chains more than the limit of {_MOST_LINKS:,} recordings")
    spans = pairwise([*starts, size])
    return [cast(BinaryIO, Excerpt(file, start + first, start + stop)) for first, stop in spans]


def _title(container: av.container.InputContainer) -> str:
    """Ogg keeps its tags with the stream. Elsewhere a stream's title names a track of a film."""
    in_stream = container.format.name == "ogg" and container.streams.audio
    tags = container.streams.audio[0].metadata if in_stream else container.metadata
    title = " ".join({key.lower(): text for key, text in tags.items()}.get("title", "").split())
    return "" if _NOT_TEXT.search(title) else title


def _opened(file: BinaryIO) -> av.container.InputContainer:
    # We hand over the open file and allow no protocol, so FFmpeg can open nothing else.
    options = {"protocol_whitelist": "none", "max_probe_packets": _PROBE_PACKETS}
    if file.seekable():
        if re.match(rb"(?s)RIFF....WAVEfmt ", file.read(16)):
            options |= _WAV_OPTIONS
        file.seek(0)
    try:
        return av.open(file, "r", container_options=options, buffer_size=_READ_BYTES)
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
    resets = container.format.flags & av.format.Flags.ts_discont.value
    # In a video the sound can start after the picture, and players count from the picture.
    origin = (container.start_time or 0) / av.time_base
    seconds, lost, packets, failures, ends_whole = 0.0, 0.0, 0, 0, True
    for packet in container.demux(stream):
        packets += 1
        try:
            frames = stream.decode(packet)
        except av.FFmpegError:
            failures, ends_whole = failures + 1, False
            lost += (packet.duration or 0) * tick
            continue
        ends_whole = ends_whole or packet.size > 0
        for frame in frames:
            rate, gap = frame.sample_rate or 1, lost
            if frame.pts is not None:
                behind = frame.pts * tick - origin - seconds
                if behind < -1 or (resets and seconds and behind > _NEW_CLOCK_SECONDS):
                    origin += behind - lost  # files joined end to end, each with its own clock
                elif behind > _JITTER_SECONDS or not seconds:
                    gap = max(behind, lost)
            if gap * rate >= 1:
                check_duration(seconds := seconds + gap)
                yield np.broadcast_to(np.float32(0), (1, int(gap * rate))), rate
            lost = 0
            seconds += frame.samples / rate
            yield frame
    if failures > 1 + _MOST_DAMAGE * packets or (failures and not seconds):
        raise ChordpathError("the audio is damaged")
    if not seconds:
        raise ChordpathError("holds no audio")
    check_length(container, stream, seconds, ends_whole=ends_whole)


def _gathered(pieces: Iterator[av.AudioFrame | Block]) -> Iterator[Block]:
    """Joins the codec's small frames without a numpy call for each."""
    queue, held = av.AudioFifo(), 0
    for piece in pieces:
        if isinstance(piece, tuple):
            yield from _emptied(queue)
            yield piece
            continue
        if piece.samples >= _BLOCK_SAMPLES // 2:  # worth a call by itself, and two copies fewer
            yield from _emptied(queue)
            yield _block(piece)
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
    if (frame := queue.read()) is not None:
        yield _block(frame)


def _block(frame: av.AudioFrame) -> Block:
    kind, channels = _SAMPLE_TYPES[frame.format.packed.name], frame.layout.nb_channels
    if frame.format.is_planar:
        planes = frame.planes[:channels]
        samples = np.stack([plane_array(plane, kind, frame.samples) for plane in planes])
    else:
        interleaved = plane_array(frame.planes[0], kind, frame.samples * channels)
        samples = interleaved.reshape(-1, channels).T
    return samples, frame.sample_rate
