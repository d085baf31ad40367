// Matmul, with a launch for each of the contract's panels. A block computes one tile of C, from
// operands that pass through a ring of stages in shared memory. While one slice is multiplied, the
// next is read into registers and later stages are copied.
#include "cuda/launch.cuh"
#include "cuda/matmul_tiles.cuh"

using namespace lks;

namespace
{

using SmallSingle = FmaTile<float, 2, 2, 4, 8, 16, 3>;
using LargeSingle = FmaTile<float, 2, 4, 8, 16, 16, 3>;
using SmallDouble = FmaTile<double, 2, 2, 4, 8, 8, 3>;
using SmallTensor = TensorTile<2, 2, 32, 32, 16, 3>;
using LargeTensor = TensorTile<2, 4, 64, 32, 32, 3>;

#ifdef __CUDA_ARCH__
constexpr int kCompiledFor = __CUDA_ARCH__ / 10;
#else
constexpr int kCompiledFor = 0;
#endif

template <class Tile>
__host__ __device__ int64_t tiles_down(const matmul_task &task)
{
    return lks_divide_up(task.m, Tile::kRows);
}

template <class Tile>
__host__ __device__ int64_t tiles_across(const matmul_task &task)
{
    return lks_divide_up(task.n, Tile::kColumns);
}

// A block's tile. Blocks walk C in bands, so that those in flight share their operands in L2.
template <class Tile>
struct Corner {
    int64_t batch, row, column;

    __device__ explicit Corner(const matmul_task &task)
    {
        constexpr unsigned kBand = 8;
        const unsigned down = tiles_down<Tile>(task), across = tiles_across<Tile>(task);
        const unsigned tile = blockIdx.x % (down * across), top = tile / across / kBand * kBand;
        const unsigned in_band = tile - top * across, height = min(down - top, kBand);
        batch = blockIdx.x / (down * across);
        row = int64_t(top + in_band % height) * Tile::kRows;
        column = int64_t(in_band / height) * Tile::kColumns;
    }

    __device__ typename Tile::Value *data(const matrix &operand) const
    {
        return static_cast<typename Tile::Value *>(operand.data) + batch * operand.batch_stride;
    }
};

// c = fma(alpha, sum, beta c), or beta c alone if k is 0. All loads come before all stores, so that
// they can be in flight together.
template <class Tile, class T = typename Tile::Value>
__device__ void fold_into_c(Tile &tile, const matmul_task &task)
{
    constexpr int V = Vector<T>::kSize;
    const Corner<Tile> corner(task);
    const int64_t stride = task.c.row_stride;
    const int rows = lks_min(task.m - corner.row, Tile::kRows);
    const int columns = lks_min(task.n - corner.column, Tile::kColumns);
    T *const c = corner.data(task.c) + corner.row * stride + corner.column;
    const bool whole = columns % V == 0 && stride % V == 0 && is_vector_aligned(c);
    const T alpha = task.alpha, beta = task.beta;

    tile.each_vector([&](int row, int column, T *sums) {
        const T *at = c + row * stride + column;
        Vector<T> old = {};
        if (beta != 0 && row < rows && column < columns) {
            if (whole)
                old = *reinterpret_cast<const Vector<T> *>(at);
#pragma unroll
            for (int j = 0; j < V; j++)
                if (!whole && column + j < columns)
                    old.at[j] = at[j];
        }
#pragma unroll
        for (int j = 0; j < V; j++) {
            const T scaled = beta != 0 ? beta * old.at[j] : 0;
            sums[j] = Element<T>::canonical(task.k > 0 ? fma(alpha, sums[j], scaled) : scaled);
        }
    });
    tile.each_vector([&](int row, int column, T *sums) {
        T *at = c + row * stride + column;
        Vector<T> result;
#pragma unroll
        for (int j = 0; j < V; j++) {
            result.at[j] = sums[j];
            if (!whole && row < rows && column + j < columns)
                at[j] = sums[j];
        }
        if (whole && row < rows && column < columns)
            *reinterpret_cast<Vector<T> *>(at) = result;
    });
}

template <class Tile, bool A_K_INNER, bool B_K_INNER>
class Pipeline
{
    using T = typename Tile::Value;
    using SlabA = typename Tile::template SlabFor<Tile::kRows, A_K_INNER>;
    using SlabB = typename Tile::template SlabFor<Tile::kColumns, B_K_INNER>;
    struct Stage {
        SlabA a;
        SlabB b;
    };
    static_assert(Tile::kSlices % 2 == 0);

    Feed<SlabA, Tile::kThreads, A_K_INNER> a;
    Feed<SlabB, Tile::kThreads, B_K_INNER> b;
    int unloaded; // values of k
    int reading = 0, loading = 0;
    typename Tile::Fragments fragments[2];

    static __device__ Stage &stage(int index) { return dynamic_shared<Stage>()[index]; }
    static __device__ int after(int index) { return index + 1 == Tile::kStages ? 0 : index + 1; }

    // A is padded with -0 and B with +0: only a product of -0 changes no sum.
    __device__ void load_any()
    {
        if (unloaded <= 0)
            return;
        const int depth = min(unloaded, int(Tile::kDepth));
        const auto load = [&](auto &feed, auto &slab, T padding) {
            if (depth == Tile::kDepth && feed.is_whole())
                feed.template load_whole<1>(slab, 0);
            else
                feed.load_ragged(slab, depth);
            if (depth < Tile::kDepth)
                feed.pad(slab, depth, padding);
        };
        load(a, stage(loading).a, -0.0);
        load(b, stage(loading).b, 0.0);
    }

