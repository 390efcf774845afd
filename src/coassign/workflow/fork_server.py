"""Start local jobs by forking a process that has loaded the libraries.

In a small study, importing them takes a job several times as long as its work.
"""

import gc
import marshal
import os
import resource
import runpy
import signal
import socket
import struct
import sys
from contextlib import suppress
from datetime import timedelta
from pathlib import Path
from pkgutil import resolve_name
from select import select
from threading import Event, Thread
from time import perf_counter
from traceback import print_exc
from typing import NoReturn
from uuid import uuid4

SERVER = "COASSIGN_FORK_SERVER"
"""The variable that holds the servers' name."""
ONE_THREAD = {f"{name}_THREADS": "1" for name in ("OMP_NUM", "OPENBLAS_NUM", "MKL_NUM")}
ONE_THREAD["VECLIB_MAXIMUM_THREADS"] = "1"
"""With several threads, BLAS rounds differently, and that could reach a label."""

# What a server imports or calls, in the order in which jobs need it. A job that comes sooner does
# for itself what it lacks. The jobs that present have their own server, so no job holds both sets.
_SHARED = "coassign.workflow.preparing coassign.workflow.checking coassign.study.build"
_COMPUTING = """coassign.workflow.digests:computing_code coassign.verdict.conclusion scipy.linalg
    coassign.clustering.rehearsal:rehearse_while_waiting scipy.spatial coassign.validation.nulls
    numba coassign.kernels:warm_up scipy.sparse.csgraph scipy.optimize fastcluster
    coassign.verdict.finding coassign.store.verdicts coassign.workflow.pins:environment"""
_PRESENTING = """coassign.report.figures.samples coassign.report.figures.canvas:warm_up
    coassign.report.page coassign.report.templating:warm_up coassign.report.workbook"""
_MEASURES = "s h:m:s max_rss max_vms max_uss max_pss io_in io_out mean_load cpu_time"


def start(*unwanted: int, for_report: bool = True, for_sheet: bool = False) -> None:
    """Fork the servers, which end with this process. They close the `unwanted` descriptors."""
    if sys.platform != "linux":  # Elsewhere, system libraries are not safe to use in a fork.
        return
    os.environ[SERVER], (lifeline, held) = f"coassign-{uuid4().hex}", os.pipe()
    with _listener(presents=False) as computing, _listener(presents=True) as presenting:
        if os.fork():
            os.close(lifeline)
            return
        for descriptor in (held, *unwanted):
            os.close(descriptor)
        for stream in (1, 2):
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
        os.environ.update(ONE_THREAD)
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)
        gc.disable()  # Imports make no garbage, and a search would copy every page in each fork.
        for name in _SHARED.split():
            _load(name)
        turn, done = os.pipe()
        if os.fork():
            presenting.close()
            _serve(computing, lifeline, _COMPUTING.split() + ["scipy.stats"] * for_sheet, done)
        computing.close()
        select([turn, lifeline], [], [])  # To load beside the first would hold up Snakemake.
        to_load = _PRESENTING.split() + ["scipy.cluster.hierarchy"] * for_sheet
        _serve(presenting, lifeline, to_load * for_report, done)


def correct_benchmarks(logs: Path) -> None:
    """Snakemake measures only the client, so put each forked job's own record in place."""
    for record in logs.glob("*/*.usage"):
        record.replace(record.with_suffix(".benchmark.tsv"))


def _listener(presents: bool) -> socket.socket:
    address = f"\0{os.environ[SERVER]}-{presents}"
    return socket.create_server(address, family=socket.AF_UNIX, backlog=socket.SOMAXCONN)


def _load(name: str) -> None:
    with suppress(Exception):  # The job that needs it will say what is wrong.
        if callable(found := resolve_name(name)):
            found()


def _serve(listener: socket.socket, lifeline: int, to_load: list[str], done: int) -> NoReturn:
    """Fork for each client until the lifeline is cut. Between them, load, then write to `done`."""
    watched = [listener.fileno(), lifeline]
    while lifeline not in (ready := select(watched, [], [], 0 if to_load else None)[0]):
        if not ready:
            _load(to_load.pop(0))
            os.write(done, b"" if to_load else b"!")
            continue
        with listener.accept()[0] as client:
            peer = client.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12)
            if struct.unpack("iII", peer)[1] == os.geteuid() and not os.fork():
                listener.close()
                _run_job(client)
    os._exit(0)


def _run_job(client: socket.socket) -> NoReturn:
    """Become the job that the client stands for: its streams, folder, arguments and variables."""
    began, status, done = perf_counter(), 0, Event()
    *streams, folder = socket.recv_fds(client, 1, 4)[1]
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
    os.fchdir(folder)
    sys.argv, variables = marshal.load(client.makefile("rb"))
    os.environ.update(variables)
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    Thread(target=_end_with, args=[client, done], daemon=True).start()
    # Or a user's method that ignores its seed would draw the same numbers in every shard.
    if random := sys.modules.get("numpy.random"):
        random.seed()
    gc.freeze()
    gc.enable()
    try:
        runpy.run_path(sys.argv[0], run_name="__main__")
    except SystemExit as stop:
        status = stop.code if isinstance(stop.code, int) else int(stop.code is not None)
        if isinstance(stop.code, str):
            print(stop.code, file=sys.stderr)
    except BaseException:
        status = 1
        print_exc()
    with suppress(OSError):
        sys.stdout.flush()
        sys.stderr.flush()
        _record_usage(perf_counter() - began)
    done.set()
    client.send(bytes([status % 256]))
    # Python's own exit can take longer than the job, and is needed only to stop its workers.
    with suppress(ChildProcessError):
        os.waitpid(-1, os.WNOHANG)
        sys.exit(status)
    os._exit(status)


def _end_with(client: socket.socket, done: Event) -> None:
    """The client sends nothing more, so the read ends when it is stopped, or the job is done."""
    client.recv(1)
    if not done.is_set():
        signal.raise_signal(signal.SIGKILL)


def _record_usage(seconds: float) -> None:
    """Write Snakemake's measures beside the job's log. Those that it does not take are NA."""
    used = [resource.getrusage(who) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)]
    cpu, rss = sum(u.ru_utime + u.ru_stime for u in used), max(u.ru_maxrss for u in used) / 1024
    row = f"{seconds:.4f} {timedelta(seconds=int(seconds))} {rss:.2f} NA NA NA NA NA"
    row += f" {100 * cpu / seconds:.2f} {cpu:.2f}"
    if (log := Path("/proc/self/fd/2").readlink()).suffix == ".log":
        log.with_suffix(".usage").write_text(f"{_MEASURES}\n{row}\n".replace(" ", "\t"))
