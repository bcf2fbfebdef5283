import csv
import errno
import json
import os
import shutil
import signal
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import pytest

from chordpath.batch import fingerprints, processes, work
from chordpath.batch.inputs import find
from chordpath.batch.ledger import Ledger
from chordpath_core.io import files
from small_songs import labels_in, midi_song, run, write_song

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs fork and signals")


@pytest.fixture(autouse=True)
def songs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, chords in [("a.mid", "C G"), ("b.mid", "Am E"), ("live/c.mid", "F C")]:
        write_song(Path("songs", name), chords)


@pytest.fixture
def analysed(monkeypatch):
    """Runs on one core, and gives the names of the files that were really analysed."""
    names, real = [], work.analyse
    monkeypatch.setattr(
        work,
        "analyse",
        lambda settings, task: names.append(task.input.name) or real(settings, task),
    )

    def analyse(*more):
        names.clear()
        assert analyze("--jobs", "1", *more).exit_code == 0
        return [Path(name).stem for name in names]

    return analyse


def analyze(*more):
    return run("analyze", "songs", "-o", "out", "--model", "textbook", *more)


def results():
    return sorted(path.relative_to("out").as_posix() for path in Path("out").rglob("[!.]*.*"))


@pytest.mark.parametrize("jobs", [1, 2])
def test_the_tree_is_mirrored_and_failures_are_named(jobs):
    Path("songs/broken.mid").write_text("not music")
    for clutter in ("._a.mid", "notes.txt", "cover.jpg", "index.csv"):
        Path("songs", clutter).write_text("name,year\na,1999\n")
    write_song(Path("songs/no suffix"))
    if sys.platform != "win32":  # where links need a privilege
        Path("songs/live/loop").symlink_to("..")
    for done in ("analysed", "up to date"):  # a resumed run still fails
        result = analyze("--jobs", jobs)
        assert result.exit_code == 1
        assert result.stderr.startswith(f"chordpath: {Path('songs/broken.mid')}: ")
        assert result.stderr.splitlines()[1:] == [f"chordpath: 4 {done}, 1 failed"]
    assert results() == ["a.lab", "b.lab", "live/c.lab", "no suffix.lab"]
    assert labels_in(Path("out/b.lab")) == ["A:min", "E:maj"]


def test_a_piece_with_no_beat_has_its_labels_and_no_rows_of_bars(analysed):
    free = midi_song("C G")
    free.ticks_per_beat = -25 * 256 + 40  # SMPTE time
    free.save("songs/free.mid")
    assert analysed("-f", "lab", "-f", "bars") == ["a", "b", "free", "c"]
    assert labels_in(Path("out/free.lab")) == ["C:maj", "G:maj"]
    header, *rows = Path("out/a.bars.csv").read_text().splitlines()
    assert (Path("out/free.bars.csv").read_text().splitlines(), len(rows)) == ([header], 2)
    assert analysed("-f", "lab", "-f", "bars") == []
    assert run("evaluate", "out", "out").exit_code == 0
    assert "no steady beat" in run("analyze", "songs/free.mid", "-f", "bars").stderr


def test_tables_are_printed_in_order():
    lines = run("analyze", "songs", "--jobs", "2").stdout.splitlines()
    assert [Path(line).as_posix() for line in lines if ".mid" in line] == [
        "songs/a.mid",
        "songs/b.mid",
        "songs/live/c.mid",
    ]


def test_a_folder_without_music_fails():
    Path("empty").mkdir()
    result = run("analyze", "empty", "-o", "out")
    assert result.exit_code == 1
    assert "empty: holds no" in result.stderr


