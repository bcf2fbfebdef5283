"""Charts, pages and pictures, beside the analysis alone and beside plotting with librosa."""

import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import chordpath
from benchmarks.speed_audio import joined, looped
from benchmarks.timing import CHORDPATH, Row, call, process

# What a notebook does today for just the first of our panels.
_LIBROSA_SCRIPT = """
import sys, librosa, matplotlib.figure
samples, rate = librosa.load(sys.argv[1])
figure = matplotlib.figure.Figure(figsize=(12, 3), dpi=120)
chroma = librosa.feature.chroma_stft(y=samples, sr=rate)
librosa.display.specshow(chroma, x_axis="time", y_axis="chroma", ax=figure.subplots())
figure.savefig(sys.argv[2])
"""


def rows(data: Path, scratch: Path) -> Iterator[Row]:
    mp3, wav = (looped(data, scratch / f"viewed.{suffix}", 3) for suffix in ("mp3", "wav"))
    long = joined(mp3, scratch / "viewed-long.mp3", 10)
    hour = joined(mp3, scratch / "viewed-hour.mp3", 20)
    midi = min((data / "pop909-cl/test").glob("*.mid"))
    everything = ("chart.txt", "page.html", "picture.png")
    for name, path, outputs in [
        ("MIDI song", midi, everything),
        ("3-minute MP3", mp3, ("chart.txt", "page.html")),
        ("3-minute WAV", wav, ("page.html",)),
        ("30-minute MP3", long, everything),
        ("60-minute MP3", hour, ("page.html",)),
    ]:
        timed = partial(process, repeats=1 if path in (long, hour) else 3)
        floor = timed([CHORDPATH, "analyze", path, "--force", "-o", scratch / "chords.lab"])
        for output in map(scratch.joinpath, outputs):
            verb = "chart" if output.stem == "chart" else "view"
            cost = timed([CHORDPATH, verb, path, "--force", "-o", output])
            yield Row(f"{name}, {output.stem}, command line", cost, "`analyze` alone", floor)

    analysis = chordpath.analyze(mp3)
    yield Row("3-minute MP3, chart, one Python call", call(analysis.chart))
    page = partial(analysis.view, scratch / "page.html")
    yield Row("3-minute MP3, page, one Python call", call(page))
    picture = call(lambda: analysis.plot().savefig(scratch / "picture.png"))
    yield Row("3-minute MP3, picture, one Python call", picture)
    png = scratch / "picture.png"
    ours = process([CHORDPATH, "view", mp3, "--force", "-o", png])
    peer = process([sys.executable, "-c", _LIBROSA_SCRIPT, mp3, png])
    yield Row("3-minute MP3, picture, command line", ours, "librosa drawing its chroma", peer)
