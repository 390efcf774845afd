"""Compiled lanes do what their NumPy forms do."""

import numpy as np
import pytest

from coassign.kernels import kernel
from coassign.lanes import (
    WIDTH,
    aligned,
    filled,
    load,
    next_marked,
    padded,
    store,
    summed,
    where,
)


def every_operation(rows, found, places):
    a, b = load(rows, (0, 3)), load(rows, (1, WIDTH))
    mixed = filled(2)
    mixed += a * b - 1 / (b + 0.5)
    store(found, (0, 0), mixed)
    store(found, (1, 0), where(a < b, a, 7))
    store(found, (2, 0), where(a == b, np.nan, b))
    store(found, (3, 0), where(load(found, (2, 0)) != b, summed(a), b[5]))
    for after in range(-1, WIDTH):
        places[after + 1] = next_marked(a < b, after)


@pytest.mark.parametrize("dtype", [np.float64, np.float32, np.int32])
def test_compiled_lanes_equal_numpys(dtype):
    rows = np.random.default_rng(0).integers(-2, 3, (2, 2 * WIDTH)).astype(dtype)
    found, places = np.empty((2, 4, WIDTH)), np.empty((2, WIDTH + 1), int)
    every_operation(rows, found[0], places[0])
    kernel(every_operation)(rows, found[1], places[1])
    assert np.isnan(found[0]).any() and len(set(places[0])) > 3
    np.testing.assert_allclose(found[1], found[0], rtol=1e-15)
    np.testing.assert_array_equal(places[1], places[0])


def test_rows_are_padded_to_whole_lanes_from_a_cache_line():
    longer = padded(np.ones((3, WIDTH + 1), int), -1)
    assert longer.tolist() == [[1] * (WIDTH + 1) + [-1] * (WIDTH - 1)] * 3
    assert {each.ctypes.data % 64 for each in (longer, aligned(5, dtype=np.int32))} == {0}
