"""The examples in the Python guide and the tutorial run, and show what they are said to."""

import shutil
from pathlib import Path

import matplotlib.pyplot as plt
import pytest

from guides import examples, run_python

ROOT = Path(__file__).parents[1]


@pytest.fixture
def run_page(tmp_path, monkeypatch):
    def run(name):
        names, text = {}, (ROOT / "docs" / name).read_text(encoding="utf-8")
        for language, code in examples(text):
            if language != "sh":
                run_python(language, code, names)
        return names

    monkeypatch.chdir(shutil.copytree(ROOT / "examples" / "music", tmp_path / "music"))
    plt.switch_backend("agg")
    yield run
    plt.close("all")


def test_each_step_of_the_tutorial_gains(run_page):
    names = run_page("tutorial.md")
    scores = [names["score"](names[path]) for path in ("by_frame", "smoothed", "informed")]
    assert scores == pytest.approx([73, 82, 88], abs=2.5)
    drawn = {path.name for path in Path().glob("tutorial-*.png")}
    assert drawn == {path.name for path in (ROOT / "docs" / "images").glob("tutorial-*.png")}


def test_the_hints_guide(run_page):
    assert run_page("hints.md")["analysis"].chords.values_at([6])[0].name == "Cm7"


def test_the_python_guide(run_page):
    assert run_page("python.md")["figures"]["root"] > 90
