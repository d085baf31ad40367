"""Each test that takes `lib` runs on every kind of array that this machine has.

LOCKSTEP_BACKEND, LOCKSTEP_TEST_SEED and LOCKSTEP_TEST_REQUIRE_GPU act as in the C suite.
"""

import collections
import importlib
import os

import lockstep
import numpy as np
import pytest
from support import assert_bits

SEED = int(os.environ.get("LOCKSTEP_TEST_SEED") or 1)


def pytest_terminal_summary(terminalreporter):
    terminalreporter.line(f"lockstep {lockstep.__version__}, NumPy {np.__version__}, seed {SEED}")
    skips = terminalreporter.stats.get("skipped", [])
    for reason, count in collections.Counter(skip.longrepr[2] for skip in skips).items():
        terminalreporter.line(f"{count} {reason}")


def skip(reason):
    (pytest.fail if os.environ.get("LOCKSTEP_TEST_REQUIRE_GPU") == "1" else pytest.skip)(reason)


def require_gpu():
    if not lockstep.devices():
        skip("there is no GPU")


def require_module(name):
    try:
        return importlib.import_module(name)
    except ImportError:
        skip(f"there is no {name}")


class Library:
    """Moves NumPy's arrays into one library and back."""

    def __init__(self, name, rng):
        self.name, self.rng, self.on_gpu = name, rng, name in ("cupy", "torch-cuda")
        if self.on_gpu:
            require_gpu()
        self.module = require_module(name.split("-")[0])
        self.is_torch = name.startswith("torch")

    def dense(self, a):
        if self.is_torch:
            return self.module.from_numpy(np.array(a, order="C")).to(self.name.split("-")[1])
        return self.module.array(a, order="C")

    def __call__(self, a):
        """The same elements, with their axes in any order and direction, and with gaps."""
        a = np.asarray(a)
        if a.ndim == 0 or self.rng.random() < 0.3:
            return self.dense(a)
        order = self.rng.permutation(a.ndim)
        steps = self.rng.choice([1, 2] if self.is_torch else [1, 2, -1, -2], a.ndim)
        part = tuple(slice(1, None, int(s)) if s > 0 else slice(None, 0, int(s)) for s in steps)
        base = np.ones(np.array(a.shape)[order] * abs(steps) + 1, a.dtype)
        base[part] = a.transpose(order)
        view, back = self.dense(base)[part], np.argsort(order).tolist()
        return view.permute(back) if self.is_torch else view.transpose(back)

    def numpy(self, a):
        """It also checks that `a` is of this library, and in its memory."""
        if self.is_torch:
            assert a.is_cuda == self.on_gpu
            return a.cpu().numpy()
        assert isinstance(a, self.module.ndarray if self.on_gpu else np.ndarray | np.generic)
        return a.get() if self.on_gpu else a

    def address(self, a):
        return a.data_ptr() if self.is_torch else a.data.ptr if self.on_gpu else a.ctypes.data

    def check(self, found, expected):
        assert_bits(self.numpy(found), expected)


@pytest.fixture
def rng():
    return np.random.default_rng(SEED)


@pytest.fixture(params=["numpy", "torch-cpu", "cupy", "torch-cuda"])
def lib(request, rng):
    return Library(request.param, rng)


@pytest.fixture(params=["cupy", "torch-cuda"])
def gpu_lib(request, rng):
    return Library(request.param, rng)


@pytest.fixture
def torch():
    return require_module("torch")


@pytest.fixture
def cupy():
    require_gpu()
    return require_module("cupy")
