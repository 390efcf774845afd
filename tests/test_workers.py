import os
import select
import signal
import sys

import pytest

from coassign.workers import in_forks, in_parts


def test_parts_cover_the_block_in_order_and_run_elsewhere():
    parts = in_parts(lambda part: (list(part), os.getpid()), range(5, 10), 2)
    assert [numbers for numbers, _ in parts] == [[5, 6], [7, 8, 9]]
    assert os.getpid() not in {process for _, process in parts}


@pytest.mark.parametrize(("block", "workers"), [(range(4), 1), (range(3, 4), 8)])
def test_one_worker_or_one_task_starts_no_process(block, workers):
    assert in_parts(lambda part: (part, os.getpid()), block, workers) == [(block, os.getpid())]


def two_at_once(in_fork):
    """Give two tasks that no one process can take. The fork's calls `in_fork`."""
    job, (begun, tell), (taken, confirm) = os.getpid(), os.pipe(), os.pipe()

    def task():
        is_job = os.getpid() == job
        os.write(confirm if is_job else tell, b"!")
        assert select.select([begun if is_job else taken], [], [], 60)[0]
        return "job" if is_job else in_fork()

    return [task, task]


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux forks.")
@pytest.mark.parametrize(
    ("in_fork", "second"),
    [
        (lambda: "fork", "fork"),
        (lambda: 1 / 0, "job"),
        (lambda: signal.raise_signal(signal.SIGKILL), "job"),
    ],
)
def test_a_fork_shares_the_tasks_and_what_it_fails_to_do_is_done_again(in_fork, second):
    assert sorted(in_forks(two_at_once(in_fork), 2)) == [second, "job"]


@pytest.mark.parametrize("workers", [1, 3])
def test_forks_give_results_in_order_or_raise_the_tasks_error(workers):
    tasks = [lambda n=n: n * n for n in range(40)]
    assert in_forks(tasks, workers) == [n * n for n in range(40)]
    with pytest.raises(ZeroDivisionError):
        in_forks([*tasks, lambda: 1 / 0], workers)
