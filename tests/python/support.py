"""Random arrays, and a serial reference written from the contract."""

import numpy as np

INTEGERS = [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]
FLOATS = ["float32", "float64"]
DTYPES = ["bool", *INTEGERS, *FLOATS]


def random_array(rng, shape, dtype, special=False):
    """Floats have mixed signs and sizes, so that the order of a sum shows."""
    if dtype == "bool":
        return np.asarray(rng.random(shape) < 0.5)
    if dtype in INTEGERS:
        limits = np.iinfo(dtype)
        wide = rng.integers(limits.min, limits.max, shape, dtype, endpoint=True)
        return np.where(rng.random(shape) < 0.3, wide % 3, wide)
    a = np.asarray(rng.standard_normal(shape) * 2.0 ** rng.integers(-8, 8, shape), dtype)
    if special:
        odd = rng.choice([0.0, 1.0, np.inf, -np.inf, np.nan], shape, p=[0.5, 0.4, 0.04, 0.04, 0.02])
        a = np.where(rng.random(shape) < 0.2, odd.astype(dtype), a)
    return a


def tree(x, op=np.add):
    """The contract's S(n), along the last axis."""
    n = x.shape[-1]
    if n == 1:
        return x[..., 0]
    if n & (n - 1) == 0:
        return tree(op(x[..., 0::2], x[..., 1::2]), op)
    last = n & -n
    return op(tree(x[..., : n - last], op), tree(x[..., n - last :], op))


def contract_values(first, n, dtype):
    """The g(i) of the contract's check values."""
    i = np.arange(first, first + n)
    return (i * 7919 % 2003 - 1001).astype(dtype) / (i % 97 + 1).astype(dtype)


def assert_bits(found, expected):
    """Any NaN matches any other."""
    found, expected = np.asarray(found), np.asarray(expected)
    np.testing.assert_array_equal(found, expected, strict=True)
    if found.dtype.kind == "b":  # NumPy's comparison takes any nonzero byte for True
        np.testing.assert_array_equal(found.view(np.uint8), expected.astype(np.uint8))
    if found.dtype.kind == "f":
        numbers = ~np.isnan(found)
        np.testing.assert_array_equal(np.signbit(found)[numbers], np.signbit(expected)[numbers])
