// A matrix times a few vectors, at the speed of memory.
//
// Each output is one serial chain, so there are too few of them to keep memory busy with loads of
// their own. Instead some warps stream a few rows through a ring in shared memory. A further warp
// for each vector follows the chains there, a lane for each row. With so little work for each
// value of k, this is also the fastest way through a long k for a small C.
#include "cuda/matmul_feed.cuh"
#include "cuda/matmul_schedule.cuh"
#include "cuda/tree.cuh"

using namespace lks;

namespace
{

constexpr int kRows = kLanes, kColumns = 4, kLoaders = 4 * kLanes;
constexpr int kMostThreads = kLoaders + kColumns * kLanes;
constexpr int kStepBytes = 256, kStages = 4;

template <class T, bool K_INNER>
struct Stage {
    using Value = T;
    static constexpr int V = Vector<T>::kSize, kDepth = kStepBytes / sizeof(T);
    static constexpr bool kKInner = K_INNER;
    Slab<T, kRows, kDepth, K_INNER, 0, K_INNER ? 8 : 1> matrix;
    Vector<T> vectors[kColumns][kDepth / V];

    static __device__ Stage &of(unsigned step) { return aligned_shared<Stage>()[step % kStages]; }

    static __device__ Steps<kDepth> steps_from(const Product &product, int64_t k)
    {
        return Steps<kDepth>(lks_min(product.k - k, LKS_MATMUL_PANEL));
    }

    // Starts to copy this thread's share of `depth` elements of its vector, and pads.
    __device__ void load_vector(const T *vector, int64_t stride, int depth)
    {
#pragma unroll
        for (int i = 0; i < kDepth * kColumns / kLoaders; i++) {
            const int k = (i * kLoaders + threadIdx.x) / kColumns;
            T &to = vectors[threadIdx.x % kColumns][k / V].at[k % V];
            copy_async_if<sizeof(T)>(k < depth, &to, vector + k * stride);
            if (k >= depth)
                to = 0;
        }
    }

    __device__ T resume(T sum, int row, int vector)
    {
        const int origin = matrix.offset(row, 0);
#pragma unroll
        for (int k = 0; k < kDepth; k += V) {
            const Vector<T> x = vectors[vector][k / V];
            Vector<T> a;
            if constexpr (K_INNER)
                a = reinterpret_cast<Vector<T> &>(matrix.at(0, k, origin));
#pragma unroll
            for (int i = 0; i < V; i++)
                sum = fma(K_INNER ? a.at[i] : matrix.at(0, k + i, origin), x.at[i], sum);
        }
        return sum;
    }
};

// The two roles meet here from different places in the code, once before each step and once after
// the last.
__device__ void meet()
{
    asm volatile("barrier.sync 0;" ::: "memory");
}

template <class Stage, bool IN_VECTORS, class T = typename Stage::Value>
__device__ void load_panel(const Product &product, const Shift &shift, int64_t k)
{
    const auto steps = Stage::steps_from(product, k);
    Feed<decltype(Stage::matrix), kLoaders, Stage::kKInner, IN_VECTORS> feed(
        Factor::a_of(product), shift.batch, shift.row, k);
    const int64_t column = shift.column + threadIdx.x % kColumns, stride = product.b.row_stride;
    const T *b = element<T>(product.b, shift.batch, k, lks_min(column, product.n - 1));
    feed.load_first(Stage::of(0).matrix, steps.first_depth, -0.0);
    Stage::of(0).load_vector(b, stride, steps.first_depth);
    b += steps.first_depth * stride;
    __pipeline_commit();
#pragma unroll 1
    for (int step = 1; step < steps.count + kStages - 1; step++) {
        if (step >= kStages - 1) {
            __pipeline_wait_prior(kStages - 2);
            meet();
        }
        if (step < steps.count) {
            feed.load_if(true, Stage::of(step).matrix);
            feed.advance();
            Stage::of(step).load_vector(b, stride, Stage::kDepth);
            b += Stage::kDepth * stride;
        }
        __pipeline_commit();
    }
    meet();
}

template <class Stage, class T = typename Stage::Value>
__device__ void add_panel(const Product &product, const Shift &shift, int64_t k)
{
    const auto steps = Stage::steps_from(product, k);
    const int vector = warp_id() - kLoaders / kLanes;
    T sum = 0;
#pragma unroll 1
    for (int step = 0; step < steps.count; step++) {
        meet();
        sum = Stage::of(step).resume(sum, lane_id(), vector);
    }
    meet();
    const int64_t row = shift.row + lane_id(), column = shift.column + vector;
    if (row < product.m && column < product.n) {
        T *const c = element<T>(product.c, shift.batch, row, column) + shift.c_offset;
        const Update<T> update(product, k);
        *c = update.finish(update.add(sum, update.start(c)));
    }
}

template <class Stage, bool IN_VECTORS>
__global__ __launch_bounds__(kMostThreads, 3) void matmul_vectors(const Product product,
                                                                  const Schedule schedule)
{
    const Shift shift(product, schedule, blockIdx.x, kRows, kColumns);
    for (int64_t k = shift.k; k < shift.end; k += LKS_MATMUL_PANEL)
        if (threadIdx.x < kLoaders)
            load_panel<Stage, IN_VECTORS>(product, shift, k);
        else
            add_panel<Stage>(product, shift, k);
}

// The longer side of C is taken as the matrix's, so a wide C is computed as its transpose.
Product upright(Product product)
{
    if (product.n > product.m) {
        std::swap(product.m, product.n);
        std::swap(product.a, product.b);
        for (matrix *operand : {&product.a, &product.b, &product.c})
            std::swap(operand->row_stride, operand->column_stride);
    }
    return product;
}

Schedule schedule_for(const gpu &gpu, const Product &product)
{
    const double vectors = lks_min(product.n, kColumns);
    const Pace singles = {{3500, 10.5}, {500, 5.5 + vectors}, 4};
    const Pace doubles = {{3500, 18}, {500, 8 + 3.25 * vectors}, 4};
    return {gpu,   product,  product.type == LKS_F32 ? singles : doubles,
            kRows, kColumns, int(kStepBytes / lks_width(product.type))};
}

template <class T>
lks_status multiply(const Queue &queue, const Product &given)
{
    const Product product = upright(given);
    const Schedule schedule = schedule_for(queue.gpu(), product);
    const Factor a = Factor::a_of(product);
    return with_flag(a.is_k_inner(product.k), [&](auto k_inner) {
        using Ring = Stage<T, decltype(k_inner)::value>;
        const Grid grid = {schedule.blocks(), kLoaders + int(lks_min(product.n, kColumns)) * kLanes,
                           kStages * sizeof(Ring)};
        return queue.launch(a.is_in_vectors(product.k, Ring::V) ? matmul_vectors<Ring, true>
                                                                : matmul_vectors<Ring, false>,
                            grid, product, schedule);
    });
}

} // namespace

void lks::offer_vectors(Offers &offers)
{
    offers.add(offers.product.type == LKS_F32 ? multiply<float> : multiply<double>,
               schedule_for(offers.gpu, upright(offers.product)).cycles);
}
