import multiprocessing
import os
import signal
import time
from itertools import count, islice

import pytest

from symlatent.errors import LostWorkerError
from symlatent.parallel import ordered_map


def test_results_keep_their_order_and_the_input_may_be_endless():
    results = ordered_map(str, count(), jobs=3, chunk=7)
    assert list(islice(results, 1000)) == [str(number) for number in range(1000)]
    results.close()
    assert not multiprocessing.active_children()


def test_an_error_comes_after_the_results_before_it():
    results = ordered_map(int, ["1", "2", "three", "4"], jobs=2)
    assert [next(results), next(results)] == [1, 2]
    with pytest.raises(ValueError, match="three"):
        next(results)


def test_workers_killed_in_the_middle_of_a_reply_are_replaced():
    size = 5_000_000
    results = ordered_map(bytes, [size] * 6, jobs=2)
    assert len(next(results)) == size
    time.sleep(0.2)  # by now each worker has filled its pipe and waits
    for worker in multiprocessing.active_children():
        os.kill(worker.pid, signal.SIGKILL)
    assert [len(result) for result in results] == [size] * 5


def test_work_that_always_kills_its_worker_is_given_up():
    with pytest.raises(LostWorkerError):
        list(ordered_map(os._exit, [1, 1], jobs=2))
