"""Whatever a host or a worker does, the host gets chords or a labelled error."""

import os
import signal
import subprocess
import sys
import time
from itertools import zip_longest
from pathlib import Path

import numpy as np
import pytest

from chordpath_plugin.vamp.descriptors import ERROR_PREFIX, KEY, OUTPUTS
from chordpath_plugin.vamp.install import LAUNCHER
from sounds import RATE, progression
from vamp_runs import CHORDS, SONG, Instance, labels, replace_worker, times, values, workers

SOUND = progression()
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="looks for workers in /proc")


def assert_progression(found, start=0.0):
    assert labels(found["simplechord"]) == CHORDS
    assert times(found["simplechord"]) == pytest.approx(start + 1.5 * np.arange(5), abs=0.2)
    assert times(found["simplechord"])[[0, -1]] == pytest.approx([start, start + 6], abs=1e-3)


def error_in(found):
    """The one error that every output shows."""
    (message,) = {label for features in found.values() for label in labels(features)}
    for output in OUTPUTS:
        (feature,) = found[output.identifier]
        assert len(feature.get("values", ())) == len(output.bins)
    assert message.startswith(ERROR_PREFIX)
    return message


def eventually(condition):
    for _ in range(3000):
        if condition():
            return True
        time.sleep(0.01)
    return False


def test_a_reset_forgets_a_run_whether_or_not_it_was_finished():
    instance = Instance()
    first = instance.run(SOUND)
    instance.plugin.reset()
    instance.feed(progression(semitones=2), start=3)
    instance.plugin.reset()
    again = instance.run(SOUND)
    assert_progression(again)
    assert np.array_equal(values(first["posteriors"]), values(again["posteriors"]))


@linux_only
def test_the_worker_keeps_none_of_the_hosts_files_open(folder, tmp_path):
    with (tmp_path / "project").open("w") as file:
        os.set_inheritable(file.fileno(), True)
        instance = Instance()
        instance.feed(SOUND)
        assert eventually(lambda: workers(folder))
        held = [os.path.realpath(link) for link in Path(f"/proc/{workers(folder)[0]}/fd").iterdir()]
    assert held and str(tmp_path / "project") not in held
    assert_progression(instance.finish())


def test_interleaved_instances_keep_apart():
    one, other = Instance(), Instance(step=1000, block=1000)
    list(zip_longest(one.feeding(SOUND), other.feeding(progression(semitones=2))))
    assert labels(other.finish()["simplechord"]) == ["D", "Bm", "G", "A", "N"]
    assert_progression(one.finish())


@pytest.mark.parametrize("start", [100.25, -2.5])
def test_times_count_from_the_first_block(start):
    found = Instance().run(SOUND, start)
    assert_progression(found, start)
    assert times(found["chroma"])[0] == pytest.approx(start, abs=2e-9)  # Vamp has nanoseconds


@pytest.mark.parametrize(("step", "block"), [(7, 7), (333, 1001), (2048, 16384), (99_991, 99_991)])
def test_the_sizes_of_step_and_block_do_not_matter(step, block):
    assert_progression(Instance(step=step, block=block).run(SOUND))


@pytest.mark.parametrize("sizes", [{"step": 1024, "block": 512}, {"step": 0}, {"channels": 65}])
def test_gaps_between_blocks_and_too_many_channels_are_refused(sizes):
    with pytest.raises(TypeError, match="initialization failed"):
        Instance(**sizes)


