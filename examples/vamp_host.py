"""Run the Vamp plugin from the Python host, as a script written for Chordino would.

chordpath vamp install
pip install setuptools && pip install --no-build-isolation vamp
python examples/vamp_host.py [AUDIO]
"""

import sys
from pathlib import Path

import av
import numpy as np
import vamp

KEY = "chordpath:chords"  # was "nnls-chroma:chordino"

path = sys.argv[1] if len(sys.argv) > 1 else Path(__file__).parent / "music" / "song.ogg"
rate = 44_100
with av.open(str(path)) as file:
    to_mono = av.AudioResampler("flt", "mono", rate)
    frames = [mono for frame in file.decode(audio=0) for mono in to_mono.resample(frame)]
samples = np.concatenate([frame.to_ndarray()[0] for frame in frames])

if KEY not in vamp.list_plugins():
    sys.exit("The plugin is not installed: run `chordpath vamp install`.")

for chord in vamp.collect(samples, rate, KEY, parameters={"usehartesyntax": 1})["list"]:
    print(f"{float(chord['timestamp']):6.2f}  {chord['label']}")

for key in vamp.collect(samples, rate, KEY, output="key")["list"]:
    print(f"{key['label']} for {float(key['duration']):.0f} s")
