"""Start local jobs by forking a process that has loaded the libraries.

In a small study, importing them takes a job several times as long as its work.
"""

import gc
import marshal
import os
import resource
import runpy
import select
import signal
import socket
import struct
import sys
import threading
import time
import traceback
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from uuid import uuid4

SERVER = "COASSIGN_FORK_SERVER"
"""The variable that holds the server's name."""
ONE_THREAD = {f"{name}_THREADS": "1" for name in ("OMP_NUM", "OPENBLAS_NUM", "MKL_NUM")}
ONE_THREAD["VECLIB_MAXIMUM_THREADS"] = "1"
"""With several threads, BLAS rounds differently, and that could reach a label."""

# In the order in which jobs need them. A job that comes sooner imports for itself what it lacks.
_MODULES = (
    *("coassign.workflow.preparing", "coassign.workflow.checking", "coassign.study.build"),
    *("scipy.linalg", "scipy.spatial", "scipy.sparse.csgraph", "scipy.optimize", "numba"),
    *("coassign.workflow.warm_up", "coassign.verdict.conclusion", "coassign.validation.nulls"),
    *("pandas", "coassign.report.page", "coassign.report.figures.samples", "openpyxl"),
)


def start(*unwanted: int) -> None:
    """Fork the server, which ends with this process. It closes the `unwanted` descriptors."""
    # Elsewhere, system libraries are not safe to use in a fork.
    if sys.platform != "linux":
        return
    listener, (lifeline, held) = socket.socket(socket.AF_UNIX), os.pipe()
    listener.bind(f"\0{(name := f'coassign-{uuid4().hex}')}")
    listener.listen(socket.SOMAXCONN)
    if os.fork():
        listener.close()
        os.close(lifeline)
        os.environ[SERVER] = name
        return
    for descriptor in (held, *unwanted):
        os.close(descriptor)
    for stream in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
    with listener:
        client = _serve(listener, lifeline)
    status = _run_job(client) if client else 0
    try:
        os.waitpid(-1, os.WNOHANG)
    except ChildProcessError:
        # Python's own exit can take longer than the job, and is needed only to stop its workers.
        os._exit(status)
    sys.exit(status)


def correct_benchmarks(logs: Path) -> None:
    """Snakemake measures only the client, so put each forked job's own record in place."""
    for record in logs.glob("*/*.usage"):
        record.replace(record.with_suffix(".benchmark.tsv"))


def _serve(listener: socket.socket, lifeline: int) -> socket.socket | None:
    """Return a client in each fork, and None in the server once the lifeline is cut."""
    os.environ.update(ONE_THREAD)
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    gc.disable()  # Imports make no garbage, and a search would copy every page in each fork.
    waiting = list(_MODULES)
    while True:
        ready, _, _ = select.select([listener.fileno(), lifeline], [], [], 0 if waiting else None)
        if lifeline in ready:
            return None
        if not ready:
            with suppress(Exception):  # The job that needs it will say what is wrong.
                import_module(waiting.pop(0))
            continue
        client, _ = listener.accept()
        _, user, _ = struct.unpack(
            "iII", client.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12)
        )
        if user == os.geteuid() and not os.fork():
            return client
        client.close()


def _run_job(client: socket.socket) -> int:
    """Become the job that the client stands for: its streams, folder, arguments and variables."""
    began, status, done = time.perf_counter(), 1, threading.Event()
    *streams, folder = socket.recv_fds(client, 1, 4)[1]
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
    os.fchdir(folder)
    sys.argv, variables = marshal.load(client.makefile("rb"))
    os.environ.update(variables)
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    threading.Thread(target=_end_with, args=[client, done], daemon=True).start()
    # Or a user's method that ignores its seed would draw the same numbers in every shard.
    if random := sys.modules.get("numpy.random"):
        random.seed()
    gc.freeze()
    gc.enable()
    try:
        runpy.run_path(sys.argv[0], run_name="__main__")
        status = 0
    except SystemExit as stop:
        status = stop.code if isinstance(stop.code, int) else int(stop.code is not None)
        if isinstance(stop.code, str):
            print(stop.code, file=sys.stderr)
    except BaseException:
        traceback.print_exc()
    with suppress(OSError):
        sys.stdout.flush()
        sys.stderr.flush()
        _record_usage(time.perf_counter() - began)
    done.set()
    client.send(bytes([status % 256]))
    return status


def _end_with(client: socket.socket, done: threading.Event) -> None:
    """The client sends nothing more, so the read ends when it is stopped, or the job is done."""
    client.recv(1)
    if not done.is_set():
        signal.raise_signal(signal.SIGKILL)


def _record_usage(seconds: float) -> None:
    """Write the job's time and memory beside its log, under the names that Snakemake uses."""
    used, log = resource.getrusage(resource.RUSAGE_SELF), Path("/proc/self/fd/2").readlink()
    figures = seconds, used.ru_maxrss / 1024, used.ru_utime + used.ru_stime
    row = "\t".join(f"{each:.2f}" for each in figures)
    if log.suffix == ".log":
        log.with_suffix(".usage").write_text(f"s\tmax_rss\tcpu_time\n{row}\n")
