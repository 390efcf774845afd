"""Do numbered tasks in short blocks, so that a bar can follow them and Ctrl-C can stop them."""

import sys
from collections.abc import Callable
from math import ceil
from time import perf_counter
from typing import Any, Literal, TypeVar

from tqdm import tqdm

Result = TypeVar("Result")

# Seconds: before the bar appears, of a block, and of work that repays each kind of worker.
_BAR_AFTER, _BLOCK = 1, 0.25
_WORTH = {"threading": 0.05, "loky": 4.0}


def progress(total: int, title: str) -> Any:
    """Give a bar that shows in a terminal or a notebook, once the work has proved long."""
    in_notebook = "ipykernel" in sys.modules
    hidden = {} if in_notebook or (sys.stderr and sys.stderr.isatty()) else {"disable": True}
    # A saved notebook cannot erase a bar, and would show it unfinished.
    return tqdm(total=total, desc=title, delay=_BAR_AFTER, leave=in_notebook, **hidden)


def in_blocks(
    task: Callable[[range], Result],
    numbers: range,
    title: str,
    n_jobs: int | None = 1,
    backend: Literal["threading", "loky"] = "loky",
) -> list[Result]:
    """Give the results for consecutive blocks. They must not depend on where blocks end."""
    from joblib import Parallel, delayed, effective_n_jobs, parallel_config

    workers, found, size = effective_n_jobs(n_jobs), list[Result](), 1
    with progress(len(numbers), title) as bar:
        while numbers:
            block, numbers, start = numbers[:size], numbers[size:], perf_counter()
            found.append(task(block))
            bar.update(len(block))
            each = (perf_counter() - start + 1e-6) / len(block)
            # The first block also imports and compiles, so it says nothing of the others.
            if len(found) > 1 and workers > 1 and each * len(numbers) > _WORTH[backend]:
                break
            size = min(4 * size, ceil(_BLOCK / each))
        if not numbers:
            return found
        # A process is sent the data anew for each block, and so gets longer ones.
        seconds = _BLOCK if backend == "threading" else 4 * _BLOCK
        size = min(ceil(seconds / each), ceil(len(numbers) / (4 * workers)))
        blocks = [numbers[first : first + size] for first in range(0, len(numbers), size)]
        limit = {"inner_max_num_threads": 1} if backend == "loky" else {}
        # Copies, since read-only memory maps would have every kernel compiled again.
        with parallel_config(backend, n_jobs=workers, max_nbytes=None, **limit):
            results = Parallel(return_as="generator", batch_size=1)(map(delayed(task), blocks))
            for result, block in zip(results, blocks, strict=True):
                found.append(result)
                bar.update(len(block))
    return found
