"""Our chroma against the reference plugin, run as a black box."""

import importlib.util
import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from chordpath_plugin.features import nnls
from chordpath_plugin.features.extractor import features_of_file
from chordpath_plugin.features.nnls import ChromaSettings
from sounds import mean_cosine, progression, write_wav
from vamp_runs import python_host

_HOST = """
import json, sys, wave, numpy, vamp
with wave.open(sys.argv[1]) as file:
    samples = numpy.frombuffer(file.readframes(-1), "<i2") / 32768
frames = vamp.process_audio(
    samples, 44100, "nnls-chroma:nnls-chroma", "bothchroma", json.loads(sys.argv[2]), step_size=4096
)
numpy.savetxt(sys.stdout, [frame["values"] for frame in frames])
"""


@pytest.fixture(scope="module")
def reference():
    """The plugin's bothchroma, from C, for a 44.1 kHz mono WAV."""
    python_host()
    package = importlib.util.find_spec("chord_extractor")
    if package is None:
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up("needs pip install --no-deps --ignore-requires-python chord-extractor")
    environment = os.environ | {"VAMP_PATH": str(Path(package.origin).with_name("_lib"))}

    def run(path, parameters):
        command = [sys.executable, "-c", _HOST, path, json.dumps(parameters)]
        text = subprocess.run(command, env=environment, capture_output=True, check=True).stdout
        values = np.loadtxt(text.splitlines())
        return np.roll(values.reshape(-1, 2, 12), -3, axis=2).reshape(-1, 24)

    return run


def assert_matches(heard, theirs):
    ours = np.c_[heard.bass, heard.treble][2:-2]  # the plugin's first frame starts at time 0
    theirs = theirs[: len(ours)]
    assert mean_cosine(ours, theirs) > 0.995
    assert ours.sum() == pytest.approx(theirs.sum(), rel=0.02)


@pytest.mark.parametrize(
    ("settings", "parameters"),
    [
        (ChromaSettings(), {"rollon": 1}),
        (ChromaSettings(use_nnls=False, roll_on=0), {"useNNLS": 0}),
        (ChromaSettings(roll_on=4, spectral_shape=0.5), {"rollon": 4, "s": 0.5}),
    ],
)
def test_same_as_the_reference(reference, tmp_path, settings, parameters):
    music = progression(rate=44_100, semitones=0.2)
    music += np.random.default_rng(0).normal(0, 0.01, len(music))
    path = write_wav(tmp_path / "music.wav", music, 44_100)
    assert_matches(features_of_file(path, settings), reference(path, parameters))


def test_same_as_the_reference_on_a_real_piano(reference, data, program, tmp_path):
    path = tmp_path / "piano.wav"
    subprocess.run([program("sox"), data / "bach-bwv846/bars-1-4.wav", "-r44100", path], check=True)
    assert_matches(features_of_file(path), reference(path, {"rollon": 1}))


def test_transcription_finds_the_notes_behind_their_harmonics():
    peaks = np.zeros((1, 256), np.float32)
    for note, strength in ((24, 2.0), (40, 1.0)):
        for harmonic in range(1, 21):
            distance = np.arange(256) - 3 * (note + 1 + 12 * np.log2(harmonic))
            shape = np.cos(np.pi * distance / 3) ** 2 * (np.abs(distance) < 1.5)
            peaks += strength * 0.7 ** (harmonic - 1) * shape
    expected = np.zeros(84)
    expected[[24, 40]] = 2, 1
    np.testing.assert_allclose(nnls.transcribed(peaks, 0.7)[0], expected, atol=0.05)
