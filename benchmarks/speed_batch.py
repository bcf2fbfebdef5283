"""A collection of small MIDI files with broken ones among them.

Alone, with another number of files: python -m benchmarks.speed_batch 20000
"""

import random
import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.timing import CHORDPATH, HEADER, Cost, Row, process
from chordpath_symbolic.midi.writer import TICKS_PER_QUARTER, file_bytes, note_events

FILES = 2000
_BROKEN_EVERY = 100
_FILES_A_FOLDER = 500
_BEATS = 32
_TRIADS = [(0, 4, 7), (2, 5, 9), (4, 7, 11), (5, 9, 12), (7, 11, 14), (9, 12, 16)]


def rows(data: Path, scratch: Path, files: int = FILES) -> Iterator[Row]:
    """Raises unless each run exits with status 1 and leaves one result for each sound file."""
    tenth = _collection(scratch / "tenth", files // 10)
    whole = _collection(scratch / "whole", files)
    out = scratch / "batch-results"
    yield Row(f"{files // 10:,} small MIDI files, two processes", _run(tenth, out, jobs=2))
    one = _run(whole, out, jobs=1)
    yield Row(f"{files:,} small MIDI files, one process", one)
    two = _run(whole, out, jobs=2)
    yield Row(f"{files:,} small MIDI files, two processes", two, "one process", one)
    resumed = _run(whole, out, jobs=2, resume=True)
    yield Row(f"{files:,} small MIDI files, run again", resumed, "the first run", two)
    for format in ("zip", "gztar"):
        archive = Path(shutil.make_archive(str(whole), format, whole))
        packed = _run(whole, out, jobs=2, archive=archive)
        yield Row(f"{files:,} small MIDI files in {archive.name}", packed, "their folder", two)


def _run(
    collection: Path, out: Path, jobs: int, resume: bool = False, archive: Path | None = None
) -> Cost:
    if not resume:
        shutil.rmtree(out, ignore_errors=True)
    command = [
        CHORDPATH,
        "analyze",
        str(archive or collection),
        "-o",
        str(out),
        "--jobs",
        str(jobs),
    ]
    cost = process(command, repeats=1, status=1)
    sound = {path.stem for path in collection.rglob("song-*.mid")}
    if {path.stem for path in out.rglob("*.lab")} != sound:
        raise RuntimeError(f"{out} does not hold one result for each sound file")
    return cost


def _collection(folder: Path, files: int) -> Path:
    rng = random.Random(0)
    for number in range(files):
        song, name = _song(rng), "song"
        if number % _BROKEN_EVERY == 0:
            song, name = rng.choice([b"", song[:10], rng.randbytes(200)]), "broken"
        path = folder / str(number // _FILES_A_FOLDER) / f"{name}-{number}.mid"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(song)
    return folder


def _song(rng: random.Random) -> bytes:
    """Eight bars of block chords under a tune, in any key."""
    tonic, events = rng.randrange(48, 60), []
    triad = _TRIADS[0]
    for beat in range(_BEATS):
        triad = triad if beat % 4 else rng.choice(_TRIADS)
        start = beat * TICKS_PER_QUARTER
        for step in (triad[0] - 12, *triad, rng.choice(triad) + 24):
            events += note_events(start, start + TICKS_PER_QUARTER, 0, tonic + step, 80)
    return file_bytes([events])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        print(HEADER)
        for row in rows(Path(), Path(temporary), *map(int, sys.argv[1:])):
            print(row, flush=True)
