"""Noticing that a recording is cut short. FFmpeg just stops where the bytes do."""

from typing import BinaryIO, Literal

import av

from chordpath_core.errors import ChordpathError
from chordpath_plugin.io import ogg

_BYTE_ORDERS: dict[bytes, Literal["little", "big"]] = {b"RIFF": "little", b"FORM": "big"}
# A program that writes to a pipe cannot go back for the size, and claims about 2 or 4 GiB.
_UNKNOWN_SIZES = (range(0x7F00_0000, 0x8001_0000), range(0xFFFF_0000, 0x1_0001_0000))
_SLACK_BYTES = 1024  # writers disagree on whether the header and padding count
_STATE_THEIR_LENGTH = ("mov", "matroska", "wv", "ape", "tta")
_SLACK_SECONDS = 0.5  # encoder delay and padding, and a damaged last packet


def check_container(file: BinaryIO, size: int) -> None:
    """Refuse a WAV, AIFF or Ogg file that ends in the middle of its own framing."""
    head = file.read(8)
    if head[:4] in _BYTE_ORDERS:
        promised = int.from_bytes(head[4:], _BYTE_ORDERS[head[:4]]) + len(head)
        if promised > size + _SLACK_BYTES and not any(promised in s for s in _UNKNOWN_SIZES):
            raise ChordpathError(f"is cut short: it has {size:,} of its {promised:,} bytes")
    elif head[:4] == ogg.MAGIC and ogg.ends_inside_page(file, size):
        raise ChordpathError("is cut short in the middle of a page")


def check_length(
    container: av.container.InputContainer,
    stream: av.AudioStream,
    decoded_seconds: float,
    *,
    ends_whole: bool,
) -> None:
    """Refuse a file that states a length and gave less. `ends_whole`: its last packet decoded."""
    if stream.duration and stream.time_base:
        promised = float(stream.duration * stream.time_base)
    elif container.duration and len(container.streams) == 1:
        promised = (container.duration - (container.start_time or 0)) / av.time_base
    else:
        return
    if container.format.name == "mp3":
        # Without a header the length is a guess from the file's size, and so agrees with it.
        promised_bytes = promised * (stream.codec_context.bit_rate or 0) / 8
        stated = 0 < (container.size or 0) < promised_bytes - _SLACK_BYTES
    elif container.format.name == "flac":
        # Trimming without decoding keeps the whole recording's header, but cuts between frames.
        stated = not ends_whole
    else:
        stated = container.format.name.startswith(_STATE_THEIR_LENGTH)
    if stated and decoded_seconds < 0.99 * promised - _SLACK_SECONDS:
        raise ChordpathError(
            f"is cut short: it has {decoded_seconds:,.1f} of its {promised:,.1f} seconds"
        )
