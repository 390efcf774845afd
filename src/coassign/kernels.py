"""Compile inner loops, and keep the machine code on disk where that is possible."""

import sys
from collections.abc import Callable
from functools import wraps
from hashlib import sha256
from pathlib import Path
from pickle import UnpicklingError
from types import FunctionType
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])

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

    return cast(Function, njit(nogil=True, error_model="numpy")(function))


def summation(function: Function) -> Function:
    """Compile a subroutine whose sum may be taken in any order, and so many terms at once."""
    from numba import njit

    return cast(Function, njit(nogil=True, fastmath={"reassoc", "nsz"})(function))


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. An unusable cache costs time, never the run.

    Numba is slow to import, so that waits for the first call.
    """
    compiled: Any = None

    @wraps(function)
    def call(*arguments: Any) -> Any:
        nonlocal compiled
        if compiled is None:
            compiled = subroutine(function)
            compiled._cache = _CachesApart(function)
        try:
            return compiled(*arguments)
        except _UNUSABLE_CACHE:
            compiled = subroutine(function)
            return compiled(*arguments)

    return cast(Function, call)


class _CachesApart:
    """Give each processor, each set of argument types and each version its own cache files.

    Numba lists them all in one index and numbers their files without a lock. Two jobs that compile
    at once could thus swap files, and a node would later run code made for another processor.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function

    def load_overload(self, signature: Any, context: Any) -> Any:
        return self._cache(signature, context).load_overload(signature, context)

    def save_overload(self, signature: Any, result: Any) -> None:
        self._cache(signature, result.target_context).save_overload(signature, result)

    def _cache(self, signature: Any, context: Any) -> Any:
        from numba import __version__
        from numba.core.caching import FunctionCache

        code = self._function.__code__
        source = Path(code.co_filename).read_bytes()
        made_for = (str(signature), context.codegen().magic_tuple(), __version__, source)
        # Numba names the files after the function.
        renamed = FunctionType(code, {}, closure=self._function.__closure__)
        renamed.__qualname__ += "-" + sha256(repr(made_for).encode()).hexdigest()[:16]
        return FunctionCache(renamed)
