"""Compile inner loops, and keep the machine code on disk where that is possible."""

import os
import pickle
import socket
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache, wraps
from hashlib import sha256
from pathlib import Path
from shutil import copyfile
from threading import Lock
from types import FunctionType
from typing import IO, Any, TypeVar, cast

from numpy import ndarray

Function = TypeVar("Function", bound=Callable[..., Any])

BUILT = Path(sys.prefix, "share/coassign/kernels")
"""Code that was compiled ahead of time. It is copied, as numba reads only where it can write."""

# What LLVM calls the common ground of x86 processors since 2015, and of Arm's, with its features.
_PORTABLE = {
    "x86-64-v3": ("avx2", "bmi", "bmi2", "f16c", "fma", "lzcnt", "movbe", "xsave"),
    "generic": ("neon",),
}
_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
_INLINED = _OPTIONS | {"forceinline": True}
_SHARED = [Path(__file__).with_name(name) for name in ("lane_code.py", "lanes.py", "loops.py")]
"""Besides its own file, the only ones whose functions a kernel may call."""
# A full disk, a damaged file, or no folder that can be written.
_UNUSABLE_CACHE = (OSError, EOFError, pickle.UnpicklingError, RuntimeError)
# Subroutines with their `fastmath`. Telling numba of them at once would load it at every import.
_unregistered: list[tuple[Callable[..., Any], object]] = []
_registering = Lock()
_parents: list[socket.socket] = []
while_waiting: list[Callable[[], None]] = []
"""Work that a job does, once, in place of waiting for another to compile a kernel."""


def is_loaded() -> bool:
    """Say whether a kernel can be called without loading numba, which takes 0.3 s and 130 MB."""
    return "numba" in sys.modules


def subroutine(function: Function) -> Function:
    """Compile a function that only kernels call."""
    _unregistered.append((function, False))
    return function


def summation(function: Function) -> Function:
    """Compile a subroutine whose sum may be taken in any order, and so many terms at once."""
    _unregistered.append((function, {"reassoc", "nsz"}))
    return function


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. An unusable cache costs time, never the run.

    Numba is slow to import, so that waits for the first call. Plain loops over arrays that the
    caller made compile in a tenth of the time of NumPy's functions and array expressions.
    """
    compiled: dict[object, Any] = {}

    @wraps(function)
    def call(*arguments: Any) -> Any:
        # This tells apart whatever numba gives different types, in a tenth of numba's time.
        kinds = tuple(
            [
                (each.dtype, each.ndim, each.flags.num) if isinstance(each, ndarray) else type(each)
                for each in arguments
            ]
        )
        if (code := compiled.get(kinds)) is None:
            from numba import typeof

            code = load(kinds, types := tuple(map(typeof, arguments)))
            for parent in _parents:
                with suppress(OSError, pickle.PicklingError, AttributeError):
                    parent.send(pickle.dumps((call, kinds, types)))
        return code(*arguments)

    def load(kinds: object, types: tuple[Any, ...]) -> Any:
        if kinds not in compiled:
            compiled[kinds] = _compiled(function, types)
        return compiled[kinds]

    vars(call)["load"] = load
    return cast(Function, call)


def warm_up() -> None:
    """Prepare a process to be forked for many jobs.

    Numba sets itself up at a first kernel. From now on, each fork also says which kernels it
    loaded, and this process loads them before its next fork, so that later jobs need not.
    """
    kernel(lambda: 0)()
    process, (heard, told) = os.getpid(), socket.socketpair(type=socket.SOCK_DGRAM)
    heard.setblocking(False)
    told.setblocking(False)

    def catch_up() -> None:
        with suppress(BlockingIOError):
            while os.getpid() == process:
                call, kinds, types = pickle.loads(heard.recv(2**16))
                call.load(kinds, types)

    os.register_at_fork(before=catch_up, after_in_child=lambda: _parents.append(told))


def _compiled(function: Callable[..., Any], types: tuple[Any, ...]) -> Any:
    """Load the code for these types, or compile it while other jobs that need it wait."""
    from numba import config, njit
    from numba.extending import register_jitable

    import coassign.lane_code  # noqa: F401

    if config.DISABLE_JIT:
        return function
    with _registering:
        while _unregistered:
            called, fastmath = _unregistered.pop()
            register_jitable(**_INLINED, fastmath=fastmath)(called)
    _aim_at_built_code()
    try:
        renamed = _renamed(function, types)
        cached = njit(cache=True, **_OPTIONS)(renamed)
        folder, name = Path(cached.stats.cache_path), renamed.__qualname__.rpartition("_")[2]
        with (folder / f"{name}.lock").open("a") as lock:
            with suppress(ImportError, OSError):  # Windows and some file systems have no such lock.
                _take(lock, lambda: any(folder.glob(f"*_{name}-*.nbi")))
            for path in BUILT.glob(f"*_{name}-*"):
                if not (folder / path.name).exists():
                    copyfile(path, folder / path.name)
            cached.compile(types)
        return cached
    except _UNUSABLE_CACHE:
        return njit(**_OPTIONS)(function)


def _take(lock: IO[str], is_compiled: Callable[[], bool]) -> None:
    """Wait for a kernel's lock. If its holder is compiling, do other work meanwhile."""
    from fcntl import LOCK_EX, LOCK_NB, flock

    while while_waiting:
        with suppress(BlockingIOError):
            return flock(lock, LOCK_EX | LOCK_NB)
        if is_compiled():
            break
        while_waiting.pop(0)()
    return flock(lock, LOCK_EX)


def portable_processor() -> dict[str, str]:
    """Give the variables for code that suits this processor and most of its kind, if any do."""
    from llvmlite import binding

    features = binding.get_host_cpu_features()
    for name, needed in _PORTABLE.items():
        if all(features.get(each) for each in needed):
            return {"NUMBA_CPU_NAME": name, "NUMBA_CPU_FEATURES": ""}
    return {}


@cache
def _aim_at_built_code() -> None:
    from numba import config

    if BUILT.is_dir() and not config.CPU_NAME:
        os.environ.update(portable_processor())
        config.reload_config()


def _renamed(function: Callable[..., Any], types: Sequence[Any]) -> Callable[..., Any]:
    """Give each processor, each set of argument types and each version its own cache files.

    Numba names the files after the function, and lists all of a function's in one index, without a
    lock. Two jobs could thus swap files, and a node would run code made for another.
    """
    import numba
    from llvmlite import binding

    code, config = function.__code__, numba.config
    host = binding.get_host_cpu_name(), binding.get_host_cpu_features().flatten()
    processor = (config.CPU_NAME, config.CPU_FEATURES) if config.CPU_NAME else host
    sources = [path.read_bytes() for path in (Path(code.co_filename), *_SHARED, Path(__file__))]
    made_for = (function.__qualname__, list(map(str, types)), processor, numba.__version__, sources)
    renamed = FunctionType(code, function.__globals__, closure=function.__closure__)
    renamed.__qualname__ += "_" + sha256(repr(made_for).encode()).hexdigest()[:16]
    return renamed
