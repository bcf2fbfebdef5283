import tracemalloc

import numpy as np
import pytest

from chordpath_core.errors import ChordpathError
from chordpath_plugin.analyze import analyze_audio
from chordpath_plugin.features.audio_features import features_of_chroma
from chordpath_plugin.features.chroma_csv import read_chroma
from chordpath_plugin.features.extractor import features_of_samples
from sounds import PROGRESSION, RATE, labels, mean_cosine, progression

HEARD = features_of_samples(progression(), RATE)
BOTH = np.c_[np.roll(HEARD.bass, 3, axis=1), np.roll(HEARD.treble, 3, axis=1)]
FROM_A = ["A", "Bb", "B", "C", "C#", "D", "Eb", "E", "F", "F#", "G", "Ab"]
FROM_C = ["C", "C♯", "D", "D♯", "E", "F", "F♯", "G", "G♯", "A", "A♯", "B"]


def lines(values, separator=",", times=HEARD.times):
    return [separator.join(f"{cell:.6f}" for cell in row) for row in np.c_[times, values]]


@pytest.fixture
def save(tmp_path):
    def run(rows):
        (tmp_path / "chroma.csv").write_text("\n".join(rows), encoding="utf-8")
        return tmp_path / "chroma.csv"

    return run


@pytest.mark.parametrize(
    "rows",
    [
        lines(BOTH),
        [('"a, b.wav",' if k == 0 else ",") + line for k, line in enumerate(lines(BOTH))],
        ["TIME," + ",".join([f"{name} (bass)" for name in FROM_A] + FROM_A), *lines(BOTH)],
        ["Chroma of a song", "", "time," + ",".join(map(str, range(24))), *lines(BOTH)],
        [",".join(map(str, range(25))), *lines(BOTH)],
        [",".join(["time", *FROM_C * 2]), *lines(np.c_[HEARD.bass, HEARD.treble])],
        [line.replace(".", ",") for line in lines(BOTH, ";")],
        lines(BOTH, "\t"),
    ],
)
def test_24_values(save, rows):
    heard = read_chroma(save(rows))
    for name in ("times", "bass", "treble"):
        np.testing.assert_allclose(getattr(heard, name), getattr(HEARD, name), atol=1e-5)


@pytest.mark.parametrize(
    ("rows", "start"),
    [
        (lines(HEARD.treble), "C"),
        (lines(BOTH[:, 12:]), "A"),
        ([",".join(["time", *FROM_A]), *lines(BOTH[:, 12:])], None),
        ([",".join(["", *FROM_C]), *lines(HEARD.treble)], "A"),  # the header knows best
        ([",".join(["TIME", *FROM_A]).upper(), *lines(BOTH[:, 12:])], None),
        (
            [",".join([*FROM_C, "time", "level"])]
            + [f"{line},3" for line in lines(HEARD.times, times=HEARD.treble)],
            None,
        ),
        ([",".join(f"chroma_{name}" for name in FROM_C), *lines(HEARD.treble)], None),
    ],
)
def test_12_values(save, rows, start):
    path = save(rows)
    np.testing.assert_allclose(read_chroma(path, start).chroma, HEARD.treble, atol=1e-5)
    assert labels(analyze_audio(path, chroma_from=start, vocabulary="majmin")) == PROGRESSION


def test_a_long_table_takes_little_more_memory_than_its_text(save):
    times = np.arange(4000) * HEARD.times[1]
    path = save(lines(np.resize(BOTH, (len(times), 24)), times=times))
    read_chroma(path)  # so that no import is counted
    tracemalloc.start()
    heard = read_chroma(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    np.testing.assert_allclose(heard.treble, np.resize(HEARD.treble, (len(times), 12)), atol=1e-5)
    assert peak < 5 * path.stat().st_size


@pytest.mark.parametrize("step", [0.01, 2048 / 44_100, 0.25])
def test_any_frame_rate(step):
    times = np.arange(step / 2, 6, step)
    heard = features_of_chroma(times, BOTH[np.abs(times[:, None] - HEARD.times).argmin(axis=1)])
    np.testing.assert_allclose(heard.times[:64], HEARD.times[:64])
    assert heard.duration == pytest.approx(6, abs=0.1)
    assert mean_cosine(heard.treble[:64], HEARD.treble[:64]) > 0.95


def test_normalised_chroma_is_brought_back_to_scale():
    heard = features_of_chroma(HEARD.times, BOTH / 100)
    assert heard.treble.sum(axis=1).mean() == pytest.approx(8.6, rel=1e-3)
    assert mean_cosine(np.c_[heard.bass, heard.treble], np.c_[HEARD.bass, HEARD.treble]) > 0.9999


def test_time_that_no_row_covers_is_silent():
    heard = features_of_chroma(np.r_[HEARD.times + 5, HEARD.times + 20], np.r_[BOTH, BOTH])
    silent_at = heard.silent[np.searchsorted(heard.times, [0, 4.5, 6, 12, 19, 21])]
    assert silent_at.tolist() == [True, True, False, True, True, False]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        (lines(HEARD.treble), "start at A in some programs"),
        (["0.0,1.5,C:maj"], "is not chroma"),
        ([line.partition(",")[2] for line in lines(BOTH)], "line 1: has 24 values and no time"),
        ([*lines(BOTH)[:5], "0.9,1,2"], "line 6: has 3 cells"),
        ([*lines(BOTH)[:5], "0.9" + ",nan" * 24], "line 6: 'nan' is not a number"),
        (["n/a" + ",0.5" * 24, *lines(BOTH)[1:]], "line 1: 'n/a' is not a number"),
        (["0.0,1,0.2,3", *lines(BOTH)[1:]], "line 1: has 4 cells"),
        (lines(BOTH) * 2, "line 66: the time does not rise"),
        (lines(BOTH - 1), "negative"),
        (lines(BOTH * 1e30), "values from 0 to"),
        ([f"{k * 2048}" + ",0.5" * 24 for k in range(5)], "save them as seconds"),
        ([f"{k}" + ",0.5" * 24 for k in range(5)], "save them as seconds"),
        (lines(BOTH[:2], times=[0.5, 1e9]), "hours"),
        ([*lines(BOTH), *[""] * 2_000_001], "limit of 2,000,000 lines"),
        (
            [",".join(["time", *FROM_C]), *lines(np.ones((500, 12)), times=range(500)), "9,1"],
            "line 502: has 2 cells where the header has 13",
        ),
    ],
)
def test_refusals(save, rows, cause):
    with pytest.raises(ChordpathError, match=rf"chroma\.csv: .*{cause}"):
        read_chroma(save(rows))
