"""Limits far above real use. Readers check them before they allocate."""

from chordpath_core.errors import ChordpathError

MAX_SECONDS = 12 * 3600
MAX_NOTES = 2_000_000
MAX_BARS = 200_000
MAX_BYTES = 256 * 2**20  # of a MIDI file, chroma, a model or unpacked XML


def check_duration(seconds: float) -> None:
    if not seconds <= MAX_SECONDS:  # written so that NaN fails too
        raise ChordpathError(
            f"lasts {seconds / 3600:,.1f} hours; the limit is {MAX_SECONDS // 3600}"
        )


def check_notes(count: int) -> None:
    if count > MAX_NOTES:
        raise ChordpathError(f"holds more than the limit of {MAX_NOTES:,} notes")


def check_bars(count: float) -> None:
    if not count <= MAX_BARS:
        raise ChordpathError(f"holds more than the limit of {MAX_BARS:,} bars")


def check_size(size_bytes: int, limit: int | None = None) -> None:
    limit = limit or MAX_BYTES
    if size_bytes > limit:
        raise ChordpathError(f"holds more than the limit of {limit // 2**20} MB")
