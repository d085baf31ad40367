// Histograms of float weights, as exact sums.
//
// If the bins are few, their records span all floats. Blocks keep in shared memory just the digits
// that some of the weights suggest, and the rare term outside them goes straight to its record.
// Else a survey of all the weights comes first, and the records span only what it has found.
//
// Only the GPU knows how wide the survey makes the records, and so how many bins fit the scratch at
// a time. One kernel therefore makes all the passes: for each it clears the records, adds the
// weights in rounds with a carry between them, and writes the results.
#include "cuda/exact.cuh"
#include "cuda/histogram.cuh"
#include "cuda/partition.cuh"
#include "cuda/survey.cuh"
#include "cuda/tally.cuh"

using namespace lks;

namespace
{

// Starts as zeros.
struct Progress {
    weight_survey survey;
    unsigned tickets, done;
};

struct FloatJob {
    Input input;
    Progress *progress;
    int64_t *words;
    unsigned room; // in words
    bool surveyed;
    int shared_bytes;
    lks_type out_type;
    char *out;
};

template <class T>
__global__ __launch_bounds__(kTallyThreads, 2) void survey_weights(const T *weights, int64_t n,
                                                                   weight_survey *survey, Gate gate)
{
    if (gate.is_shut())
        return;
    weight_survey own = {};
    for_each_element(weights, n,
                     [&](double weight, int64_t) { lks_survey_weight(&own, lks_bits_of(weight)); });
    report_survey(own, survey);
}

// Starts the digits lower, by under a word, so that one of them ends at `top`.
__device__ Floats aligned_below(int top, weight_survey survey, int64_t n)
{
    survey.depth += (LKS_BIT_POSITIONS - survey.depth - top) & 31;
    return {lks_fixed_point(survey, n), top};
}

// With two digits at least. Of more than three, the top ones are filled, since those are cut.
__device__ Floats from_survey(weight_survey survey, int64_t n)
{
    survey.height = max(survey.height, lks_fixed_point(survey, n).base + 33);
    const fixed_point format = lks_fixed_point(survey, n);
    return format.words - format.specials > LKS_TERM_PIECES
               ? aligned_below(survey.height, survey, n)
               : Floats(format, survey.height);
}

// Run by a whole block. Every block picks the same weights, and so gets the same format. Bits of
// headroom cover larger weights, and make carries out of the top digit rare.
__device__ Floats from_some_weights(const Input &input)
{
    constexpr int kPicks = 4, kHeadroom = 8;
    __shared__ int height, lowest, highest;
    if (threadIdx.x == 0) {
        height = highest = 0;
        lowest = INT32_MAX;
    }
    __syncthreads();
    uint64_t picked[kPicks] = {};
    weight_survey own = {};
#pragma unroll
    for (int j = 0; j < kPicks; j++) {
        const int64_t i = __umul64hi((threadIdx.x * kPicks + j) * 0x9e3779b97f4a7c15, input.n);
        if (i < input.n)
            picked[j] = lks_bits_of(input.weights.type == LKS_F32
                                        ? static_cast<const float *>(input.weights.data)[i]
                                        : static_cast<const double *>(input.weights.data)[i]);
    }
#pragma unroll
    for (const uint64_t bits : picked)
        lks_survey_weight(&own, bits);
    atomicMax(&height, own.height);
    __syncthreads();

    // If all are zeros, the others are most likely near 1.
    const int top = (height ? height : 1074 + 16) + kHeadroom;
    Floats kind = aligned_below(top, lks_widest_survey(input.weights.type), input.n);
#pragma unroll
    for (const uint64_t bits : picked) {
        const int word = kind.term_of(bits).word;
        atomicMin(&lowest, word);
        atomicMax(&highest, word);
    }
    __syncthreads();
    kind.narrow_table(lowest, highest);
    return kind;
}

// A step has an item for each block of the grid, and starts when the step before is done. Items go
// out by ticket, so those that a block waits for are running.
class Steps
{
public:
    int step, item;

    __device__ explicit Steps(Progress *shared_by_blocks) : progress(shared_by_blocks) {}

    // Run by a whole block. Returns false if no item is left in `count` steps.
    __device__ bool take(int count)
    {
        __shared__ unsigned shared_ticket;
        if (threadIdx.x == 0) {
            const unsigned ticket = atomicAdd(&progress->tickets, 1), own = ticket / gridDim.x;
            while (own < count &&
                   *static_cast<volatile unsigned *>(&progress->done) < own * gridDim.x) {
            }
            __threadfence();
            shared_ticket = ticket;
        }
        __syncthreads();
        step = shared_ticket / gridDim.x;
        item = shared_ticket % gridDim.x;
        return step < count;
    }

