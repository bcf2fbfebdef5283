"""The audio model's examples: Billboard's chroma, and the clips in the cache."""

from functools import cache
from pathlib import Path

import numpy as np
from numpy.random import Generator

from chordpath.trainer.examples import Example, example
from chordpath_core.arrays import Floats
from chordpath_core.model.frames import Frames
from chordpath_plugin.features.network_input import network_features
from chordpath_plugin.features.spectrum import FRAME_SECONDS
from training.data.clip_cache import clip_folder, clip_recording
from training.data.corpus import REGISTER_SCALE, Corpus, Recording, from_bytes, recording
from training.synthesis.progressions import choose

# The loudest that other music is mixed in. Where every note is named, it would pass for a ninth.
_TRACE, _TRACE_UNDER_WHOLE_NAMES = 0.35, 0.12


def audio_example(name: str, corpus: Corpus, random: Generator) -> Example:
    """`name` is "billboard", "produced", "rendered" or one source of rendered clips, such as "mma".

    With " chroma" after it, the clip comes without its registers, as Billboard's songs do.
    """
    source, *without_registers = name.split()
    sound = pick_recording(source, corpus, random)
    voiced, labels = sound.registers is not None and not without_registers, sound.labels
    chroma, stretch = _channels(sound, voiced), 1.0
    if not corpus.validation:
        stretch = float(np.exp(random.uniform(-0.3, 0.3)))
        if random.random() < 0.5:  # another passage of the same piece, which is in its key
            other = np.roll(chroma, int(random.integers(len(chroma))), axis=0)
        else:  # real music, so that its sound alone does not tell which labels to expect
            real = "produced" if voiced else "billboard"
            other = _channels(pick_recording(real, corpus, random), voiced)
            other = np.roll(other, int(random.integers(12)), axis=2)
        trace = _TRACE_UNDER_WHOLE_NAMES if labels.habit in ("whole", "melody") else _TRACE
        chroma = _disturbed(_stretched(chroma, stretch), trace * other, random)
    edges = sound.start_seconds + (np.arange(len(chroma) + 1) - 0.5) * FRAME_SECONDS / stretch
    bass, treble = chroma[:, 0], chroma[:, 1]
    registers = chroma[:, 2:].swapaxes(1, 2) if voiced else None
    repeats = corpus.validation or random.random() < 0.75
    features = network_features(bass, treble, registers, repeats=repeats)
    frames = Frames(edges, treble, np.zeros(len(chroma), bool), features)
    return example(
        frames, labels.chords, labels.keys, habit=labels.habit, key_detail=labels.key_detail
    )


def _channels(sound: Recording, voiced: bool) -> Floats:
    """(frames, channels, 12): bass, treble and any registers."""
    if sound.registers is None or not voiced:
        return from_bytes(sound.chroma)
    return np.hstack([from_bytes(sound.chroma), from_bytes(sound.registers, REGISTER_SCALE)])


def pick_recording(source: str, corpus: Corpus, random: Generator) -> Recording:
    if source == "billboard":
        return recording(corpus.pick(source, random))
    return clip_recording(choose(random, clip_paths(source, corpus)))


@cache
def clip_paths(source: str, corpus: Corpus) -> list[Path]:
    folder = clip_folder(corpus)
    if source == "rendered":
        paths = sorted(set(folder.glob("*.flac")) - set(folder.glob("produced-*")))
    else:
        paths = sorted(folder.glob(f"{source}-*.flac"))
    if not paths:
        raise SystemExit(f"{folder} holds no {source} clips: prepare them first")
    return paths


def _stretched(chroma: Floats, stretch: float) -> Floats:
    places = np.arange(0, len(chroma) - 1, 1 / stretch)
    before, late = places.astype(int), (places % 1).astype(np.float32)[:, None, None]
    stretched: Floats = chroma[before] * (1 - late) + chroma[before + 1] * late
    return stretched


def _disturbed(chroma: Floats, other: Floats, random: Generator) -> Floats:
    """With another balance, some pitch classes louder, and a trace of other music."""
    count = chroma.shape[1]
    gains = random.lognormal(0, 0.15, (count, 1)) * random.lognormal(0, 0.1, (count, 12))
    chroma = (chroma * gains.astype(np.float32)) ** np.float32(random.uniform(0.85, 1.15))
    if random.random() < 0.6:
        chroma += np.resize(other, chroma.shape) * np.float32(random.random())
    return chroma
