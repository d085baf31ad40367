// The two ways in which keys get from one radix pass to the next. Both read a thread's items by
// load(items, array, padding), and finish with them once the values' loads are in flight too.
#pragma once

#include "cuda/pass.cuh"

namespace lks
{

// Keys with all their bits.
template <class KEY>
class WholeKeys
{
public:
    using Key = KEY;
    static constexpr bool kSheds = false;

    __device__ static unsigned passes_of(const Pass &, unsigned plan) { return plan; }

    __device__ WholeKeys(const Pass &job, unsigned plan) : job(job), progress(plan, job.pass) {}

    __device__ int passes_before() const { return progress.done; }

    template <class Load, int N, class Value>
    __device__ void load(Load load, Rank<Key> (&keys)[N], Value (&)[N]) const
    {
        load(keys, static_cast<const Bits<Key> *>(job.keys.source(progress)),
             job.order.last<Key>());
    }

    template <int N>
    __device__ void finish_load(Rank<Key> (&)[N]) const
    {
    }

    template <bool OPTIONAL>
    __device__ auto writer() const
    {
        return [out = static_cast<Bits<Key> *>(job.keys.target(progress))](
                   bool exists, Rank<Key> key, int64_t start, int i) {
            if (exists && (!OPTIONAL || out))
                (out + start)[i] = key;
        };
    }

private:
    const Pass &job;
    Progress progress;
};

// Keys that have no output shed the digits behind them, so that 5 bytes a key serve all passes.
// A pass works on a 4-byte word of the ranks. The word's top two digits take the keys' route, and
// its first pass leaves the next one its digits apart.
//
// Ranks of 8 bytes have two words, and there is no room to carry the upper one beside the values.
// So the passes over the lower word run twice: first with the uppers in place of the values.
class ShedKeys
{
public:
    using Key = uint32_t;
    static constexpr bool kSheds = true;
    static constexpr int kWordPasses = sizeof(Key);

    __device__ static unsigned passes_of(const Pass &job, unsigned plan)
    {
        return job.moves_uppers ? passes_of_uppers(plan) : plan;
    }

    __device__ ShedKeys(const Pass &job, unsigned plan)
        : job(job), plan(plan), word(job.pass / kWordPasses), digit(job.pass % kWordPasses),
          progress(plan >> word * kWordPasses & kWordPlan, digit)
    {
    }

    __device__ int passes_before() const
    {
        return __popc(passes_of_uppers(plan)) + Progress(plan, job.pass).done;
    }

    // From an input of 8-byte keys, `values` receives the uppers.
    template <class Load, int N, class Value>
    __device__ void load(Load load, Key (&keys)[N], Value (&values)[N]) const
    {
        if (progress.done > 0) {
            load(keys, static_cast<const uint16_t *>(job.keys.source(progress)), UINT16_MAX);
            if (digit == 1) {
                Key digits[N];
                load(digits, job.second_digits, UINT8_MAX);
                unrolled<N>([&](int i) { keys[i] = keys[i] << kDigitBits | digits[i]; });
            }
        } else if (!job.uppers) {
            load(keys, static_cast<const Key *>(job.keys.in), last<float, Key>());
        } else if (word > 0 && plan & kWordPlan) {
            load(keys, job.uppers, UINT32_MAX);
        } else {
            uint64_t wide[N];
            load(wide, static_cast<const uint64_t *>(job.keys.in), last<double, uint64_t>());
            to_ranks<double>(wide);
            unrolled<N>([&](int i) {
                keys[i] = wide[i] >> 32 * word;
                values[i] = wide[i] >> 32;
            });
        }
    }

    template <int N>
    __device__ void finish_load(Key (&keys)[N]) const
    {
        if (progress.done > 0)
            unrolled<N>([&](int i) { keys[i] <<= (digit == 1 ? 1 : 2) * kDigitBits; });
        else if (!job.uppers)
            to_ranks<float>(keys);
    }

    template <bool>
    __device__ auto writer() const
    {
        auto *const tops = static_cast<uint16_t *>(job.keys.target(progress));
        auto *const seconds = digit == 0 && plan >> job.pass & 2 ? job.second_digits : nullptr;
        return [=](bool exists, Key key, int64_t start, int i) {
            if (exists && tops)
                (tops + start)[i] = key >> 2 * kDigitBits;
            if (exists && seconds)
                (seconds + start)[i] = key >> kDigitBits;
        };
    }

private:
    static constexpr unsigned kWordPlan = (1 << kWordPasses) - 1;

    // Uppers that no pass looks at are not moved.
    __device__ static unsigned passes_of_uppers(unsigned plan)
    {
        return plan > kWordPlan ? plan & kWordPlan : 0;
    }

    template <class Float, class Integer>
    __device__ Integer last() const
    {
        return job.float_keys ? job.order.last<Float>() : job.order.last<Integer>();
    }

    template <class Float, class Integer, int N>
    __device__ void to_ranks(Integer (&keys)[N]) const
    {
        if (job.float_keys)
            unrolled<N>([&](int i) { keys[i] = job.order.rank<Float>(keys[i]); });
        else
            unrolled<N>([&](int i) { keys[i] = job.order.rank<Integer>(keys[i]); });
    }

    const Pass &job;
    unsigned plan;
    int word, digit;
    Progress progress; // within the word
};

} // namespace lks
