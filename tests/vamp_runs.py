"""Running the Vamp plugin in the Python host, and looking at what it leaves behind."""

import sys
from pathlib import Path

import numpy as np
import pytest

from chordpath_plugin.vamp.descriptors import KEY, OUTPUTS
from chordpath_plugin.vamp.install import LAUNCHER
from sounds import RATE

ROOT = Path(__file__).parents[1]
SONG = ROOT / "examples" / "music" / "song.ogg"
CHORDS = ["C", "Am", "F", "G", "N"]  # sounds.progression, and the closing N
TRIADS = {"vocabulary": 1}


def python_host(module="vamp"):
    """A module of the `vamp` package, which no extra can name: it must be built beside NumPy."""
    return pytest.importorskip(module, reason="needs the vamp package; see CONTRIBUTING.md")


class Instance:
    """One instance of the plugin, with no adapters between it and the test."""

    def __init__(self, rate=RATE, channels=1, step=2048, block=2048, parameters=TRIADS):
        self.rate, self.step, self.block = rate, step, block
        vampyhost = python_host("vampyhost")
        self.plugin = vampyhost.load_plugin(KEY, rate, vampyhost.ADAPT_NONE)
        self.plugin.set_parameter_values(parameters)
        self.plugin.initialise(channels, step, block)

    def feeding(self, samples, start=0.0):
        """Gives the plugin one block for each step of the generator."""
        blocks = python_host().frames.frames_from_array(samples, self.step, self.block)
        for index, block in enumerate(blocks):
            seconds = start + index * self.step / self.rate
            time = python_host("vampyhost").RealTime("seconds", seconds)
            yield self.plugin.process_block(block.astype(np.float32), time)

    def feed(self, samples, start=0.0):
        assert not any(list(self.feeding(samples, start)))

    def finish(self):
        """Each output's features, by its identifier."""
        found = self.plugin.get_remaining_features()
        return {output.identifier: found.get(index, []) for index, output in enumerate(OUTPUTS)}

    def run(self, samples, start=0.0):
        self.feed(samples, start)
        return self.finish()


def labels(features):
    return [feature["label"] for feature in features]


def times(features, field="timestamp"):
    return np.array([float(feature[field]) for feature in features])


def values(features):
    return np.array([feature["values"] for feature in features])


def replace_worker(folder, code):
    (folder / LAUNCHER).write_text(f"#!{sys.executable}\nimport os, time\n{code}\n")


def workers(folder):
    """The numbers of the live processes that run the launcher in `folder`. Linux only."""
    found = []
    for command in Path("/proc").glob("[0-9]*/cmdline"):
        try:
            if bytes(folder / LAUNCHER) in command.read_bytes():
                found.append(int(command.parent.name))
        except OSError:  # it ended while we looked
            pass
    return found
