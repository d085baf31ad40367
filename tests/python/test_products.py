import math

import lockstep as ls
import numpy as np
import pytest
from support import FLOATS, INTEGERS, contract_values, random_array, tree

SHAPES = [
    ((7, 5), (5, 3)),
    ((5,), (5,)),
    ((5,), (5, 3)),
    ((7, 5), (5,)),
    ((4, 7, 5), (5, 3)),
    ((5,), (4, 5, 3)),
    ((2, 4, 7, 5), (5,)),
    ((2, 4, 7, 5), (2, 4, 5, 3)),
    ((3, 2, 1, 7, 5), (1, 4, 5, 3)),
    ((7, 0), (0, 3)),
    ((2, 0, 7, 5), (5, 3)),
]


@pytest.mark.parametrize("dtype", FLOATS)
def test_matmul_equals_numpys_where_nothing_rounds(lib, rng, dtype):
    for left, right in SHAPES:
        a, b = (rng.integers(1, 50, shape).astype(dtype) for shape in (left, right))
        lib.check(ls.matmul(lib(a), lib(b)), a @ b)
        c = rng.integers(1, 50, np.shape(a @ b)).astype(dtype)
        out = lib(c)
        assert ls.matmul(lib(a), lib(b), out, alpha=2, beta=0.5) is out
        lib.check(out, 2 * (a @ b) + c / 2)


def test_the_contracts_check_values(lib):
    for dtype, digest in (("float32", 0x50CEE42728F36B4A), ("float64", 0x845982EE5B308727)):
        a, b, c = (
            lib(contract_values(first, rows * columns, dtype).reshape(rows, columns))
            for first, rows, columns in ((0, 3, 9001), (5, 9001, 2), (11, 3, 2))
        )
        assert ls.digest(ls.matmul(a, b, c, alpha=0.7, beta=0.3)) == digest


def test_vdot(lib, rng):
    for dtype in INTEGERS:
        a, b = random_array(rng, (2, 20, 9), dtype)
        lib.check(ls.vdot(lib(a), lib(b)), np.vdot(a, b))
    a, b = random_array(rng, 777, "float32"), random_array(rng, 777, "float64")
    lib.check(ls.vdot(lib(a), lib(a)), tree(a * a))
    lib.check(ls.vdot(lib(a), lib(b)), tree(a * b))
    lib.check(ls.vdot(lib(a), lib(a), exact=True, dtype=float), math.fsum(a.astype(float) ** 2))


def test_dot(lib, rng):
    x, m = random_array(rng, 99, "float32"), rng.integers(1, 9, (4, 4)).astype(float)
    lib.check(ls.dot(lib(x), lib(x)), tree(x * x))
    lib.check(ls.dot(lib(m), lib(m[0])), m.dot(m[0]))