def test_only_what_changed_is_redone(analysed, monkeypatch):
    everything = ["a", "b", "c"]
    assert analysed() == everything
    assert analysed() == []
    before = Path("songs/a.mid").stat()
    write_song(Path("songs/a.mid"), "D A")  # the same size and, below, the same time
    if sys.platform != "win32":  # which gives Python no time of change
        os.utime("songs/a.mid", ns=(before.st_atime_ns, before.st_mtime_ns))
    Path("out/b.lab").write_text("")
    assert analysed() == ["a", "b"]
    assert labels_in(Path("out/a.lab")) == ["D:maj", "A:maj"]
    Path("out/live/c.lab").unlink()
    assert analysed() == ["c"]
    assert analysed("--force") == everything
    assert analysed("-f", "lab", "-f", "keys") == everything
    assert analysed("-f", "keys") == []
    assert analysed("--time", "quarters") == everything
    assert analysed() == everything
    monkeypatch.setattr(fingerprints, "__version__", "99")
    assert analysed() == everything
    assert analysed("--local-tuning") == everything
    assert analysed("--model", "templates") == everything
    for chords, redone in [("C G", everything), ("C G", []), ("C F", everything)]:
        Path("chords.txt").write_text(chords)
        assert analysed("--vocabulary", "chords.txt") == redone


def test_hints_are_part_of_a_results_fingerprint(analysed):
    everything = ["a", "b", "c"]
    analysed()
    for hint in (["--key", "G"], ["--per", "bar"], ["--metre", "3/4"], ["--parts", "1"]):
        assert (analysed(*hint), analysed(*hint)) == (everything, [])
    for chord, redone in [("C:maj", everything), ("C:maj", []), ("D:min", everything)]:
        Path("pins.lab").write_text(f"0\t2\t{chord}\n")
        assert analysed("--pin", "pins.lab") == redone


def test_a_result_that_is_pinned_is_an_input(analysed):
    analysed()
    Path("out/a.lab").write_text("0\t4\tC:min\n")
    assert "a.lab: is an input" in analyze("--jobs", "1", "--pin", "out/a.lab", "--force").stderr
    assert labels_in(Path("out/a.lab")) == ["C:min"]


@on_linux
def test_a_result_that_links_to_another_input_is_not_written_through():
    before = Path("songs/b.mid").read_bytes()
    Path("out").mkdir()
    Path("out/a.lab").symlink_to("../songs/b.mid")
    assert "a.lab: is an input" in analyze("--jobs", "1", "--force").stderr
    assert Path("songs/b.mid").read_bytes() == before


def test_a_table_is_replaced_only_while_it_is_our_own(analysed):
    analysed("--table", "all.csv")
    analysed("--table", "all.csv", "--time", "quarters")
    Path("all.csv").write_text("my notes")
    assert "all.csv: has been edited" in analyze("--jobs", "1", "--table", "all.csv").stderr
    assert Path("all.csv").read_text() == "my notes"


def test_the_combined_table_includes_skipped_files(analysed):
    analysed("--table", "all.csv")
    write_song(Path("songs/b.mid"), "Dm A")
    Path("songs/a.mid").unlink()
    assert analysed("--table", "all.csv") == ["b"]
    rows = list(csv.DictReader(Path("all.csv").read_text().splitlines()))
    assert [(Path(row["file"]).stem, row["name"]) for row in rows] == [
        *[("b", "Dm"), ("b", "A"), ("c", "F"), ("c", "C")]
    ]


@on_linux
def test_odd_names_stay_text_in_tables():
    names = ["=1+1.mid", os.fsdecode(b"caf\xe9\n.mid")]
    for name in names:
        write_song(Path(name), "C")
    for table in ("all.csv", "all.jsonl"):
        assert run("analyze", *names, "--table", table, "-o", "out", "--jobs", "1").exit_code == 0
    rows = csv.DictReader(Path("all.csv").read_text().splitlines())
    assert [row["file"] for row in rows] == ["'=1+1.mid", r"caf\udce9\n.mid"]
    assert [
        json.loads(line)["file"] for line in Path("all.jsonl").read_text().splitlines()
    ] == names


@pytest.mark.parametrize(
    ("names", "stems"),
    [
        ("x/s.mid x/t.mid x/../x/s.mid", "s t"),
        ("x/s.mid x/s.wav", "s.mid s.wav"),
        ("x/s.mid y/z/s.mid t.mid", "x/s y/z/s t"),
        ("s.mid S.mid", "s.mid S.mid-2"),
        ("s.mid s.keys.mid", "s.mid s.keys.mid"),
        ("s.mid s.wav s.mid.mid", "s.mid s.wav s.mid-2"),
    ],
)
def test_stems_never_collide(names, stems):
    assert [item.stem for item in find(names.split(), pytest.fail)] == stems.split()