def test_the_chords_may_be_in_any_channel_of_surround_sound():
    surround = np.zeros((6, len(SOUND)), np.float32)
    for index in range(4):
        span = slice(index * len(SOUND) // 4, (index + 1) * len(SOUND) // 4)
        surround[index + 2, span] = SOUND[span]
    assert_progression(Instance(channels=6).run(surround))


@pytest.mark.parametrize("rate", [111, 1_090_000.5])
def test_absurd_rates_are_analysed(rate):
    noise = np.random.default_rng(0).normal(0, 0.1, round(2 * rate))
    chords = Instance(rate).run(noise)["simplechord"]
    assert (labels(chords)[-1], times(chords)[-1]) == ("N", pytest.approx(2))


def test_very_loud_and_broken_samples_leave_the_chords():
    assert_progression(Instance().run(SOUND * 1e10))
    broken = SOUND.copy()
    broken[1000::5000], broken[3000::5000] = np.nan, np.inf
    assert_progression(Instance().run(broken))


@pytest.mark.parametrize("sample", [0, np.nan, 3e38])
def test_a_constant_gives_finite_features(sample):
    found = Instance().run(np.full(10 * 2048, sample))
    if not sample > 0:  # a step from silence to a constant is a click, which may be any chord
        assert labels(found["simplechord"]) == ["N", "N"]
    assert all(np.isfinite(values(found[o.identifier])).all() for o in OUTPUTS if o.bins)
    assert len(found["chroma"]) >= 18


def test_silence_inside_and_after_the_music_keeps_its_length():
    gap = np.zeros(14 * RATE, np.float32)
    chords = Instance().run(np.concatenate([SOUND, gap, SOUND, gap]))["simplechord"]
    assert labels(chords) == [*CHORDS, *CHORDS, "N"]
    assert times(chords)[[5, -1]] == pytest.approx([20, 40], abs=0.3)


@pytest.mark.parametrize("length", [0, 2048])
def test_no_audio_gives_no_features(length):
    assert not any(Instance().run(np.zeros(length)).values())


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"rate": 5}, "the sample rate is 5.0"),
        ({"parameters": {"s": 2.0}}, "s is 2; it must be from 0.5 to 0.9"),
        ({"parameters": {"model": float("nan")}}, "model is nan"),
        ({"parameters": {"model": 4}}, "to use your own model, save it as"),
    ],
)
def test_what_the_worker_refuses_is_a_labelled_error(settings, cause):
    assert cause in error_in(Instance(**settings).run(np.tile(SOUND, 20)))


def test_a_missing_launcher_is_a_labelled_error(folder):
    (folder / LAUNCHER).unlink()
    assert "chordpath.worker is missing" in error_in(Instance().run(SOUND))


def test_a_library_from_another_version_is_a_labelled_error(folder):
    launcher = folder / LAUNCHER
    upgrade = "import chordpath_plugin.vamp.descriptors as new; new.FINGERPRINT += 1\ntry:"
    launcher.write_text(launcher.read_text().replace("try:", upgrade))
    assert "another version" in error_in(Instance().run(SOUND))


def test_what_python_prints_does_not_garble_the_answer(folder):
    launcher = folder / LAUNCHER
    launcher.write_text(launcher.read_text().replace("try:", "print('hello', flush=True)\ntry:"))
    assert_progression(Instance().run(SOUND))


def test_a_dead_worker_does_not_kill_a_host_that_heeds_sigpipe(folder, program):
    replace_worker(folder, "os._exit(1)")
    text = subprocess.check_output([program("vamp-simple-host"), KEY, SONG], text=True)
    assert f"{ERROR_PREFIX}Python was killed or crashed" in text


@linux_only
def test_a_killed_worker_is_a_labelled_error_and_the_next_run_works(folder):
    instance = Instance()
    instance.feed(SOUND)
    (worker,) = workers(folder)
    os.kill(worker, signal.SIGKILL)
    assert "killed" in error_in(instance.run(SOUND, start=6))
    instance.plugin.reset()
    assert_progression(instance.run(SOUND))


@linux_only
@pytest.mark.parametrize("ending", ["get_remaining_features", "reset", "unload"])
def test_a_worker_lives_only_during_a_run(folder, ending):
    instance = Instance()
    assert not workers(folder)
    instance.feed(SOUND)
    (worker,) = workers(folder)
    getattr(instance.plugin, ending)()
    with pytest.raises(ProcessLookupError):  # not even a zombie
        os.kill(worker, 0)


@linux_only
@pytest.mark.parametrize(("stage", "seconds"), [("feed", 0.2), ("finish", 100)])
def test_a_worker_does_not_outlive_a_killed_host(folder, program, tmp_path, stage, seconds):
    launcher, sign = folder / LAUNCHER, tmp_path / "busy"
    slow = f"""import time, chordpath_plugin.vamp.run as run
run.Run.{stage} = lambda *_: (open({str(sign)!r}, "w"), time.sleep({seconds}))
try:"""
    launcher.write_text(launcher.read_text().replace("try:", slow))
    with subprocess.Popen([program("vamp-simple-host"), KEY, SONG]) as host:
        assert eventually(sign.exists) and workers(folder)
        host.kill()
    assert eventually(lambda: not workers(folder))
