"""A program that follows the manual of an earlier release keeps working."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from music21 import corpus

from guides import examples, run_python
from small_songs import run, write_song
from som_tunes import collection, tune

MUSIC = Path(__file__).parents[2] / "examples" / "music"
MANUAL = Path(__file__).with_name("manual-0.1.md").read_text(encoding="utf-8")
PAGES = dict(re.findall(r"^## (\S+)\n(.*?)(?=^## |\Z)", MANUAL, re.MULTILINE | re.DOTALL))
SLOW = {"train-adapt": pytest.mark.sweep}  # a minute of training
SONG = "C F G C Am Dm G C"


def lay_out(page, folder):
    """The files that a page speaks of."""
    music = folder / "examples" / "music" if "examples/music" in PAGES[page] else folder
    shutil.copytree(MUSIC, music, dirs_exist_ok=True)
    if page in ("annotate", "symbolic-input"):
        shutil.copy(corpus.getWork("bach/bwv66.6"), folder / "score.mxl")
    if page in ("collections", "train", "train-adapt"):
        for number in range(5):
            rows = (f"{2 * bar} {2 * bar + 2} {name}\n" for bar, name in enumerate(SONG.split()))
            song = write_song(folder / "music" / f"{number}.mid", SONG)
            song.with_suffix(".lab").write_text("".join(rows))
    if page == "som":
        collection(folder / "tunes", 8)
        (folder / "new.mid").write_bytes(tune("jig", 99))


def run_commands(script, program):
    for line in script.replace("|\n", "|").splitlines():
        words = shlex.split(line, comments=True)
        if "|" in words:
            split, redirect = words.index("|"), words.index(">")
            sound = subprocess.check_output([program(words[0]), *words[1:split]])
            command = [sys.executable, "-m", *words[split + 1 : redirect]]
            assert subprocess.check_output(command, input=sound)
        elif words:
            result = run(*words[1:])
            assert (line, result.exit_code) == (line, 0), result.stderr


@pytest.mark.parametrize("page", [pytest.param(p, marks=SLOW.get(p, ())) for p in PAGES])
def test_its_examples_run(page, tmp_path, monkeypatch, program):
    monkeypatch.chdir(tmp_path)
    lay_out(page, tmp_path)
    names = {}
    assert examples(PAGES[page])
    for language, code in examples(PAGES[page]):
        # Examples reuse names, and a command no longer replaces a file without --force.
        for output in re.findall(r"(?:-o|write\(|annotate\(.*,) ?\"?(\w+\.\w+)", code):
            Path(output).unlink(missing_ok=True)
        if language == "sh":
            run_commands(code, program)
        else:
            run_python(language, code, names)
