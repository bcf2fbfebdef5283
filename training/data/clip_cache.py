"""Labelled audio kept on disk, and beside it the features, which can always be made again.

A clip is `audio/SPLIT/SOURCE-NAME.flac` and a JSON file of its labels. Its features lie under
`features/VERSION/`, where the version changes whenever the features of a test signal do.
"""

import io
import json
import zlib
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import soundfile
from numpy.typing import NDArray

from chordpath_core.arrays import Floats
from chordpath_core.io.files import atomic_write
from chordpath_core.theory.key import Key
from chordpath_core.theory.spans import Spans
from chordpath_plugin.features.extractor import features_of_samples
from chordpath_plugin.features.spectrum import RATE
from training.data.corpus import REGISTER_SCALE, ClipLabels, Corpus, Recording, to_bytes
from training.synthesis.progressions import parse_chord


def clip_folder(corpus: Corpus) -> Path:
    return corpus.cache_folder / "audio" / corpus.split


def save_clip(path: Path, samples: Floats, labels: ClipLabels) -> None:
    """The sound is written last, so a clip that has one is whole."""
    record = {
        "chords": [(a, b, None if c is None else str(c)) for a, b, c in labels.chords if b > a],
        "keys": [
            (start, end, key and (key.tonic.pitch_class, key.scale))
            for start, end, key in (labels.keys.merged() if labels.keys else ())
            if end > start
        ],
        "habit": labels.habit,
        "key_detail": labels.key_detail,
        "beats": labels.beats.round(4).tolist(),
        "downbeats": labels.downbeats.round(4).tolist(),
    }
    path.parent.mkdir(parents=True, exist_ok=True)
    atomic_write(path.with_suffix(".json"), json.dumps(record).encode())
    sound = io.BytesIO()
    soundfile.write(sound, 0.9 * samples / (np.abs(samples).max() + 1e-9), RATE, format="FLAC")
    atomic_write(path, sound.getvalue())


def clip_labels(path: Path) -> ClipLabels:
    record = json.loads(path.with_suffix(".json").read_bytes())
    chords = Spans.of((a, b, label and parse_chord(label)) for a, b, label in record["chords"])
    keys = [(start, end, key and Key.in_scale(*key)) for start, end, key in record["keys"]]
    return ClipLabels(
        chords,
        Spans.of(keys) if keys else None,
        record["habit"],
        record["key_detail"],
        np.array(record["beats"]),
        np.array(record["downbeats"]),
    )


@cache
def clip_recording(path: Path) -> Recording:
    with np.load(kept_features(path)) as saved:
        return Recording(saved["chroma"], 0.0, clip_labels(path), saved["registers"])


def kept_features(path: Path) -> Path:
    """Where a clip's features are; they are made if they are missing."""
    kept = path.parents[2] / "features" / _version() / path.parent.name / f"{path.stem}.npz"
    if not kept.exists():
        buffer = io.BytesIO()
        np.savez(buffer, **_features(soundfile.read(path, dtype="float32")[0]))
        kept.parent.mkdir(parents=True, exist_ok=True)
        atomic_write(kept, buffer.getvalue())
    return kept


def _features(samples: Floats) -> dict[str, Any]:
    features = features_of_samples(samples, RATE)
    assert features.registers is not None and features.times[0] == 0
    return {
        "chroma": to_bytes(np.stack([features.bass, features.treble], axis=1)),
        "registers": to_bytes(features.registers.swapaxes(1, 2), REGISTER_SCALE),
    }


@cache
def _version() -> str:
    noise = np.random.default_rng(0).standard_normal(RATE).astype(np.float32)
    arrays: list[NDArray[np.uint8]] = list(_features(noise).values())
    return f"{zlib.crc32(b''.join(array.tobytes() for array in arrays)):08x}"
