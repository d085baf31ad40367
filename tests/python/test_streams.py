"""A call takes its place in the current stream of its arrays' library."""

import contextlib

import lockstep as ls
import numpy as np
import pytest

N = 1 << 20


class Streams:
    """What CuPy and PyTorch spell differently. Their streams do not wait for the legacy one."""

    def __init__(self, lib, torch):
        self.lib, self.torch = lib, torch

    @contextlib.contextmanager
    def new(self):
        self.torch.cuda.synchronize()
        cuda = self.lib.module.cuda
        stream = cuda.Stream() if self.lib.is_torch else cuda.Stream(non_blocking=True)
        with cuda.stream(stream) if self.lib.is_torch else stream:
            yield stream

    def hold_up(self, stream):
        """For a quarter of a second or so."""
        with self.torch.cuda.stream(self.as_torchs(stream)):
            self.torch.cuda._sleep(1 << 29)

    def as_torchs(self, stream):
        return stream if self.lib.is_torch else self.torch.cuda.ExternalStream(stream.ptr)

    def is_idle(self, stream):
        return self.as_torchs(stream).query()

    def capture(self, stream, work):
        """Returns a function that replays it."""
        if self.lib.is_torch:
            graph = self.torch.cuda.CUDAGraph()
            with self.torch.cuda.graph(graph, stream=stream):
                work()
            return graph.replay
        stream.begin_capture()
        try:
            work()
        finally:
            graph = stream.end_capture()
        return graph.launch


@pytest.fixture
def streams(gpu_lib, torch):
    return Streams(gpu_lib, torch)


def test_a_call_is_queued_behind_earlier_work(gpu_lib, streams):
    with streams.new() as stream:
        a = gpu_lib.dense(np.zeros(N))
        for round in (1, 2):  # the first loads kernels and takes memory, which may wait
            streams.hold_up(stream)
            a += 1
            total = ls.sum(ls.cumsum(a, backend="auto"), backend="auto")
            is_queued = not streams.is_idle(stream)
            a += 1
            gpu_lib.check(total, (2 * round - 1) * N * (N + 1) / 2)
        assert is_queued


@pytest.mark.parametrize("backend", ["cpu", "verify"])
def test_the_cpu_waits_for_the_stream(gpu_lib, streams, backend):
    with streams.new() as stream:
        a = gpu_lib.dense(np.zeros(N))
        for round in (1, 2):
            streams.hold_up(stream)
            a += 1
            gpu_lib.check(ls.sum(a, backend=backend), float(round * N))


def test_two_libraries_wait_for_each_other(gpu_lib, streams, torch, cupy):
    """The leader is of the other library, on that one's default stream."""
    ones = cupy.ones(N) if gpu_lib.is_torch else torch.ones(N, dtype=torch.float64, device="cuda")
    with streams.new() as stream:
        a, out = gpu_lib.dense(np.zeros(N)), gpu_lib.dense(np.zeros(()))
        for round in (1, 2):
            streams.hold_up(stream)
            a += 1
            ls.vdot(ones, a, out=out, backend="auto")
            assert streams.is_idle(stream)
            gpu_lib.check(out, float(round * N))


def test_a_graph_replays_calls_and_keeps_bad_data(gpu_lib, streams):
    double = ls.Kernel("T by, inout T x", "x *= by;")
    with streams.new() as stream:
        a, indices = gpu_lib.dense(np.ones(N)), gpu_lib.dense([0, N - 1])
        sums, ends = gpu_lib.dense(np.zeros(N)), gpu_lib.dense(np.zeros(2))

        def work():
            double(2, a, backend="auto")
            ls.take(ls.cumsum(a, out=sums, backend="auto"), indices, out=ends, backend="auto")

        work()
        replay = streams.capture(stream, work)
        for factor in (4.0, 8.0):
            replay()
            gpu_lib.check(ends, [factor, factor * N])
        ls.synchronize(a, backend="auto")
        indices += 1
        replay()
        with pytest.raises(ls.DataError, match=rf"indices\[1\] is {N}"):
            ls.synchronize(a, backend="auto")


def test_a_stream_may_end_before_the_context(cupy):
    with ls.Context("auto") as context:
        for _ in range(3):
            with cupy.cuda.Stream(non_blocking=True):
                assert ls.sum(cupy.ones(N), backend=context).get() == N


def test_managed_and_pinned_memory(cupy, torch):
    with cupy.cuda.using_allocator(cupy.cuda.malloc_managed):
        assert ls.cumsum(cupy.ones(100))[-1] == 100
    total = ls.sum(torch.ones(100).pin_memory())
    assert not total.is_cuda and total == 100
