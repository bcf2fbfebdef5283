"""Limits for ABC and kern, which are slow to parse and so are measured as text first."""

from chordpath_core.errors import ChordpathError

MAX_BARS = 25_000  # over twelve hours of 4/4 at the default tempo
MAX_ABC_CHARACTERS = 4_000_000
MAX_ABC_BAR_CHARACTERS = 20_000  # the parser recurses once for each note of a bar
MAX_KERN_TOKENS = 1_000_000  # five times a long movement of a symphony
MAX_SYMBOLS = 400_000  # notes, rests and marks: each takes some 3 kB on its way to MusicXML


def check_count(count: float, limit: int, things: str) -> None:
    if count > limit:
        raise ChordpathError(f"holds more than the limit of {limit:,} {things}")
