import csv
import json

import pytest
from click.testing import CliRunner
from lxml import etree

from chordpath import som
from chordpath.cli import cli
from chordpath_symbolic.read import read_notes
from som_tunes import collection, tune


def run(*arguments):
    return CliRunner().invoke(cli, ["som", *map(str, arguments)], catch_exceptions=False)


def test_training_reports_its_bars_and_survives_a_bad_file(tmp_path):
    folder = collection(tmp_path / "tunes", 2)
    (folder / "reel/bad.mid").write_bytes(b"MThd")
    (tmp_path / "g.csv").write_text("file,genre\nreel0,quick\nreel1,quick\nmarch0,slow\n")
    options = ["--settings", "paper", "--size", "3x4", "--genres", tmp_path / "g.csv"]
    result = run("train", folder, "-o", tmp_path / "a.som", *options)
    assert result.exit_code == 1
    assert result.stderr.count("\n") == 1
    assert "bad.mid" in result.stderr
    assert "left out: 32 that are not in 4/4" in result.stdout
    assert "genres: quick 2, slow 1, (none) 1" in result.stdout
    assert run("map", tmp_path / "a.som").stdout == result.stdout
    assert som.load(tmp_path / "a.som").size == (3, 4)


def test_the_progress_bar_counts_files_and_rounds(tunes, capsys, monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")  # has rich take the stream for a terminal
    monkeypatch.setenv("TERM", "xterm")
    som.train(tunes / "reel", settings="paper", progress=True)
    shown = capsys.readouterr().err
    assert "1 of 8 files" in shown
    assert "1 of 8 rounds" in shown


def test_the_four_pictures(map_file, tunes, tmp_path):
    def words(*options):
        assert run("map", map_file, "-o", tmp_path / "a.svg", "--force", *options).exit_code == 0
        return " ".join(etree.parse(tmp_path / "a.svg").getroot().itertext())

    assert all(word in words() for word in ("march", "empty node", "jig3:"))
    assert "Viterbi" in words("--show", "melodies")
    assert "reel1.mid, bar 4" in words("--piece", tunes / "reel/reel1.mid", "--bar", 4)
    rows, columns = som.load(map_file).size
    for name in ("a.musicxml", "a.mid"):
        assert run("map", map_file, "-o", tmp_path / name).exit_code == 0
        assert len(read_notes(tmp_path / name).timeline.bars.starts) == rows * columns


def test_names_stay_text(tmp_path):
    (tmp_path / "tunes/$x^{").mkdir(parents=True)
    (tmp_path / "tunes/$x^{/a$.mid").write_bytes(tune("reel", 0))
    (tmp_path / "tunes/=1+1.mid").write_bytes(tune("march", 0))
    run("train", tmp_path / "tunes", "-o", tmp_path / "a.som")
    assert run("map", tmp_path / "a.som", "-o", tmp_path / "a.png").exit_code == 0
    run("map", tmp_path / "a.som", "-o", tmp_path / "a.csv")
    rows = list(csv.DictReader((tmp_path / "a.csv").read_text().splitlines()))
    assert len(rows) == 32
    assert (rows[-1]["piece"], rows[-1]["bar"]) == ("'=1+1.mid", "16")


def test_placing(map_file, tunes):
    piece = tunes / "march/march2.mid"
    result = run("place", map_file, "lost.mid", piece, "--json", "--bar", 2, "--top", 3)
    found = json.loads(result.stdout)
    assert result.exit_code == 1
    assert found["genre"] == "march"
    assert [len(bar["similar"]) for bar in found["bars"]] == [3]
    assert "1.00  march/march2.mid, bar 2" in run("place", map_file, piece).stdout


def test_placing_a_folder(map_file, tunes):
    lines = run("place", map_file, tunes / "jig", "--json").stdout.splitlines()
    assert [json.loads(line)["genre"] for line in lines] == ["jig"] * 8


def test_generating_prints_a_path_that_can_be_given_back(map_file, tmp_path):
    first = run("generate", map_file, "-o", tmp_path / "a.mid", "--bars", 5, "--chords", "C G")
    path = first.stdout.rpartition(": ")[2]
    assert len(path.split()) == 5
    assert read_notes(tmp_path / "a.mid").part_names == ("Melody", "Accompaniment")
    assert run("generate", map_file, "-o", tmp_path / "a.xml", "--path", path).stdout.endswith(path)


def test_no_input_is_written_over(map_file, tmp_path):
    piece, bare = tmp_path / "a.mid", tmp_path / "tune"
    for path in (piece, bare):
        path.write_bytes(tune("reel", 0))
    assert "is there already" in run("train", piece, "-o", bare).stderr
    assert "is an input" in run("generate", map_file, "--chords", piece, "-o", piece).stderr
    assert run("train", "-o", piece, bare).exit_code == 2
    assert piece.read_bytes() == bare.read_bytes() == tune("reel", 0)


@pytest.mark.parametrize(
    "call",
    [
        "train x -o a.som --size 100x100",
        "train x -o a.som --size big",
        "train x -o a.som --rounds 0",
        "map x -o a.doc",
        "map x --bar 3",
        "map x --show genres -o a.mid",
        "generate x -o a.png",
        "generate x -o a.mid --path 1,2,3",
    ],
)
def test_wrong_calls(call):
    result = run(*call.split())
    assert (result.exit_code, result.stderr.count("\n")) == (2, 1)
