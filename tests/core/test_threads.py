from threadpoolctl import threadpool_info, threadpool_limits

from chordpath_core import threads


def test_the_last_of_overlapping_calls_lifts_the_limit():
    def counts():
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    with threadpool_limits(3, user_api="blas"):
        before = counts()
        first, second = threads.one_thread(), threads.one_thread()
        first.__enter__()
        second.__enter__()
        first.__exit__(None, None, None)  # as two threads would, and unlike nested blocks
        assert 1 in counts() or not before
        second.__exit__(None, None, None)
        assert counts() == before
