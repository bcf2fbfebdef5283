import multiprocessing
import os
import subprocess
import sys
import threading

import pytest

from chordpath import ChordpathError
from chordpath.batch import processes
from chordpath.batch.executor import in_order, run_each
from chordpath_core.io.limits import MAX_BYTES

# Items are expressions for `eval`, which a spawned worker has without importing this file.
DIE = "__import__('os')._exit(3)"


def test_a_dying_worker_costs_only_its_own_item():
    items = [f"{DIE} + {n}" if n in (3, 4, 19) else f"{n} + 0" for n in range(20)]
    results = [result for _, result in in_order(eval, items, jobs=2)]
    assert [str(result) for result in results] == [
        "the process that was working on it died (status 3)" if DIE in item else str(n)
        for n, item in enumerate(items)
    ]
    assert not multiprocessing.active_children()


def test_no_thread_is_started_that_could_hold_a_lock_across_a_fork():
    before = set(threading.enumerate())
    for _ in run_each(eval, [DIE, "1", "2"], jobs=2):
        assert set(threading.enumerate()) <= before


def test_an_item_that_cannot_be_sent_fails_alone():
    results = [str(result) for _, result in in_order(len, [{}.keys(), "a", "bb"], jobs=2)]
    assert results == ["its worker gave no result (TypeError)", "1", "2"]


def test_a_result_that_cannot_be_received_fails_alone():
    unreadable = "type('Broken', (), {'__reduce__': lambda self: (int, ('x',))})()"
    results = [str(result) for _, result in in_order(eval, [unreadable, "1", "2"], jobs=2)]
    assert results == ["its worker gave no result (ValueError)", "1", "2"]


def test_large_items_and_large_results_do_not_block_each_other():
    items = [letter * 2**21 for letter in (b"a", b"b", b"c", b"d", b"e")]
    assert all(result == item.upper() for item, result in run_each(bytes.upper, items, jobs=2))


@pytest.mark.skipif(sys.platform == "win32", reason="its pipes carry whole messages")
def test_a_death_in_the_middle_of_sending_hangs_nothing():
    """The item sends the start of a long message on its worker's own pipe."""
    pipe = "__import__('sys')._getframe(2).f_locals['pipe']"
    half = f"{pipe}._send(bytes([0, 1, 0, 0, 7]))"
    results = dict(run_each(eval, [f"({half}, {DIE})", "1", "2"], jobs=2))
    death = "the process that was working on it died (status 3)"
    assert sorted(map(str, results.values())) == ["1", "2", death]


@pytest.mark.parametrize("jobs", [1, 2])
def test_an_items_error_is_its_result(jobs):
    results = dict(run_each(eval, ["1 / 0", "bytearray(2**62)", "7"], jobs=jobs))
    assert "a fault in chordpath: ZeroDivisionError" in str(results["1 / 0"])
    assert (str(results["bytearray(2**62)"]), results["7"]) == ("out of memory", 7)


def test_leaving_early_ends_a_worker_that_would_never_finish():
    results = run_each(
        eval, ["__import__('time').sleep(3600)", "__import__('os').getpid()"], jobs=2
    )
    assert next(results)[1] != os.getpid()
    results.close()
    assert not multiprocessing.active_children()


@pytest.mark.parametrize(("size", "most"), [(0, 6), (MAX_BYTES // 2, 2)])
def test_items_are_taken_only_as_there_is_room(size, most):
    items = iter(range(1000))
    results = run_each(abs, items, jobs=2, size=lambda item: size)
    next(results)
    results.close()
    assert next(items) == most


def test_no_jobs_is_refused():
    with pytest.raises(ChordpathError, match="at least 1"):
        next(run_each(abs, [1], jobs=0))


def test_a_script_that_spawned_workers_would_run_again_is_told_so(tmp_path):
    (tmp_path / "script.py").write_text(
        f"from {processes.__package__} import executor, processes\n"
        "processes._START_METHOD = 'spawn'\n"
        "list(executor.run_each(abs, [1, 2], jobs=2))\n"
    )
    result = subprocess.run(
        [sys.executable, tmp_path / "script.py"], capture_output=True, text=True
    )
    assert 'put the call under `if __name__ == "__main__":`' in result.stderr
