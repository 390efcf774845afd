"""Compile inner loops, and keep the machine code on disk where that is possible."""

import sys
from collections.abc import Callable, Sequence
from functools import wraps
from hashlib import sha256
from pathlib import Path
from pickle import UnpicklingError
from types import FunctionType
from typing import Any, TypeVar, cast

import numpy as np

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy"}
# A full disk, a damaged file, or no folder that can be written.
_UNUSABLE_CACHE = (OSError, EOFError, UnpicklingError, RuntimeError)


def is_loaded() -> bool:
    """Say whether a kernel can be called without loading numba, which takes 0.3 s and 130 MB."""
    return "numba" in sys.modules


def subroutine(function: Function) -> Function:
    """Compile a function that only kernels call.

    It must share its callers' file: numba renews a cached kernel only when that file changes.
    """
    from numba import njit

    return cast(Function, njit(**_OPTIONS)(function))


def summation(function: Function) -> Function:
    """Compile a subroutine whose sum may be taken in any order, and so many terms at once."""
    from numba import njit

    return cast(Function, njit(nogil=True, fastmath={"reassoc", "nsz"})(function))


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. An unusable cache costs time, never the run.

    Numba is slow to import, so that waits for the first call.
    """
    compiled: dict[object, Any] = {}

    @wraps(function)
    def call(*arguments: Any) -> Any:
        kinds = tuple(map(_kind, arguments))
        try:
            if kinds not in compiled:
                compiled[kinds] = _cached(function, arguments)
            return compiled[kinds](*arguments)
        except _UNUSABLE_CACHE:
            compiled[kinds] = subroutine(function)
            return compiled[kinds](*arguments)

    return cast(Function, call)


def _kind(argument: Any) -> object:
    """Tell apart whatever numba gives different types, in a tenth of the time that it takes."""
    if isinstance(argument, np.ndarray):
        return argument.dtype, argument.ndim, argument.flags.num
    return type(argument)


def _cached(function: Callable[..., Any], arguments: Sequence[Any]) -> Any:
    """Give each processor, each set of argument types and each version its own cache files.

    Numba lists all of a function's in one index, and numbers their files without a lock. Two jobs
    that compile at once could thus swap files, and a node would run code made for another.
    """
    import numba
    from llvmlite import binding

    code, config = function.__code__, numba.config
    host = binding.get_host_cpu_name(), binding.get_host_cpu_features().flatten()
    processor = (config.CPU_NAME, config.CPU_FEATURES) if config.CPU_NAME else host
    types = [str(numba.typeof(each)) for each in arguments]
    made_for = (types, processor, numba.__version__, Path(code.co_filename).read_bytes())
    # Numba names the files after the function.
    renamed = FunctionType(code, function.__globals__, closure=function.__closure__)
    renamed.__qualname__ += "_" + sha256(repr(made_for).encode()).hexdigest()[:16]
    return numba.njit(cache=True, **_OPTIONS)(renamed)
