"""Importing this has numba set itself up, which it otherwise does at each job's first kernel."""

from coassign.kernels import kernel

kernel(lambda: 0)()
