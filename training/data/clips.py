"""The audio model's examples: Billboard's chroma, and rendered clips kept in a folder."""

import io
from functools import cache
from pathlib import Path

import numpy as np
from numpy.random import Generator

from chordpath.trainer.examples import Example, example
from chordpath_core.arrays import Floats
from chordpath_core.io.files import atomic_write
from chordpath_core.model.frames import Frames
from chordpath_core.theory.chord import Chord
from chordpath_core.theory.key import Key
from chordpath_core.theory.spans import Spans
from chordpath_plugin.features.network_input import network_features
from chordpath_plugin.features.spectrum import FRAME_SECONDS
from training.data.corpus import REGISTER_SCALE, Corpus, Recording, from_bytes, recording

_SEED = 0  # of the clips, which take too long to render again for each seed of the network
_COUNTS = {False: 2600, True: 120}  # clips of up to a minute, for training and for validation


def clip_paths(corpus: Corpus) -> list[Path]:
    part = "validation" if corpus.validation else "train"
    return [corpus.cache_folder / f"{part}-{number}.npz" for number in range(_COUNTS[corpus.validation])]


def keep(corpus: Corpus, path: Path) -> None:
    """Render a clip unless the folder has it already."""
    if path.exists():
        return
    from training.synthesis.rendering import (
        render,  # needs the synthesiser, which training itself does not
    )

    clip, buffer = render(corpus, _SEED, int(path.stem.partition("-")[2])), io.BytesIO()
    keys = clip.keys or Spans[Key](np.zeros(1), [])
    np.savez_compressed(
        buffer,
        chroma=clip.chroma,
        registers=np.asarray(clip.registers),
        start_seconds=clip.start_seconds,
        chord_edges=clip.chords.edges,
        chords=["X" if chord is None else str(chord) for chord in clip.chords.values],
        key_edges=keys.edges,
        keys=["X" if key is None else str(key) for key in keys.values],
    )
    atomic_write(path, buffer.getvalue())


def audio_example(name: str, corpus: Corpus, random: Generator) -> Example:
    """`name` is "billboard", "rendered", or "rendered chroma" for a clip without its registers."""
    sound, voiced = _pick(name, corpus, random), name == "rendered"
    chroma, stretch = _channels(sound, voiced), 1.0
    if not corpus.validation:
        stretch = float(np.exp(random.uniform(-0.3, 0.3)))
        if random.random() < 0.5:  # another passage of the same piece, which is in its key
            other = np.roll(chroma, int(random.integers(len(chroma))), axis=0)
        else:
            other = _channels(_pick(name if voiced else "billboard", corpus, random), voiced)
            other = np.roll(other, int(random.integers(12)), axis=2)
        chroma = _disturbed(_stretched(chroma, stretch), other, random)
    edges = sound.start_seconds + (np.arange(len(chroma) + 1) - 0.5) * FRAME_SECONDS / stretch
    bass, treble = chroma[:, 0], chroma[:, 1]
    registers = chroma[:, 2:].swapaxes(1, 2) if voiced else None
    repeats = corpus.validation or random.random() < 0.75
    features = network_features(bass, treble, registers, repeats=repeats)
    frames = Frames(edges, treble, np.zeros(len(chroma), bool), *features)
    return example(frames, sound.chords, sound.keys, habit=sound.habit, key_detail=sound.key_detail)


def _channels(sound: Recording, voiced: bool) -> Floats:
    """(frames, channels, 12): bass, treble and any registers."""
    if sound.registers is None or not voiced:
        return from_bytes(sound.chroma)
    return np.hstack([from_bytes(sound.chroma), from_bytes(sound.registers, REGISTER_SCALE)])


def _pick(name: str, corpus: Corpus, random: Generator) -> Recording:
    if name == "billboard":
        return recording(corpus.pick(name, random))
    paths = _kept(corpus)
    return _clip(paths[random.integers(len(paths))])


@cache
def _kept(corpus: Corpus) -> list[Path]:
    return [path for path in clip_paths(corpus) if path.exists()]


@cache
def _clip(path: Path) -> Recording:
    with np.load(path) as saved:
        chords = [None if name == "X" else Chord.parse(name) for name in saved["chords"].tolist()]
        keys = [None if name == "X" else Key.parse(name) for name in saved["keys"].tolist()]
        return Recording(
            saved["chroma"],
            float(saved["start_seconds"]),
            Spans(saved["chord_edges"], chords),
            Spans(saved["key_edges"], keys),
            saved["registers"],
        )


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
        chroma += np.resize(other, chroma.shape) * np.float32(random.uniform(0, 0.35))
    return chroma
