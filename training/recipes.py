"""What each shipped model is, and what it learns from."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

from numpy.random import Generator

from chordpath.trainer.config import TrainConfig
from chordpath.trainer.examples import Example
from chordpath_core.model.model import Features
from chordpath_core.model.network import Layout
from training.data.clips import audio_example
from training.data.corpus import Corpus
from training.data.sources import symbolic_example


@dataclass(frozen=True)
class Recipe:
    features: Features
    layout: Layout
    descent: TrainConfig
    window: int  # frames
    draw: Callable[[str, Corpus, Generator], Example]
    shares: Mapping[str, float]  # of the training windows
    validation: tuple[str, ...]  # the kinds on which decoding is tuned and confidence calibrated
    channels: int | None = None  # how many of the features it reads, if not all


# Collections of MIDI are large, so this network is sized for speed.
_MIDI = Recipe(
    "notes",
    Layout(widths=(32, 48, 64, 64, 64), depths=(1, 1, 1, 1, 1), exchanged=8),
    TrainConfig(steps=10_000, dropout=0.03, decay=0.25, channel_dropout=0.08),
    256,
    symbolic_example,
    {
        "pop midi": 0.27,
        "pop performed": 0.04,
        "band midi": 0.17,
        "band performed": 0.09,
        "classical midi": 0.11,
        "classical performed": 0.11,
        "sonata midi": 0.02,
        "sonata performed": 0.06,
        "guitar midi": 0.01,
        "melody midi": 0.04,
        "melody performed": 0.01,
        "exercise midi": 0.05,
        "exercise performed": 0.02,
    },
    ("pop midi", "classical midi", "classical performed", "band midi"),
)
_SCORE = Recipe(
    "notes",
    Layout(widths=(64, 80, 96, 96, 96), depths=(2, 2, 1, 1, 1), exchanged=12),
    TrainConfig(steps=4_000, batch=48, dropout=0.5, decay=0.5, channel_dropout=0.22),
    256,
    symbolic_example,
    {
        "classical score": 0.56,
        "classical midi": 0.04,
        "sonata score": 0.14,
        "pop score": 0.1,
        "band score": 0.04,
        "melody score": 0.05,
        "exercise score": 0.07,
    },
    ("classical score",),
)
# Real recordings come only as chroma, so these two networks know what real bands sound like...
_CHROMA = Recipe(
    "nnls",
    Layout(widths=(48, 64, 80, 96, 96, 96), depths=(1, 1, 1, 1, 1, 1), exchanged=12),
    TrainConfig(steps=3_000, batch=32, dropout=0.25, decay=0.4, channel_dropout=0.05, fresh=6),
    512,
    audio_example,
    {"billboard": 0.6, "rendered chroma": 0.4},
    ("billboard", "rendered"),
    channels=8,
)
_SMALL_CHROMA = replace(
    _CHROMA,
    layout=Layout(widths=(32, 48, 64, 80, 96, 96), depths=(1, 1, 1, 1, 1, 1), exchanged=8),
    descent=replace(_CHROMA.descent, steps=4_000, dropout=0.1, decay=0.3),
)
# ...and this one hears the voicing too, which only rendered audio can teach.
_VOICING = Recipe(
    "nnls",
    _SMALL_CHROMA.layout,
    TrainConfig(
        steps=11_000, batch=12, rate=3e-3, dropout=0, decay=0.2, channel_dropout=0.05, fresh=3
    ),
    384,
    audio_example,
    {"billboard": 0.4, "rendered": 0.55, "rendered chroma": 0.05},
    ("billboard", "rendered"),
)

# The networks of each model. Its decoding is calibrated on the last one's validation pieces.
RECIPES = {"midi": [_MIDI], "score": [_SCORE], "audio": [_CHROMA, _SMALL_CHROMA, _VOICING]}
