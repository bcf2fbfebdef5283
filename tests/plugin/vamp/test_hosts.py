"""Real hosts give what the command line gives."""

import csv
import os
import re
import subprocess
import sys

import numpy as np
import pytest

from chordpath import Chord
from chordpath_plugin.io.decode import read_blocks
from chordpath_plugin.vamp.descriptors import CATEGORY, KEY, OUTPUTS, PARAMETERS
from sounds import write_wav
from vamp_runs import ROOT, SONG, labels, python_host, replace_worker, times

vamp = python_host()


@pytest.fixture(scope="module")
def song(tmp_path_factory):
    """A stereo WAV, its samples and rate, and the command line's chords and their edges."""
    blocks, rates = zip(*read_blocks(SONG), strict=True)
    mono = np.hstack(blocks)[0, :1_000_003]
    stereo = np.c_[0.9 * mono, 0.5 * np.roll(mono, 7)]
    wav = write_wav(tmp_path_factory.mktemp("song") / "song.wav", stereo, rates[0])
    lab = wav.with_suffix(".lab")
    subprocess.run([sys.executable, "-m", "chordpath", "analyze", wav, "-o", lab], check=True)
    starts, ends, names = zip(*map(str.split, lab.read_text().splitlines()), strict=True)
    assert len(names) > 5
    samples = (np.round(stereo.T * 32767) / 32768).astype(np.float32)
    return wav, samples, rates[0], [*names, "N"], [*map(float, starts), float(ends[-1])]


def assert_same_as_command_line(song, found_times, found_labels):
    *_, rate, names, edges = song
    assert [str(Chord.parse(label)) for label in found_labels] == names
    assert list(map(float, found_times)) == pytest.approx(edges, abs=1.5 / rate)


def test_vamp_simple_host_gives_the_chords_of_the_command_line(song, program):
    text = subprocess.check_output([program("vamp-simple-host"), KEY, song[0]], text=True)
    rows = [line.split(": ") for line in text.splitlines()]
    assert_same_as_command_line(song, *zip(*rows, strict=True))


def test_the_python_host_gives_the_chords_of_the_command_line(song):
    features = vamp.collect(*song[1:3], KEY)["list"]
    assert_same_as_command_line(song, times(features), labels(features))


def test_sonic_visualiser_gives_the_chords_of_the_command_line(song, program, tmp_path):
    visualiser = program("sonic-visualiser")
    environment = {
        **{name: value for name, value in os.environ.items() if not name.startswith("XDG_")},
        "HOME": str(tmp_path),
        "QT_QPA_PLATFORM": "offscreen",
    }
    version = subprocess.run([visualiser, "--version"], env=environment, capture_output=True)
    number = re.search(r"^[\d.]+$", version.stderr.decode(), re.MULTILINE)[0]
    settings = tmp_path / ".config/sonic-visualiser/Sonic Visualiser.conf"
    settings.parent.mkdir(parents=True, exist_ok=True)
    settings.write_text(f"[Preferences]\nnetwork-permission-{number}=false\n")
    layer, script = tmp_path / "layer.csv", tmp_path / "script"
    script.write_text(
        f"/open {song[0]}\n/transform vamp:{KEY}:simplechord\n/exportlayer {layer}\n/quit\n"
    )
    options = ["--no-audio", "--no-splash", "--no-osc", "--osc-script", script]
    subprocess.run([visualiser, *options], env=environment, check=True, timeout=60)
    rows = list(csv.reader(layer.read_text().splitlines()))
    assert_same_as_command_line(song, *zip(*rows, strict=True))


def test_listing_the_plugin_starts_no_python(folder, program, tmp_path):
    host, sign = program("vamp-simple-host"), tmp_path / "started"
    replace_worker(folder, f"open({str(sign)!r}, 'w')")
    listing = subprocess.check_output([host, "--list-full"], text=True)
    for item in (*PARAMETERS, *OUTPUTS):
        assert f"Identifier:         {item.identifier}\n" in listing
        assert item.description in listing
    assert not sign.exists()
    subprocess.run([host, KEY, SONG], check=True)
    assert sign.exists()


def test_hosts_can_read_the_category_and_the_rdf(folder, program):
    assert vamp.get_category_of(KEY) == [CATEGORY]
    parser = [program("rapper"), "--quiet", "--input", "turtle", "-", "file:///"]
    triples = subprocess.check_output(parser, input=(folder / "chordpath.n3").read_bytes()).decode()
    for item in (*PARAMETERS, *OUTPUTS):
        assert f'<http://purl.org/ontology/vamp/identifier> "{item.identifier}"' in triples


def test_the_example_prints_chords_and_keys(tmp_path):
    example = [sys.executable, ROOT / "examples" / "vamp_host.py"]
    lines = subprocess.check_output(example, cwd=tmp_path, text=True).splitlines()
    assert [line.split() for line in lines if line.startswith(("  0.00", " 40.00"))] == [
        ["0.00", "Eb"],
        ["40.00", "N"],
    ]
    assert any(line.startswith("Eb major for ") for line in lines)
