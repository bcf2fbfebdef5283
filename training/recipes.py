"""What each shipped model is, and what it learns from."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from numpy.random import Generator

from chordpath.trainer.config import TrainConfig
from chordpath.trainer.examples import Example
from chordpath_core.model.model import Decoding, Features
from chordpath_core.model.network import Layout
from chordpath_core.theory.key import SCALES
from chordpath_core.theory.vocabulary import EXTENDED_QUALITIES
from training.data.clips import audio_example
from training.data.corpus import Corpus
from training.data.sources import symbolic_example

# All are relative to `evidence_scale`, which stays as the recipe has it.
_KEY_SETTINGS = ("key_scale", "key_switch_cost", "occupancy_scale", "cadence_scale")
_CHORD_SETTINGS = ("switch_cost", "change_scale", "transition_scale", "habit_scale", "reuse_scale")
_STARTS = Path(__file__).with_name("starts")


@dataclass(frozen=True)
class Recipe:
    features: Features
    start: Layout | Path | Recipe  # random weights of this size, or a network to carry on from
    config: TrainConfig
    window: int  # frames
    draw: Callable[[str, Corpus, Generator], Example]
    shares: Mapping[str, float]  # of the training windows
    progressions: Mapping[str, float]  # the shares of those that transitions are counted from
    validation: Mapping[str, float]  # the kinds on which decoding is tuned, and their weights
    decoding: Decoding  # where that tuning starts
    tuned: tuple[str, ...] = (*_KEY_SETTINGS, *_CHORD_SETTINGS)
    start_share: float = 0.0  # of the final weights
    validation_pieces: int = 56  # of each kind
    generated_progressions: int = 600
    counted_draws: int = 400  # of training windows, to see how common each quality was
    qualities: tuple[str, ...] = EXTENDED_QUALITIES
    scales: tuple[str, ...] = tuple(SCALES)

    def in_every_stage(self, change: Callable[[Recipe], Recipe]) -> Recipe:
        earlier = (
            self.start.in_every_stage(change) if isinstance(self.start, Recipe) else self.start
        )
        return change(replace(self, start=earlier))


_DECODING = Decoding(
    evidence_scale=0.3,
    switch_cost=2.5,
    change_scale=0.6,
    key_switch_cost=10.0,
    key_scale=0.025,
    transition_scale=0.7,
    occupancy_scale=0.02,
    cadence_scale=0.5,
    place_scale=0.3,
    habit_scale=0.5,
    reuse_scale=0.3,
    key_floor=0.01,
    posterior_weight=0.0,
)
_SONGS = {"pop": 2, "hit": 3, "sheet": 1, "jazz": 1, "idiom": 2, "lieder": 1, "chorales": 0.5}
_AUDIO = Recipe(
    "nnls",
    Layout(widths=(48, 64, 80, 96, 96, 96), depths=(1, 1, 1, 1, 1, 1), exchanged=12),
    TrainConfig(
        steps=9_500,
        batch=12,
        learning_rate=3e-3,
        weight_decay=0.25,
        dropout=0.1,
        channel_dropout=0.05,
        fresh=4,
    ),
    384,
    audio_example,
    {
        "billboard": 0.44,
        "rendered": 0.41,
        "classical": 0.05,
        "produced": 0.05,
        "rendered chroma": 0.045,
    },
    _SONGS,
    {"billboard": 2, "rendered": 1, "exercise": 0.5, "mma": 0.5},
    # This network does not hear the bars, so the piece's own harmonic rhythm has a large say. That
    # of pop has little: it would smooth over classical music. Validation examples have no bars, so
    # the chords' settings were chosen on whole clips, and on rwc-pop/tune and asap/tune rendered.
    replace(
        _DECODING,
        evidence_scale=0.6,
        switch_cost=0.0,
        change_scale=0.5,
        key_switch_cost=20.0,
        place_scale=0.3,
        habit_scale=3.0,
        reuse_scale=0.2,
    ),
    tuned=_KEY_SETTINGS,
)
# A second cycle, for what the first leaves weakest: real records, and classical music.
_AUDIO_AGAIN = replace(
    _AUDIO,
    start=_AUDIO,
    config=replace(_AUDIO.config, steps=5_000, learning_rate=1.5e-3, seed=1),
    shares={
        "billboard": 0.5,
        "rendered": 0.27,
        "exercise": 0.05,
        "classical": 0.1,
        "produced": 0.05,
        "rendered chroma": 0.03,
    },
    start_share=0.3,
)

RECIPES = {
    # Collections of MIDI are large, so this network is sized for speed.
    "midi": Recipe(
        "notes",
        _STARTS / "midi.npz",
        TrainConfig(
            steps=3_500,
            batch=24,
            learning_rate=1.5e-3,
            weight_decay=0.15,
            channel_dropout=0.08,
            fresh=4,
        ),
        256,
        symbolic_example,
        {
            "pop midi": 0.19,
            "pop performed": 0.02,
            "band midi": 0.17,
            "band performed": 0.07,
            "classical midi": 0.06,
            "classical performed": 0.09,
            "sonata performed": 0.045,
            "mma midi": 0.08,
            "mma performed": 0.01,
            "exercise midi": 0.045,
            "exercise performed": 0.025,
            "slash midi": 0.015,
            "jazz midi": 0.14,
            "jazz performed": 0.005,
            "blues midi": 0.025,
            "idiom midi": 0.04,
            "melody midi": 0.025,
            "melody performed": 0.005,
            "song midi": 0.01,
            "group midi": 0.005,
            "guitar midi": 0.005,
            "keyboard midi": 0.01,
        },
        _SONGS,
        {
            "pop midi": 3,
            "classical midi": 1,
            "classical performed": 1,
            "band midi": 1,
            "mma midi": 2,
            "idiom midi": 1,
            "exercise midi": 1,
        },
        replace(_DECODING, change_floor=0.04),  # a sixth fewer steps, and as accurate
        start_share=0.4,
    ),
    "score": Recipe(
        "notes",
        _STARTS / "score.npz",
        TrainConfig(
            steps=2_800, batch=16, weight_decay=0.2, dropout=0.3, channel_dropout=0.15, fresh=6
        ),
        256,
        symbolic_example,
        {
            "classical score": 0.46,
            "classical midi": 0.02,
            "sonata score": 0.12,
            "exercise score": 0.15,
            "pop score": 0.04,
            "melody score": 0.06,
            "jazz score": 0.04,
            "song score": 0.025,
            "idiom score": 0.05,
            "keyboard score": 0.02,
            "guitar score": 0.01,
            "band score": 0.02,
        },
        {"lieder": 4, "chorales": 2, "excerpts": 2, "sheet": 1, "jazz": 0.5, "idiom": 1},
        {"classical score": 5, "exercise score": 1, "idiom score": 1, "melody score": 1},
        # A sonata modulates far more often than a song.
        replace(
            _DECODING,
            evidence_scale=1.0,
            key_scale=0.12,
            key_switch_cost=6.0,
            key_floor=0.001,
            home_bonus=12.0,
        ),
    ),
    # The pitch spectrum is learned from rendered music; this stage carries it over to real sound.
    "audio": replace(
        _AUDIO,
        start=_AUDIO_AGAIN,
        config=replace(
            _AUDIO.config, steps=1_900, batch=24, learning_rate=1.3e-3, pool=1024, fresh=14
        ),
        shares={
            "billboard": 0.4,
            "rendered": 0.27,
            "exercise": 0.04,
            "classical": 0.06,
            "produced": 0.21,
            "rendered chroma": 0.02,
        },
        start_share=0.5,
    ),
}
