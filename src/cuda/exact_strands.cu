// Exact sums of columns, of long rows, and of views with any strides.
#include "cuda/exact.cuh"
#include "cuda/quick_sum.cuh"
#include "cuda/strands.cuh"

using namespace lks;

namespace
{

// F64 takes 18 KiB of shared memory for each warp.
template <class T>
constexpr int kWarps = sizeof(T) == 4 ? 4 : 2;
template <class T>
constexpr int kBlocksPerMultiprocessor = sizeof(T) == 4 ? 8 : 6;

// Past these, some line of F32 in a warp too often loses a bit in a double.
constexpr int kLongestQuickColumn = 256, kLongestQuickRow = 4096;

// Sums lines that have some neighbouring lanes each, unless some sum of the warp's loses a bit.
template <class T>
__device__ bool add_quickly(const Strands &strands, const Totals &totals, int64_t line,
                            int64_t number, int length)
{
    QuickSum<T> sum;
    strands.for_each_batch<Word<sizeof(T)>>(line, number, [&](const auto &batch) {
#pragma unroll
        for (int j = 0; j < Strands::kBatch; j++)
            sum.add(Element<T>::from_bits(batch.words[j]));
    });
    for (int distance = 1; distance < strands.seating.inner; distance *= 2)
        sum.merge(distance);
    if (!__all_sync(kAllLanes, sum.is_exact(length)))
        return false;
    if (line < strands.count && number == 0)
        write_double(sum.rounded(), totals.type, totals.result_of(line));
    return true;
}

// Doubles are tried if there is a `quick_length`, which is that of the lines.
template <class T>
__global__ __launch_bounds__(kWarps<T> *kLanes, kBlocksPerMultiprocessor<T>) void add_strands(
    const __grid_constant__ Strands strands, const __grid_constant__ Totals totals,
    int quick_length)
{
    const Seating &seating = strands.seating;
    int64_t number;
    const int64_t line = seating.own_line(&number);
    if (kFastDoubles && quick_length > 0 &&
        add_quickly<T>(strands, totals, line, number, quick_length))
        return;

    LaneSums<T> *const team = dynamic_shared<LaneSums<T>>(), &sums = team[warp_id()];
    sums.clear();
    unsigned batches = 0;
    strands.for_each_batch<Word<sizeof(T)>>(line, number, [&](const auto &batch) {
        sums.template add_all<Strands::kBatch>([&](int j) { return batch.words[j]; });
        if (++batches % (LaneSums<T>::kAddsPerCarry / Strands::kBatch) == 0)
            sums.carry();
    });

    // A lane has the same line in each warp of a team.
    if (seating.team > 1) {
        sums.carry();
        __syncthreads();
        if (warp_id() > 0)
            return;
        for (int warp = 1; warp < seating.team; warp++)
            sums.absorb(team[warp]);
    }
    const Peers peers = seating.peers_of(line);
    const Digits digits = sums.merge(peers);
    if (line >= strands.count || !peers.is_first)
        return;
    if (seating.spans_blocks)
        sums.add_to(digits, totals[line]);
    else
        sums.write(digits, totals.type, totals.result_of(line));
}

bool suits_doubles(const axes_task &task, const Seating &seating)
{
    if (task.op == LKS_SUM_PARTIAL || seating.spans_blocks || seating.team > 1)
        return false;
    return task.length <= (seating.inner > 1 ? kLongestQuickRow : kLongestQuickColumn);
}

} // namespace

lks_status lks::sum_strands_exactly(const Queue &queue, const axes_task &task)
{
    return with_float(task.in.across.type == LKS_F64, [&](auto value) {
        using T = decltype(value);
        const int64_t resident =
            queue.gpu().multiprocessors * kBlocksPerMultiprocessor<T> * kWarps<T> * kLanes;
        const int64_t most_totals =
            spare_scratch(task.count * task.length * sizeof(T)) / Totals::kBytes;
        const Strands strands(task.in, {kWarps<T>, resident, task.count <= most_totals});
        const Seating &seating = strands.seating;

        const lks_array &out = task.out.across;
        Totals totals = {
            nullptr,    task.count, false, lks_type(out.type), static_cast<char *>(out.data),
            Layout(out)};
        if (seating.spans_blocks)
            LKS_TRY(totals.prepare(queue, task.count));
        const int warps = seating.team > 1 ? seating.team : kWarps<T>;
        const Grid grid = {lks_divide_up(seating.threads(task.count), warps * kLanes),
                           warps * kLanes, warps * sizeof(LaneSums<T>)};
        LKS_TRY(queue.launch(add_strands<T>, grid, strands, totals,
                             suits_doubles(task, seating) ? int(task.length) : 0));
        return seating.spans_blocks ? write_totals(queue, totals) : LKS_OK;
    });
}
