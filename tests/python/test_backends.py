import importlib.metadata
import os
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import lockstep as ls
import numpy as np
import pytest
from support import random_array, tree


def run_python(code, **variables):
    environment = {k: v for k, v in os.environ.items() if k != "LOCKSTEP_BACKEND"} | variables
    command = [sys.executable, "-c", code]
    return subprocess.run(
        command, env=environment, check=True, stdout=subprocess.PIPE, text=True, timeout=120
    ).stdout


def test_every_backend_takes_every_array(lib, rng):
    a = random_array(rng, 300000, "float32")
    backends = ["auto", "cpu", "cpu:portable", "verify", ls.Context("cpu", threads=3)]
    for backend in backends + ["cuda"] * bool(ls.devices()):
        lib.check(ls.sum(lib(a), backend=backend), tree(a))


def test_a_gpu_that_is_not_there():
    with pytest.raises(ls.UnavailableError):
        ls.sum([1], backend=f"cuda:{len(ls.devices())}")


def test_devices(cupy):
    properties = cupy.cuda.runtime.getDeviceProperties(0)
    assert ls.devices()[0] == (
        properties["name"].decode(),
        (properties["major"], properties["minor"]),
        properties["multiProcessorCount"],
        properties["totalGlobalMem"],
    )


def test_a_context():
    with ls.Context("cpu:portable", threads=1) as context:
        assert context.info == ("cpu", "portable", 1, None)
    with pytest.raises(ValueError, match="closed"):
        ls.sum([1], backend=context)
    with pytest.raises(ValueError, match="threads is -1"):
        ls.Context(threads=-1)


def test_free_scratch_gives_memory_back():
    code = """
import lockstep as ls, numpy as np
def pages(): return int(open("/proc/self/statm").read().split()[0])
a = np.ones((4096, 4096)).T
ls.digest(a)
before = pages()
ls.free_scratch()
print((before - pages()) * 4096 >= a.nbytes)
"""
    assert run_python(code) == "True\n"


def test_the_environment_names_the_default():
    code = "import lockstep; print(lockstep.Context().info.backend)"
    assert run_python(code) == "auto\n"
    assert run_python(code, LOCKSTEP_BACKEND="cpu") == "cpu\n"


def test_work_on_the_cpu_loads_no_other_library():
    code = """
import sys, lockstep
lockstep.sum([1.0])
print({"torch", "cupy"} & set(sys.modules), "libcuda" in open("/proc/self/maps").read())
"""
    assert run_python(code) == "set() False\n"


def test_after_fork():
    code = """
import os, lockstep as ls, numpy as np
a = np.ones(1 << 22)
ls.sum(a)
if os.fork() == 0:
    print(ls.sum(a), flush=True)
    os._exit(0)
os.wait()
"""
    assert run_python(code) == "4194304.0\n"


def test_a_signal_handler_may_make_a_call():
    """Python runs a handler as soon as the library returns, while the context is still taken."""
    code = """
import signal, lockstep as ls, numpy as np
a, sums = np.broadcast_to(1.0, 1 << 24), []
signal.signal(signal.SIGALRM, lambda *_: sums.append(ls.sum([1, 2])))
for count in range(5):
    signal.setitimer(signal.ITIMER_REAL, 0.001)
    while len(sums) == count:
        ls.sum(a)
print(*sums)
"""
    assert run_python(code) == "3 3 3 3 3\n"


@pytest.mark.parametrize("shared", [False, True])
def test_many_threads(lib, rng, shared):
    backend = ls.Context() if shared else None
    arrays = [random_array(rng, 50000, "float32") for _ in range(24)]
    with ThreadPoolExecutor(6) as pool:
        results = list(pool.map(lambda a: ls.sort(a, backend=backend), list(map(lib, arrays))))
    for found, a in zip(results, arrays, strict=True):
        lib.check(found, np.sort(a))


def test_the_gil_is_released():
    """Only a thread that runs during the scan can see some of its outputs without the others."""
    out, seen, context = np.zeros(1 << 24), threading.Event(), ls.Context("cpu", threads=1)
    deadline = time.monotonic() + 60

    def scan():
        step = 0.0
        while not seen.is_set() and time.monotonic() < deadline:
            step += 1
            ls.scan(np.broadcast_to(step, out.shape), "max", out=out, backend=context)

    worker = threading.Thread(target=scan)
    worker.start()
    ends = memoryview(out)[:: len(out) - 1]
    while worker.is_alive():
        if len(set(ends.tolist())) == 2:
            seen.set()
    assert seen.is_set()


def test_the_package():
    assert ls.__version__ == importlib.metadata.version("lockstep")
    files = {str(file) for file in importlib.metadata.files("lockstep")}
    assert {"lockstep/py.typed", "lockstep/_core.pyi"} <= files
    assert all(file.startswith("lockstep") for file in files)
