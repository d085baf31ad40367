// The two ways to multiply a tile of C. Each keeps one chain of fma in rising k for every output.
//
// A step of k is cut into slices. `read` takes a slice's fragments from shared memory to registers,
// `multiply` adds their products to the sums, and `each_vector` visits the sums of a band of the
// warp's rows, with their places in it.
#pragma once

#include "cuda/matmul_feed.cuh"
#include "cuda/tensor_cores.cuh"

namespace lks
{

// A tile is DOWN x ACROSS warps of ROWS x COLUMNS outputs. Its pipeline has STAGES steps of DEPTH
// values of k, and spreads a step's copies over LOADING slices. The registers of RESIDENT blocks
// fit in a multiprocessor.
template <int DOWN, int ACROSS, int ROWS, int COLUMNS, int DEPTH, int STAGES, int LOADING,
          int RESIDENT>
struct TileShape {
    static constexpr int kWarpRows = ROWS, kWarpColumns = COLUMNS;
    static constexpr int kRows = DOWN * ROWS, kColumns = ACROSS * COLUMNS;
    static constexpr int kWarps = DOWN * ACROSS, kThreads = kWarps * kLanes;
    static constexpr int kDepth = DEPTH, kStages = STAGES, kLoading = LOADING;
    static constexpr int kResident = RESIDENT;
    static constexpr int kBandRows = ROWS < 32 ? ROWS : 32;

    static __device__ int warp_row() { return warp_id() / ACROSS * ROWS; }
    static __device__ int warp_column() { return warp_id() % ACROSS * COLUMNS; }
};

// On the FMA units. Lanes form 4 rows of 8, and each has its outputs in strips one vector wide.
template <class T, class Shape>
struct FmaTile : Shape {
    using Value = T;
    static constexpr int V = Vector<T>::kSize;
    static constexpr int kDown = 4, kAcross = 8;
    static constexpr int kOwnRows = Shape::kWarpRows / kDown,
                         kOwnColumns = Shape::kWarpColumns / kAcross;
    static constexpr int kSlices = Shape::kDepth;
    static constexpr int kArchitecture = kOwnRows * kOwnColumns > 64 ? 80 : 75;

    // Doubles would wait for the FMA units anyway.
    static constexpr bool copies_vectors(bool k_inner) { return sizeof(T) == 4 && !k_inner; }

    // Sums that are stored as a vector get adjacent registers, as B's fragment does. Swapping
    // neighbours in that store puts the two that an fma reads in different banks.
    static constexpr int kSwap = sizeof(T) == 4;

    // The gap is for the copies that transpose.
    template <int OUTER, bool K_INNER>
    using SlabFor = Slab<T, OUTER, Shape::kDepth, false, K_INNER ? 4 : 0>;

    struct Fragments {
        Vector<T> a[kOwnRows / V], b[kOwnColumns / V];
    };

    T sums[kOwnRows][kOwnColumns];
    const int row = pinned(Shape::warp_row() + lane_row());
    const int column = pinned(Shape::warp_column() + lane_column());

    // A load of vectors takes half the time if lanes that differ in bit 0, or in bit 1, agree.
    static __device__ int lane_row() { return (lane_id() / 16 * 2 + lane_id() % 2) * V; }
    static __device__ int lane_column() { return lane_id() / 2 % kAcross * V; }

    template <class A, class B>
    __device__ void read(A &a, B &b, int slice, Fragments &fragments) const
    {
#pragma unroll
        for (int i = 0; i < kOwnRows / V; i++)
            fragments.a[i] = reinterpret_cast<Vector<T> &>(a.at(i * kDown * V, slice, row));
#pragma unroll
        for (int j = 0; j < kOwnColumns / V; j++)
            fragments.b[j] = reinterpret_cast<Vector<T> &>(b.at(j * kAcross * V, slice, column));
    }

    // Each fma shares an operand with the one before, which spares a read of the register file.
    __device__ void multiply(const Fragments &fragments)
    {
#pragma unroll
        for (int i = 0; i < kOwnRows; i++)
#pragma unroll
            for (int step = 0; step < kOwnColumns; step++) {
                const int j = i % 2 ? kOwnColumns - 1 - step : step;
                sums[i][j] =
                    fma(fragments.a[i / V].at[i % V], fragments.b[j / V].at[j % V], sums[i][j]);
            }
    }

    template <class F>
    __device__ void each_vector(int band, F f)
    {
#pragma unroll
        for (int i = 0; i < kOwnRows; i++)
#pragma unroll
            for (int j = 0; j < kOwnColumns; j += V)
                if (i * kDown / Shape::kBandRows == band)
                    f(lane_row() + i / V * V * kDown % Shape::kBandRows + i % V,
                      lane_column() + j * kAcross, &sums[i][j]);
    }
};

// On the FP64 tensor cores, K values of k at a time. A warp has its outputs in blocks of 16 x 8.
template <class Shape, int K>
struct TensorTile : Shape {
    using Value = double;
    static constexpr int kDown = Shape::kWarpRows / 16, kAcross = Shape::kWarpColumns / 8;
    static constexpr int kSlices = Shape::kDepth / K;
    static constexpr int kArchitecture = 80, kSwap = 0;
    static constexpr bool copies_vectors(bool) { return true; }

    template <int OUTER, bool K_INNER>
    using SlabFor = Slab<double, OUTER, Shape::kDepth, K_INNER, 0, 4>;

    struct Fragments {
        double a[kDown][K / 2], b[kAcross][K / 4];
    };

    double sums[kDown][kAcross * 4];

    static __device__ int group() { return lane_id() / 4; }
    static __device__ int member() { return lane_id() % 4; }

    template <class A, class B>
    static __device__ void read(A &a, B &b, int slice, Fragments &fragments)
    {
        const int a_origin = a.offset(Shape::warp_row() + group(), member());
        const int b_origin = b.offset(Shape::warp_column() + group(), member());
#pragma unroll
        for (int j = 0; j < kAcross; j++)
#pragma unroll
            for (int at = 0; at < K / 4; at++)
                fragments.b[j][at] = b.at(8 * j, K * slice + 4 * at, b_origin);
#pragma unroll
        for (int i = 0; i < kDown; i++)
#pragma unroll
            for (int at = 0; at < K / 2; at++)
                fragments.a[i][at] = a.at(16 * i + at % 2 * 8, K * slice + at / 2 * 4, a_origin);
    }

    __device__ void multiply(const Fragments &fragments)
    {
#pragma unroll
        for (int i = 0; i < kDown; i++)
#pragma unroll
            for (int step = 0; step < kAcross; step++) {
                const int j = i % 2 ? kAcross - 1 - step : step;
                multiply_fragments<K>(fragments.a[i], fragments.b[j], &sums[i][4 * j]);
            }
    }

    template <class F>
    __device__ void each_vector(int band, F f)
    {
#pragma unroll
        for (int i = 0; i < 2 * kDown; i++)
#pragma unroll
            for (int j = 0; j < kAcross; j++)
                if (8 * i / Shape::kBandRows == band)
                    f(8 * i % Shape::kBandRows + group(), 8 * j + 2 * member(),
                      &sums[i / 2][4 * j + i % 2 * 2]);
    }
};

// Calls f(sum, i) for the i-th of a thread's sums.
template <class Tile, class F>
__device__ void each_sum(Tile &tile, F f)
{
    constexpr int kLength = std::extent_v<decltype(tile.sums), 1>;
    unrolled<sizeof tile.sums / sizeof **tile.sums>(
        [&](int i) { f(tile.sums[i / kLength][i % kLength], i); });
}

} // namespace lks
