// The two ways to multiply a tile of C. Each keeps one chain of fma in rising k for every output.
//
// A step of k is cut into slices. `read` takes a slice's fragments from shared memory to registers,
// `multiply` adds their products to the sums, and `each_vector` visits the sums.
#pragma once

#include "cuda/matmul_feed.cuh"
#include "cuda/tree.cuh"

namespace lks
{

// On the FMA units. Lanes form 8 rows of 4, and each has ROWS x COLUMNS outputs in strips one
// vector wide.
template <class T, int WARP_ROWS, int WARP_COLUMNS, int ROWS, int COLUMNS, int DEPTH, int STAGES>
struct FmaTile {
    using Value = T;
    static constexpr int V = Vector<T>::kSize;
    static constexpr int kRows = WARP_ROWS * 8 * ROWS, kColumns = WARP_COLUMNS * 4 * COLUMNS;
    static constexpr int kThreads = WARP_ROWS * WARP_COLUMNS * kLanes;
    static constexpr int kDepth = DEPTH, kSlices = DEPTH, kStages = STAGES;
    static constexpr int kArchitecture = ROWS * COLUMNS > 64 ? 80 : 75;

    template <int OUTER, bool>
    using SlabFor = Slab<T, OUTER, DEPTH, false>;

    struct Fragments {
        Vector<T> a[ROWS / V], b[COLUMNS / V];
    };

    T sums[ROWS][COLUMNS] = {};
    const int row = warp_id() / WARP_COLUMNS * 8 * ROWS + lane_id() / 4 * V;
    const int column = warp_id() % WARP_COLUMNS * 4 * COLUMNS + lane_id() % 4 * V;

    template <class A, class B>
    __device__ void read(A &a, B &b, int slice, Fragments &fragments) const
    {
#pragma unroll
        for (int i = 0; i < ROWS / V; i++)
            fragments.a[i] = reinterpret_cast<Vector<T> &>(a.at(row + i * 8 * V, slice));
#pragma unroll
        for (int j = 0; j < COLUMNS / V; j++)
            fragments.b[j] = reinterpret_cast<Vector<T> &>(b.at(column + j * 4 * V, slice));
    }

    // Each fma shares an operand with the one before, which spares a read of the register file.
    __device__ void multiply(const Fragments &fragments)
    {
#pragma unroll
        for (int j = 0; j < COLUMNS; j++)
#pragma unroll
            for (int step = 0; step < ROWS; step++) {
                const int i = j % 2 ? ROWS - 1 - step : step;
                sums[i][j] =
                    fma(fragments.a[i / V].at[i % V], fragments.b[j / V].at[j % V], sums[i][j]);
            }
    }

    template <class F>
    __device__ void each_vector(F f)
    {
#pragma unroll
        for (int i = 0; i < ROWS; i++)
#pragma unroll
            for (int j = 0; j < COLUMNS; j += V)
                f(row + i / V * 8 * V + i % V, column + j * 4, &sums[i][j]);
    }
};

// On Hopper's FP64 tensor cores, which compute exactly that chain. A warp has ROWS x COLUMNS
// outputs in blocks of 16 x 8.
template <int WARP_ROWS, int WARP_COLUMNS, int ROWS, int COLUMNS, int DEPTH, int STAGES>
struct TensorTile {
    using Value = double;
    static constexpr int kRows = WARP_ROWS * ROWS, kColumns = WARP_COLUMNS * COLUMNS;
    static constexpr int kThreads = WARP_ROWS * WARP_COLUMNS * kLanes;
    static constexpr int kDepth = DEPTH, kSlices = DEPTH / 4, kStages = STAGES;
    static constexpr int kArchitecture = 90;

    template <int OUTER, bool K_INNER>
    using SlabFor = Slab<double, OUTER, DEPTH, K_INNER>;

    struct Fragments {
        double a[ROWS / 8], b[COLUMNS / 8];
    };

    double sums[ROWS / 16][COLUMNS / 8][4] = {};
    const int row = warp_id() / WARP_COLUMNS * ROWS, column = warp_id() % WARP_COLUMNS * COLUMNS;
    const int group = lane_id() / 4, member = lane_id() % 4;

    template <class A, class B>
    __device__ void read(A &a, B &b, int slice, Fragments &fragments) const
    {
        const int k = 4 * slice + member;
#pragma unroll
        for (int i = 0; i < ROWS / 8; i++)
            fragments.a[i] = a.at(row + 8 * i + group, k);
#pragma unroll
        for (int j = 0; j < COLUMNS / 8; j++)
            fragments.b[j] = b.at(column + 8 * j + group, k);
    }

    __device__ void multiply(const Fragments &fragments)
    {
#pragma unroll
        for (int i = 0; i < ROWS / 16; i++)
#pragma unroll
            for (int j = 0; j < COLUMNS / 8; j++) {
                double *sum = sums[i][j];
                asm("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 "
                    "{%0,%1,%2,%3}, {%4,%5}, {%6}, {%0,%1,%2,%3};"
                    : "+d"(sum[0]), "+d"(sum[1]), "+d"(sum[2]), "+d"(sum[3])
                    : "d"(fragments.a[2 * i]), "d"(fragments.a[2 * i + 1]), "d"(fragments.b[j]));
            }
    }

    template <class F>
    __device__ void each_vector(F f)
    {
#pragma unroll
        for (int i = 0; i < ROWS / 8; i++)
#pragma unroll
            for (int j = 0; j < COLUMNS / 8; j++)
                f(row + 8 * i + group, column + 8 * j + 2 * member, &sums[i / 2][j][i % 2 * 2]);
    }
};

} // namespace lks
