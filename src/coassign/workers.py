"""Share tasks among the cores that a job was given."""

import os
import pickle
import sys
from array import array
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from itertools import pairwise
from typing import BinaryIO, TypeVar

Result = TypeVar("Result")


def in_parts(task: Callable[[range], Result], block: range, workers: int) -> list[Result]:
    """The results for consecutive parts of the block, in order."""
    workers = min(workers, len(block))
    if workers < 2:
        return [task(block)]
    from joblib import Parallel, delayed, parallel_config

    edges = [len(block) * i // workers for i in range(workers + 1)]
    # Copies, since read-only memory maps would have every kernel compiled again.
    with parallel_config("loky", n_jobs=workers, inner_max_num_threads=1, max_nbytes=None):
        return Parallel()(delayed(task)(block[start:stop]) for start, stop in pairwise(edges))


def in_forks(tasks: Sequence[Callable[[], Result]], workers: int) -> list[Result]:
    """Give the results of a few tasks, which this process and its forks take in turn.

    This is for work that is quicker than the imports of a new process. Unlike a pool's workers, the
    forks end by themselves if the job is killed. What a fork fails to do is done again here, and so
    raises its error here. Only Linux can safely fork, so elsewhere this process does all.
    """
    waiting, filled = os.pipe()
    os.write(filled, array("H", range(len(tasks))))
    os.close(filled)

    def work() -> dict[int, Result]:
        taken = iter(lambda: array("H", os.read(waiting, 2)).tolist(), [])
        return {number: tasks[number]() for [number] in taken}

    with ExitStack() as stack:
        stack.callback(os.close, waiting)
        helpers = min(workers, len(tasks)) - 1 if sys.platform == "linux" else 0
        answers = [stack.enter_context(_forked(work)) for _ in range(helpers)]
        done = work()
        for answer in answers:
            with suppress(EOFError, pickle.UnpicklingError):
                done |= pickle.load(answer)
    return [done[number] if number in done else task() for number, task in enumerate(tasks)]


@contextmanager
def _forked(work: Callable[[], object]) -> Iterator[BinaryIO]:
    """Give a pipe that will hold the pickled result, or nothing if the work fails."""
    answer, sent = os.pipe()
    if not (fork := os.fork()):
        try:
            os.close(answer)
            with os.fdopen(sent, "wb") as pipe:
                pickle.dump(work(), pipe)
        finally:
            os._exit(0)
    os.close(sent)
    try:
        with os.fdopen(answer, "rb") as pipe:
            yield pipe
    finally:
        os.waitpid(fork, 0)
