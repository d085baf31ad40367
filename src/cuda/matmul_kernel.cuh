// Matmul by tiles of C: the kernel, its launch and its expected time.
#pragma once

#include "cuda/look_back.cuh"
#include "cuda/matmul_output.cuh"
#include "cuda/matmul_pipeline.cuh"
#include "cuda/matmul_schedule.cuh"

namespace lks
{

// Smaller tiles even out by their number.
template <class Tile>
constexpr bool kRunsRelays = Tile::kResident == 1;

__device__ inline int64_t next_panel(int64_t k)
{
    return (k | (LKS_MATMUL_PANEL - 1)) + 1;
}

// Multiplies the part of a shift that lies in the panel of `k`. The sums go to C if that completes
// them, and else to the next leg.
template <class Tile, class Pipeline>
__device__ void run_within_panel(const Product &product, const Schedule &schedule,
                                 const Shift &shift, int64_t k)
{
    using T = typename Tile::Value;
    const auto baton = [&] {
        return static_cast<T *>(schedule.batons) +
               int64_t(shift.relay) * Tile::kRows * Tile::kColumns + threadIdx.x;
    };
    const int64_t panel_end = lks_min(next_panel(k), product.k);
    Pipeline pipeline(product, shift.batch, shift.row, shift.column, k,
                      Steps<Tile::kDepth>(lks_min(shift.end, panel_end) - k));
    Tile tile;
    each_sum(tile, [](T &sum, int) { sum = 0; });
    if (kRunsRelays<Tile> && k % LKS_MATMUL_PANEL != 0)
        each_sum(tile, [at = baton()](T &sum, int i) { sum = __ldcg(at + i * Tile::kThreads); });
    pipeline.run(tile);
    if (kRunsRelays<Tile> && shift.end < panel_end)
        each_sum(tile, [at = baton()](T &sum, int i) { __stcg(at + i * Tile::kThreads, sum); });
    else
        Output<Tile>::add(tile, Update<T>(product, k),
                          element<T>(product.c, shift.batch, shift.row, shift.column) +
                              shift.c_offset,
                          product.c.row_stride, lks_min(product.m - shift.row, Tile::kRows),
                          lks_min(product.n - shift.column, Tile::kColumns));
}

template <class Tile, class Pipeline>
__global__ __launch_bounds__(Tile::kThreads,
                             Tile::kResident) void matmul_tiles(const Product product,
                                                                const Schedule schedule)
{
    if constexpr (kCompiledFor >= Tile::kArchitecture) {
        __shared__ Shift shift;
        const unsigned ticket = take_ticket(schedule.progress.counter);
        if (threadIdx.x == 0) {
            shift = Shift(product, schedule, ticket, Tile::kRows, Tile::kColumns);
            shift.await_turn(schedule);
        }
        __syncthreads();
#pragma unroll 1
        for (int64_t k = shift.k; k < shift.end; k = next_panel(k)) {
            run_within_panel<Tile, Pipeline>(product, schedule, shift, k);
            __syncthreads();
        }
        if (threadIdx.x == 0 && shift.relay >= 0)
            shift.pass_on(schedule);
    }
}

template <class Tile, bool A, bool B>
constexpr size_t kSharedBytes = std::max(Pipeline<Tile, A, B, false>::kSharedBytes,
                                         Output<Tile>::kSharedBytes);

template <class Tile, bool A, bool B, bool IN_VECTORS>
lks_status launch_tiles(const Queue &queue, const Product &product, Schedule schedule)
{
    using Loop = Pipeline<Tile, A, B, IN_VECTORS>;
    if (schedule.relays) {
        typename Tile::Value *batons;
        LKS_TRY(queue.take(schedule.relays * Tile::kRows * Tile::kColumns, &batons));
        LKS_TRY(queue.workspace(schedule.relays * sizeof(uint64_t), 0, &schedule.progress));
        schedule.batons = batons;
    }
    const Grid grid = {schedule.blocks(), Tile::kThreads, kSharedBytes<Tile, A, B>};
    return queue.launch(matmul_tiles<Tile, Loop>, grid, product, schedule);
}

template <class Tile>
Schedule schedule_for(const gpu &gpu, const Product &product)
{
    constexpr Pace kPace = Tile::kPace;
    const Schedule plain(gpu, product, kPace, Tile::kRows, Tile::kColumns, Tile::kDepth);
    return kRunsRelays<Tile> ? plain.evened_out(gpu, kPace, product, Tile::kDepth) : plain;
}

template <class Tile>
lks_status multiply_by_tiles(const Queue &queue, const Product &product)
{
    const Schedule schedule = schedule_for<Tile>(queue.gpu(), product);
    const Factor a = Factor::a_of(product), b = Factor::b_of(product);
    return with_flag(a.is_k_inner(product.k), [&](auto a_k_inner) {
        return with_flag(b.is_k_inner(product.k), [&](auto b_k_inner) {
            constexpr bool A = decltype(a_k_inner)::value, B = decltype(b_k_inner)::value;
            constexpr bool kWideA = Tile::copies_vectors(A), kWideB = Tile::copies_vectors(B);
            constexpr int V = Vector<typename Tile::Value>::kSize;
            const bool in_vectors = (!kWideA || a.is_in_vectors(product.k, V)) &&
                                    (!kWideB || b.is_in_vectors(product.k, V));
            return (in_vectors ? launch_tiles<Tile, A, B, (kWideA || kWideB)>
                               : launch_tiles<Tile, A, B, false>)(queue, product, schedule);
        });
    });
}

// The tile is one of matmul_tiles.cuh, with a kPace. It takes the most room if k is contiguous.
template <class Tile>
void offer(Offers &offers)
{
    const gpu &gpu = offers.gpu;
    if (gpu.architecture >= Tile::kArchitecture &&
        size_t(gpu.shared_bytes) >= kSharedBytes<Tile, true, true>)
        offers.add(multiply_by_tiles<Tile>, schedule_for<Tile>(gpu, offers.product).cycles);
}

} // namespace lks
