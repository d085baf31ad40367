import math

import lockstep as ls
import numpy as np
from support import DTYPES, INTEGERS, random_array


def test_bincount_equals_numpys(lib, rng):
    for dtype in ["bool", *INTEGERS]:
        x = rng.integers(0, 100, 3000).astype(dtype)
        for minlength in (0, 150):
            expected = np.bincount(x.astype(int), minlength=minlength)
            lib.check(ls.bincount(lib(x), minlength=minlength), expected)
    lib.check(ls.bincount(lib(np.empty(0, int))), np.empty(0, int))
    lib.check(ls.bincount(lib(np.empty(0, int)), minlength=2), [0, 0])


def test_a_fixed_length_leaves_the_rest_out(lib):
    x = lib([-1, 0, 2, 2, 3])
    lib.check(ls.bincount(x, length=3), [1, 0, 2])
    out = lib(np.full(3, 9, np.float32))
    assert ls.bincount(x, lib(np.arange(5, dtype=np.float32)), out=out) is out
    lib.check(out, np.array([1, 0, 5], np.float32))


def test_weights_add_up_exactly(lib, rng):
    x = rng.integers(0, 20, 2000)
    for dtype in ("float32", "float64"):
        w = random_array(rng, 2000, dtype)
        lib.check(ls.bincount(lib(x), lib(w)), [math.fsum(w[x == i].tolist()) for i in range(20)])
    for dtype in ("bool", "int8", "uint16"):
        w = random_array(rng, 2000, dtype)
        lib.check(ls.bincount(lib(x), lib(w)), np.bincount(x, w).astype(w.sum().dtype))


def test_histogram_equals_numpys_on_doubles(lib, rng):
    forms = [(), (7,), (np.int64(64), (-3, 2.5)), (3, (1, 1)), ([-np.inf, -1, 0, 0.5, 2],)]
    for dtype in DTYPES:
        for shape in ((40, 50), (1,), (0,)):
            a = random_array(rng, shape, dtype)
            for form in forms:
                if shape == (1,) and "64" in dtype and len(form) < 2:
                    continue  # a half may be too little to widen the range by
                hist, edges = ls.histogram(lib(a), *form)
                expected = np.histogram(a.astype(float), *form)
                lib.check(hist, expected[0])
                lib.check(edges, expected[1])


def test_histogram_with_weights_and_edges_of_any_library(lib, rng):
    a, w = rng.random((2, 30, 20)).astype(np.float32)
    edges = np.array([0, 0.25, 0.3, 1], np.float32)
    inside = [(a >= edges[i]) & (a < edges[i + 1]) for i in range(3)]
    expected = np.array([math.fsum(w[mask].tolist()) for mask in inside], np.float32)
    for given in (edges, lib(edges)):
        hist, returned = ls.histogram(lib(a), given, weights=lib(w))
        lib.check(hist, expected)
        lib.check(returned, edges)
