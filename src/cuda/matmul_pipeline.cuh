// The inner loop of a tile. Its operands pass through a ring of stages in shared memory. While one
// slice is multiplied, the next is read into registers and a later stage is copied.
#pragma once

#include "cuda/matmul_tiles.cuh"

namespace lks
{

template <class Tile, bool A_K_INNER, bool B_K_INNER, bool IN_VECTORS>
class Pipeline
{
    using SlabA = typename Tile::template SlabFor<Tile::kRows, A_K_INNER>;
    using SlabB = typename Tile::template SlabFor<Tile::kColumns, B_K_INNER>;
    struct Stage {
        SlabA a;
        SlabB b;
    };
    static_assert(Tile::kSlices % 2 == 0 && Tile::kLoading < Tile::kSlices);

    Feed<SlabA, Tile::kThreads, A_K_INNER, IN_VECTORS> a;
    Feed<SlabB, Tile::kThreads, B_K_INNER, IN_VECTORS> b;
    int steps; // that are yet to be multiplied

    static __device__ Stage &stage(int index) { return aligned_shared<Stage>()[index]; }

    __device__ void commit()
    {
        __pipeline_commit();
        a.advance();
        b.advance();
    }

    // Past this barrier the next stage is complete, and nobody reads the one before it.
    static __device__ void await_stage()
    {
        __pipeline_wait_prior(Tile::kStages - 2);
        __syncthreads();
    }

public:
    static constexpr size_t kSharedBytes = Tile::kStages * sizeof(Stage);

    // Starts to copy the steps from `k` on, for the tile at `row` and `column`.
    __device__ Pipeline(const matmul_task &task, int64_t batch, int64_t row, int64_t column,
                        int64_t k, Steps<Tile::kDepth> all)
        : a(Factor::a_of(task), batch, row, k), b(Factor::b_of(task), batch, column, k),
          steps(all.count)
    {
        // Only a product of -0 changes no sum.
        a.load_first(stage(0).a, all.first_depth, -0.0);
        b.load_first(stage(0).b, all.first_depth, 0.0);
        __pipeline_commit();
#pragma unroll 1
        for (int i = 1; i < Tile::kStages - 1; i++) {
            a.load_if(i < steps, stage(i).a);
            b.load_if(i < steps, stage(i).b);
            commit();
        }
    }

    // Adds the products to the tile's sums. Afterwards shared memory is free.
    __device__ void run(Tile &tile)
    {
        constexpr int kLast = Tile::kSlices - 1, kLoading = Tile::kLoading;
        typename Tile::Fragments fragments[2];
        int reading = 0, loading = Tile::kStages - 1;
        await_stage();
        tile.read(stage(0).a, stage(0).b, 0, fragments[0]);
#pragma unroll 1
        do {
#pragma unroll
            for (int slice = 0; slice <= kLast; slice++) {
                if (slice == kLast) {
                    commit();
                    await_stage();
                    loading = reading;
                    reading = reading + 1 == Tile::kStages ? 0 : reading + 1;
                }
                tile.read(stage(reading).a, stage(reading).b, (slice + 1) % Tile::kSlices,
                          fragments[(slice + 1) % 2]);
                if (slice < kLoading) {
                    a.template load_if<kLoading>(steps >= Tile::kStages, stage(loading).a, slice);
                    b.template load_if<kLoading>(steps >= Tile::kStages, stage(loading).b, slice);
                }
                tile.multiply(fragments[slice % 2]);
            }
        } while (--steps > 0);
        __syncthreads();
    }
};

} // namespace lks
