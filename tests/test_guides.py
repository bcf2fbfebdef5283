"""The examples in the guides and the tutorial run, and show what they are said to."""

import json
import shlex
import shutil
from pathlib import Path

import matplotlib.pyplot as plt
import pytest
from music21 import corpus

from guides import examples, run_python
from small_songs import run

ROOT = Path(__file__).parents[1]


def run_commands(script):
    """What each prints. The plugin's own tests install it, in a folder of their own."""
    for line in script.splitlines():
        words = shlex.split(line, comments=True)
        if words and words[1] != "vamp":
            result = run(*words[1:])
            assert (line, result.exit_code) == (line, 0), result.stderr
            yield result.stdout


@pytest.fixture
def run_page(tmp_path, monkeypatch):
    def run_page(name):
        names = {"__name__": "__main__", "printed": []}
        for language, code in examples((ROOT / "docs" / name).read_text(encoding="utf-8")):
            if language == "sh":
                names["printed"] += run_commands(code)
            else:
                run_python(language, code, names)
        return names

    monkeypatch.chdir(shutil.copytree(ROOT / "examples" / "music", tmp_path / "music"))
    plt.switch_backend("agg")
    yield run_page
    plt.close("all")


def test_scores_in_music21(run_page):
    shutil.copy(corpus.getWork("bach/bwv66.6"), "score.mxl")
    assert run_page("start/scores.md")["annotated"]["RomanNumeral"]
    assert Path("corrected.mxl").exists()


def test_a_midi_collection(run_page):
    Path("music").mkdir()
    shutil.copy("song.mid", "music")
    assert run_page("start/midi-collection.md")["result"].key.name == "Eb major"
    assert Path("labels", "song.keys.lab").exists()


def test_sonic_visualiser(run_page):
    assert "Bb/D" in run_page("start/sonic-visualiser.md")["printed"][-1]


def test_playing_along_shows_the_chart_that_is_printed(run_page):
    chart = run_page("start/playing-along.md")["printed"][0]
    assert chart in (ROOT / "docs" / "start" / "playing-along.md").read_text(encoding="utf-8")


def test_each_step_of_the_tutorial_gains(run_page):
    names = run_page("tutorial.md")
    scores = [names["score"](names[path]) for path in ("by_frame", "smoothed", "informed")]
    assert scores == pytest.approx([73, 82, 88], abs=2.5)
    drawn = {path.name for path in Path().glob("tutorial-*.png")}
    assert drawn == {path.name for path in (ROOT / "docs" / "images").glob("tutorial-*.png")}


def test_the_command_line_guide(run_page):
    assert json.loads(run_page("command-line.md")["printed"][1])["key"] == "Eb:maj"
    assert Path("results", "song.rntxt").exists()


def test_the_hints_guide(run_page):
    assert run_page("hints.md")["analysis"].chords.values_at([6])[0].name == "Cm7"


def test_the_python_guide(run_page):
    assert run_page("python.md")["figures"]["root"] > 90