    __device__ void commit()
    {
        __pipeline_commit();
        a.advance();
        b.advance();
        unloaded -= Tile::kDepth;
        loading = after(loading);
    }

    // Past this barrier the next stage is complete, and nobody reads the one before it.
    static __device__ void await_stage()
    {
        __pipeline_wait_prior(Tile::kStages - 2);
        __syncthreads();
    }

public:
    static constexpr size_t kSharedBytes = Tile::kStages * sizeof(Stage);

    __device__ Pipeline(const Tile &tile, const matmul_task &task, const Corner<Tile> &corner)
        : a(corner.data(task.a), task.a.row_stride, task.a.column_stride, corner.row, task.m),
          b(corner.data(task.b), task.b.column_stride, task.b.row_stride, corner.column, task.n),
          unloaded(task.k)
    {
#pragma unroll 1
        for (int i = 1; i < Tile::kStages; i++) {
            load_any();
            commit();
        }
        await_stage();
        tile.read(stage(0).a, stage(0).b, 0, fragments[0]);
    }

    // How many of the next steps load without a test of any bound.
    __device__ int whole_steps() const
    {
        return a.is_whole() && b.is_whole() ? max(unloaded, 0) / Tile::kDepth : 0;
    }

    template <bool WHOLE>
    __device__ void step(Tile &tile)
    {
        constexpr int kLast = Tile::kSlices - 1, kLoading = kLast < 4 ? kLast : 4; // slices
        if (!WHOLE)
            load_any();
#pragma unroll
        for (int slice = 0; slice <= kLast; slice++) {
            if (slice == kLast) {
                commit();
                await_stage();
                reading = after(reading);
            }
            tile.read(stage(reading).a, stage(reading).b, (slice + 1) % Tile::kSlices,
                      fragments[(slice + 1) % 2]);
            if (WHOLE && slice < kLoading) {
                a.template load_whole<kLoading>(stage(loading).a, slice);
                b.template load_whole<kLoading>(stage(loading).b, slice);
            }
            tile.multiply(fragments[slice % 2]);
        }
    }
};

template <class Tile, bool A_K_INNER, bool B_K_INNER>
__global__ __launch_bounds__(Tile::kThreads, 1) void matmul_tiles(const matmul_task task)
{
    if constexpr (kCompiledFor >= Tile::kArchitecture) {
        Tile tile;
        Pipeline<Tile, A_K_INNER, B_K_INNER> pipeline(tile, task, Corner<Tile>(task));
        const int steps = lks_divide_up(task.k, Tile::kDepth), whole = pipeline.whole_steps();
#pragma unroll 1
        for (int i = 0; i < whole; i++)
            pipeline.template step<true>(tile);
#pragma unroll 1
        for (int i = whole; i < steps; i++)
            pipeline.template step<false>(tile);
        fold_into_c(tile, task);
    }
}

template <class Tile>
int64_t blocks(const matmul_task &task)
{
    return task.batch * tiles_down<Tile>(task) * tiles_across<Tile>(task);
}

template <class Tile>
lks_status multiply(const Queue &queue, const matmul_task &task)
{
    return with_flag(task.a.column_stride == 1, [&](auto a_k_inner) {
        return with_flag(task.b.column_stride != 1, [&](auto b_k_inner) {
            constexpr bool A = decltype(a_k_inner)::value, B = decltype(b_k_inner)::value;
            const Grid grid = {blocks<Tile>(task), Tile::kThreads,
                               Pipeline<Tile, A, B>::kSharedBytes};
            return queue.launch(matmul_tiles<Tile, A, B>, grid, task);
        });
    });
}

// The outputs, padding included, that the busiest multiprocessor computes.
template <class Tile>
int64_t load(const Queue &queue, const matmul_task &task)
{
    return lks_divide_up(blocks<Tile>(task), queue.gpu().multiprocessors) * Tile::kRows *
           Tile::kColumns;
}

// An output costs about 4/3 as much in a small tile, but small tiles waste less and spread better.
template <class Small, class Large>
lks_status multiply_either(const Queue &queue, const matmul_task &task)
{
    const bool large = queue.gpu().architecture >= Large::kArchitecture &&
                       3 * load<Large>(queue, task) <= 4 * load<Small>(queue, task);
    return large ? multiply<Large>(queue, task) : multiply<Small>(queue, task);
}

lks_status multiply_panel(const Queue &queue, const matmul_task &panel)
{
    if (panel.type == LKS_F32)
        return multiply_either<SmallSingle, LargeSingle>(queue, panel);
    // The order inside a tensor core is known only for this chip.
    if (queue.gpu().capability == 90 && queue.gpu().architecture == 90)
        return multiply_either<SmallTensor, LargeTensor>(queue, panel);
    return multiply<SmallDouble>(queue, panel);
}

} // namespace

lks_status lks_cuda_matmul(engine *engine, const matmul_task *task)
{
    const int64_t width = lks_width(task->type);
    int64_t k = 0;
    do {
        matmul_task panel = *task;
        panel.k = lks_min(task->k - k, LKS_MATMUL_PANEL);
        panel.beta = k == 0 ? task->beta : 1;
        panel.a.data = static_cast<char *>(task->a.data) + k * task->a.column_stride * width;
        panel.b.data = static_cast<char *>(task->b.data) + k * task->b.row_stride * width;
        LKS_TRY(multiply_panel(Queue(engine), panel));
        k += panel.k;
    } while (k < task->k);
    return LKS_OK;
}