    __device__ void finish() const
    {
        __syncthreads();
        if (threadIdx.x == 0) {
            __threadfence();
            atomicAdd(&progress->done, 1);
        }
    }

    // Calls f(i) on this thread's part of the item, out of n.
    template <class F>
    __device__ void share(unsigned n, F f) const
    {
        const unsigned first = (warp_id() * gridDim.x + item) * kLanes + lane_id();
        for (unsigned i = first; i < n; i += gridDim.x * kTallyThreads)
            f(i);
    }

private:
    Progress *progress;
};

__device__ __noinline__ void write_record(fixed_point format, const int64_t *record, lks_type type,
                                          char *out, int64_t bin)
{
    int64_t specials[LKS_SPECIALS];
    write_sum(lks_fixed_sum(format, record, specials), type,
              out + bin * (type == LKS_I64 ? Totals::kBytes : lks_width(type)));
}

__global__ __launch_bounds__(kTallyThreads,
                             1) void add_weights(const __grid_constant__ FloatJob job)
{
    const Input &input = job.input;
    if (input.gate.is_shut())
        return;
    const Floats kind =
        job.surveyed ? from_survey(job.progress->survey, input.n) : from_some_weights(input);
    const Tally<Floats> tally(input, kind, job.shared_bytes);
    const unsigned pitch = kind.pitch(), per_pass = job.room / pitch;
    const int passes = (input.bins - 1) / per_pass + 1;
    const int steps_per_pass = 3 + 2 * int(lks_max(input.n - 1, 0) >> LKS_ROUND_BITS);

    for (Steps steps(job.progress); steps.take(passes * steps_per_pass); steps.finish()) {
        const unsigned first = steps.step / steps_per_pass * per_pass;
        const Records records = {job.words, first, min(per_pass, input.bins - first)};
        const int step = steps.step % steps_per_pass;
        const int64_t round = step / 2;
        if (step == 0)
            steps.share(records.count * pitch, [&](unsigned i) { job.words[i] = 0; });
        else if (step % 2 == 1)
            tally.add(records, round << LKS_ROUND_BITS, (round + 1) << LKS_ROUND_BITS, steps.item,
                      gridDim.x);
        else if (step < steps_per_pass - 1)
            steps.share(records.count,
                        [&](unsigned i) { lks_fixed_carry(kind.format, job.words + i * pitch); });
        else
            steps.share(records.count, [&](unsigned i) {
                write_record(kind.format, job.words + i * pitch, job.out_type, job.out, first + i);
            });
    }
}

// Room for ordinary records of all bins, and for wider ones if that takes little.
int64_t room_for(const Input &input, int64_t widest_words)
{
    constexpr int64_t kOrdinaryWords = 4, kLittle = 1 << 19, kCached = 1 << 22, kMost = 1 << 27;
    const int64_t ample = lks_min(lks_max(input.n, kLittle), kCached);
    return lks_min(lks_min(widest_words, kMost), lks_max(input.bins * kOrdinaryWords, ample));
}

} // namespace

lks_status lks::add_floats(const Queue &queue, Input input, lks_type out_type, void *out)
{
    const fixed_point widest = lks_fixed_point(lks_widest_survey(input.weights.type), input.n);
    const int64_t widest_words = int64_t(input.bins) * (widest.words + 1); // if they are aligned
    const int64_t room = room_for(input, widest_words);
    const bool partitions = Partition::may_pay(queue.gpu(), input);
    const bool surveys = partitions || room < widest_words;
    Partition partition;
    workspace scratch;
    int64_t *words;
    LKS_TRY(queue.workspace(0, sizeof(Progress), &scratch));
    LKS_TRY(queue.take(room, &words));
    if (partitions)
        LKS_TRY(partition.prepare(queue, &input, input.n));

    Progress *const progress = static_cast<Progress *>(scratch.plain);
    const auto survey = [&](auto weight) {
        using T = decltype(weight);
        return queue.launch(survey_weights<T>,
                            {queue.resident_blocks(input.n, 4 * kTallyThreads, 2), kTallyThreads},
                            static_cast<const T *>(input.weights.data), input.n, &progress->survey,
                            input.gate);
    };
    const auto add = [&] {
        return queue.launch(add_weights, tally_grid(queue, input.n + room),
                            FloatJob{input, progress, words, unsigned(room), surveys,
                                     queue.gpu().shared_bytes, out_type, static_cast<char *>(out)});
    };
    LKS_TRY(queue.zero(progress, 1));
    if (surveys)
        LKS_TRY(with_float(input.weights.type == LKS_F64, survey));
    LKS_TRY(add());
    if (!partitions)
        return LKS_OK;
    LKS_TRY(partition.run(queue, &input, &progress->survey));
    return add();
}