def test_another_inputs_result_is_kept():
    analyze("--jobs", "1")
    write_song(Path("more/a.mid"), "D A")
    result = run("analyze", "more", "-o", "out")
    assert result.exit_code == 1
    assert "holds the result for" in result.stderr
    assert labels_in(Path("out/a.lab")) == ["C:maj", "G:maj"]


def test_labels_beside_the_music_are_kept_and_results_are_not_inputs():
    Path("songs/a.lab").write_text("0\t4\tC:7\n")
    beside = ("analyze", "songs", "-o", "songs", "-f", "lab", "-f", "csv", "--jobs", "1")
    assert "a.lab: is not known as a result" in run(*beside).stderr
    assert labels_in(Path("songs/a.lab")) == ["C:7"]
    assert run(*beside, "--force").exit_code == 0
    assert run(*beside, "--time", "quarters").exit_code == 0


def test_a_corrected_result_is_kept(analysed):
    analysed()
    Path("out/a.lab").write_text("0\t4\tC:7\n")
    assert analysed() == []
    result = analyze("--jobs", "1", "--time", "quarters")
    assert (result.exit_code, result.stderr.count("\n")) == (1, 2)
    assert "a.lab: has been edited" in result.stderr
    assert labels_in(Path("out/a.lab")) == ["C:7"]
    assert analysed("--force") == ["a", "b", "c"]
    assert labels_in(Path("out/a.lab")) == ["C:maj", "G:maj"]


def test_further_formats_are_added_beside_a_corrected_result(analysed):
    analysed()
    Path("out/a.lab").write_text("0\t4\tC:7\n")
    assert analysed("-f", "lab", "-f", "keys", "--table", "all.csv") == ["a", "b", "c"]
    assert labels_in(Path("out/a.lab")) == ["C:7"]
    assert Path("out/a.keys.lab").exists()
    assert "a.mid" in Path("all.csv").read_text()


def test_a_copied_output_folder_is_still_ours(analysed):
    analysed()
    shutil.copytree(Path("out").rename("first"), "out", copy_function=shutil.copy)
    assert analysed() == []
    assert analysed("--time", "quarters") == ["a", "b", "c"]


@pytest.mark.parametrize("fault", ["full disk", "kill before", "kill after"])
@pytest.mark.parametrize("edited", [False, True])
def test_after_a_failed_write_only_an_unedited_result_is_ours(analysed, monkeypatch, fault, edited):
    def write(*arguments, **keywords):
        if fault == "full disk":
            raise OSError(errno.ENOSPC, "No space left on device")
        if fault == "kill after":
            files.atomic_write(*arguments, **keywords)
        patch.setattr(Ledger, "save", lambda self: None)
        raise KeyboardInterrupt

    analysed()
    in_seconds = Path("out/a.lab").read_text()
    with monkeypatch.context() as patch:
        patch.setattr("chordpath.overwrite.atomic_write", write)
        assert analyze("--jobs", "1", "--time", "quarters").exit_code
    assert (Path("out/a.lab").read_text() != in_seconds) == (fault == "kill after")
    if edited:
        Path("out/a.lab").write_text("0\t4\tC:7\n")
        assert "a.lab: has been edited" in analyze("--jobs", "1").stderr
        assert labels_in(Path("out/a.lab")) == ["C:7"]
    else:
        assert analysed() == ["a"]
        assert Path("out/a.lab").read_text() == in_seconds


def test_a_full_disk_ends_the_run_and_keeps_what_is_done(analysed, monkeypatch):
    def write_one(*arguments):
        if Path("out/a.lab").exists():
            raise OSError(errno.ENOSPC, "No space left on device")
        real(*arguments)

    real = files._write
    with monkeypatch.context() as patch:
        patch.setattr(files, "_write", write_one)
        result = analyze("--jobs", "1")
    assert result.exit_code == 1
    assert result.stderr == f"chordpath: {Path('out/b.lab')}: no space left on device\n"
    assert analysed() == ["b", "c"]


