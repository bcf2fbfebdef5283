import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from chordpath.cli import COMMANDS
from small_songs import labels_in, run, write_song

CHORDPATH = [sys.executable, "-m", "chordpath"]


@pytest.fixture
def song(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return write_song(Path("song.mid"))


def test_help_lists_every_command_without_numpy():
    command = [sys.executable, "-X", "importtime", "-m", "chordpath", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    listed = [line.split()[0] for line in result.stdout.split("Commands:\n")[1].splitlines()]
    assert listed == list(COMMANDS)
    assert "numpy" not in result.stderr


@pytest.mark.parametrize("folder", ["there", "new/"])
@pytest.mark.parametrize(
    ("call", "name"),
    [
        ("annotate", "song.mid"),
        ("chart", "song.txt"),
        ("chart -f chordpro", "song.cho"),
        ("view", "song.html"),
    ],
)
def test_output_to_a_folder_replaces_nothing(song, folder, call, name):
    Path("there").mkdir()
    assert run(*call.split(), song, "-o", folder).exit_code == 0
    (written,) = Path(folder).iterdir()
    assert written.name == name
    written.write_text("mine")
    again = run(*call.split(), song, "-o", folder)
    assert (again.exit_code, written.read_text()) == (1, "mine")
    assert "--force" in again.stderr


def test_analyze_points_to_annotate_for_a_score(song):
    result = run("analyze", song, "-o", "song.musicxml")
    assert result.exit_code == 2
    assert "chordpath annotate" in result.stderr


@pytest.mark.parametrize(
    ("call", "status", "advice"),
    [
        ("song.mid", 2, "as in: chordpath analyze song.mid"),
        ("analyse song.mid", 2, "'analyze'"),
        ("evaluate song.lab song.mid", 1, "song.mid: is music, not labels; `chordpath analyze`"),
        ("evaluate song.wav song.lab", 1, "song.wav: is music, not labels"),
    ],
)
def test_a_likely_slip_is_told_what_to_do(song, call, status, advice):
    Path("song.lab").write_text("0\t8\tC\n")
    Path("song.wav").write_bytes(b"RIFF\0\0\0\0WAVE")
    result = run(*call.split())
    assert result.exit_code == status
    assert advice in result.stderr


def test_the_table(song):
    lines = run("analyze", song, "--model", "textbook").stdout.splitlines()
    assert lines[:2] == ["song.mid", "C major, 120 bpm, 4/4"]
    assert lines[5].split()[:6] == ["2.00", "4.00", "2", "1", "F", "IV"]


def test_one_format_on_standard_output(song):
    result = run("analyze", song, "--model", "textbook", "-f", "json", "--time", "quarters")
    assert [segment["start"] for segment in json.loads(result.stdout)["segments"]] == [0, 4, 8, 12]


@pytest.mark.parametrize(
    ("arguments", "written", "first"),
    [
        ("-o a.lab", "a.lab", "0.000000\t2.000000\tC:maj"),
        ("-o a.keys.lab", "a.keys.lab", "0.000000\t8.000000\tC:maj"),
        ("-o a.out -f csv", "a.out", "start,end"),
        ("-o new", "new/song.lab", "0.000000\t2.000000\tC:maj"),
        ("-o v1.0/", "v1.0/song.lab", "0.000000\t2.000000\tC:maj"),
        ("-o new -f lab -f rntxt", "new/song.rntxt", "Analyst"),
    ],
)
def test_outputs(song, arguments, written, first):
    result = run("analyze", song, "--model", "textbook", *arguments.split())
    assert (result.exit_code, result.output) == (0, "")
    assert Path(written).read_text().startswith(first)


@pytest.mark.parametrize(
    "arguments",
    [
        "analyse song.mid",
        "analyze",
        "analyze song.mid --colour",
        "analyze song.mid -o a.pdf",
        "analyze song.mid -f lab -f csv",
        "analyze . -o all.csv",
        "analyze . --table all.xlsx",
        "analyze song.mid --jobs 0",
        "analyze song.mid -",
        "analyze song.mid --model texbook",
        "analyze song.mid --vocabulary triad",
    ],
)
def test_a_wrong_call_is_one_line_and_status_2(song, arguments):
    result = run(*arguments.split())
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    assert list(Path().iterdir()) == [song]


def test_a_failed_input_is_one_line_and_status_1(song):
    result = run("analyze", "gone\x9b.mid", song, "--jobs", "1")
    assert result.exit_code == 1
    assert result.stderr == "chordpath: gone\\x9b.mid: no such file or directory\n"
    assert result.stdout.startswith("song.mid\n")


@pytest.mark.parametrize(
    ("call", "named"), [("analyze song.mid", "song.mid"), ("chart song.mid", "chart song.mid")]
)
def test_out_of_memory_names_the_file(song, monkeypatch, call, named):
    monkeypatch.setattr("chordpath_symbolic.read.open_music", lambda _: bytearray(sys.maxsize))
    result = run(*call.split())
    assert (result.exit_code, result.stderr) == (1, f"chordpath: {named}: out of memory\n")


def test_midi_through_a_pipe(song):
    command = [*CHORDPATH, "analyze", "-", "--model", "textbook", "-f", "lab"]
    result = subprocess.run(command, input=song.read_bytes(), capture_output=True)
    assert result.stdout.startswith(b"0.000000\t2.000000\tC:maj\n")


def test_a_name_in_any_script_reaches_a_pipe(song):
    song.rename("歌 für.mid")
    result = subprocess.run([*CHORDPATH, "analyze", "歌 für.mid"], capture_output=True)
    assert result.stdout.decode().startswith("歌 für.mid")


def test_a_closed_pipe_is_silent(song):
    reading, writing = os.pipe()
    os.close(reading)
    result = subprocess.run([*CHORDPATH, "analyze", song], stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (result.returncode, result.stderr) == (141, b"")


@pytest.mark.skipif(sys.platform != "linux", reason="needs a device that is always full")
def test_a_full_disk_is_one_line(song):
    with Path("/dev/full").open("w") as full:
        result = subprocess.run([*CHORDPATH, "analyze", song], stdout=full, stderr=subprocess.PIPE)
    assert result.returncode == 1
    assert result.stderr == b"chordpath: standard output: no space left on device\n"


def test_a_write_that_fails_keeps_the_old_file(song):
    resource = pytest.importorskip("resource")
    Path("a.lab").write_text("0\t1\tN\n")
    result = subprocess.run(
        [*CHORDPATH, "analyze", song, "-o", "a.lab", "--force"],
        capture_output=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (10, 10)),
        env={**os.environ, "PYTHONDONTWRITEBYTECODE": "1"},
    )
    assert (result.returncode, result.stderr) == (1, b"chordpath: a.lab: file too large\n")
    assert labels_in(Path("a.lab")) == ["N"]
    assert sorted(path.name for path in Path().iterdir()) == ["a.lab", "song.mid"]


@pytest.mark.skipif(sys.platform != "linux", reason="needs permission bits")
@pytest.mark.parametrize("output", ["-o locked/a.lab", "-o locked", "--table locked/all.csv"])
def test_a_read_only_folder_is_one_line(song, program, output):
    Path("locked").mkdir(0o555)
    command = [*CHORDPATH, "analyze", song, *output.split()]
    if os.geteuid() == 0:  # root writes anywhere, unless it gives that up
        without = ["--bounding-set=-dac_override", "--inh-caps=-dac_override"]
        command = [program("setpriv"), *without, *command]
    result = subprocess.run(command, capture_output=True, text=True)
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert result.stderr.startswith("chordpath: locked")
    assert not list(Path("locked").iterdir())