def test_a_chroma_file_is_found_and_never_replaced():
    text = "".join(f"{n / 10},1,0,0,0,1,0,0,1,0,0,0,0\n" for n in range(30))
    Path("songs/hum.csv").write_text(text)
    assert analyze("--chroma-from", "C", "--jobs", "1").exit_code == 0
    assert "C:maj" in labels_in(Path("out/hum.lab"))
    for more in (["-o", "songs", "-f", "csv", "--force"], ["--table", "songs/hum.csv"]):
        assert "hum.csv: is an input" in analyze("--chroma-from", "C", "--jobs", "1", *more).stderr
    assert Path("songs/hum.csv").read_text() == text


def test_a_damaged_ledger_is_named():
    Path("out").mkdir()
    Path("out/.chordpath.sqlite").write_text("rubbish " * 100)
    assert "is damaged; delete it" in analyze().stderr


def test_spawned_workers_give_the_same_results(monkeypatch):
    monkeypatch.setattr(processes, "_START_METHOD", "spawn")
    assert analyze("--jobs", "2").exit_code == 0
    assert labels_in(Path("out/b.lab")) == ["A:min", "E:maj"]


def test_one_file_starts_no_process(monkeypatch):
    monkeypatch.setattr(processes, "Processes", None)
    assert run("analyze", "songs/live", "-o", "out", "--jobs", "4").exit_code == 0


def start(*more, **settings):
    command = [sys.executable, "-m", "chordpath", "analyze", "songs", "-o", "out", *more]
    return subprocess.Popen([*command, "--model", "textbook"], start_new_session=True, **settings)


@on_linux
@pytest.mark.parametrize(("name", "status"), [("SIGINT", 130), ("SIGTERM", 143), ("SIGKILL", -9)])
def test_an_interrupted_run_leaves_whole_results_and_no_process(name, status):
    os.mkfifo("endless.mid")  # keeps one worker, and so the run, from finishing
    # A suite that a shell runs in the background would hand its deafness to Ctrl-C on.
    hearing = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    process = start("endless.mid", "--jobs", "2", stderr=subprocess.PIPE, preexec_fn=hearing)
    with Path("endless.mid").open("wb"):
        while not Path("out/a.lab").exists() and process.poll() is None:
            time.sleep(0.01)
        (os.killpg if name == "SIGINT" else os.kill)(process.pid, getattr(signal, name))
        assert process.wait(60) == status
    assert not process.communicate(timeout=60)[1].strip()  # which waits for every worker
    assert all(len(labels_in(Path("out", result))) == 2 for result in results())
    assert analyze("--jobs", "1").exit_code == 0
    assert results() == ["a.lab", "b.lab", "live/c.lab"]


@on_linux
def test_progress_shows_on_a_terminal():
    screen, terminal = os.openpty()
    assert start("--jobs", "1", stderr=terminal, env={**os.environ, "TERM": "xterm"}).wait(60) == 0
    shown = os.read(screen, 4096).decode()
    os.close(screen)
    os.close(terminal)
    assert "1 of 3 files" in shown
    assert shown.endswith("chordpath: 3 analysed\r\n")


_ON_A_CLUSTER = """
import distributed
from chordpath.cli import cli

with distributed.LocalCluster(
    n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
) as cluster:
    try:
        call = "analyze songs -o out --model textbook --table all.jsonl --scheduler"
        cli([*call.split(), cluster.scheduler_address])
    finally:
        print(cluster.scheduler.n_tasks)
"""


def test_on_a_cluster():
    """In a process of its own: Dask leaves a thread behind, and later tests fork."""
    pytest.importorskip("distributed")
    Path("songs/broken.mid").write_text("not music")
    result = subprocess.run([sys.executable, "-c", _ON_A_CLUSTER], capture_output=True, text=True)
    assert (result.returncode, result.stdout.strip()) == (1, "4")
    assert "chordpath: songs/broken.mid: " in result.stderr
    assert labels_in(Path("out/live/c.lab")) == ["F:maj", "C:maj"]
    assert len(Path("all.jsonl").read_text().splitlines()) == 3
