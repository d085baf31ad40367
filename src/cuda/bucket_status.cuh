// How the tiles of a radix pass learn where their keys of each bucket go.
//
// A tile publishes its count as soon as it has it. Later it adds up the counts of the tiles before
// it, back to one that has published such a sum, and publishes its own sum.
#pragma once

#include "cuda/radix.cuh"

namespace lks
{

// Sums start anew with each leg of this many tiles, which keeps them below 2^30. The last tile of a
// leg tells the next leg where it starts.
constexpr int kLegTiles = 1 << 13;

// A tile's count of one bucket, or the sum of those up to and with it, beside a state that tells
// which. The states move on by two with each pass, so the words are cleared only once.
class BucketStatus
{
public:
    __device__ BucketStatus(unsigned *word, int step)
        : word(word), counted((2 * step + 1) << kShift)
    {
    }

    __device__ void publish(unsigned count, bool is_sum) const
    {
        asm volatile("st.relaxed.gpu.global.b32 [%0], %1;" ::"l"(word),
                     "r"(counted + (is_sum << kShift) + count));
    }

    // The sum over the `tiles` >= 1 tiles before this one, the first of which publishes a sum.
    __device__ unsigned look_back(int tiles) const
    {
        unsigned sum = 0;
        for (const unsigned *next = word - kBuckets;;
             next -= kWindow * kBuckets, tiles -= kWindow) {
            unsigned seen[kWindow];
#pragma unroll
            for (int i = 0; i < kWindow; i++)
                seen[i] = i < tiles ? read(next - i * kBuckets) : 0;
#pragma unroll
            for (int i = 0; i < kWindow; i++) {
                while ((seen[i] - counted) >> kShift > 1)
                    seen[i] = read(next - i * kBuckets);
                sum += seen[i];
                if ((seen[i] - counted) >> kShift)
                    return sum % (1 << kShift);
            }
        }
    }

private:
    static constexpr int kShift = 30, kWindow = 8;

    __device__ static unsigned read(const unsigned *word)
    {
        unsigned seen;
        asm volatile("ld.relaxed.gpu.global.b32 %0, [%1];" : "=r"(seen) : "l"(word));
        return seen;
    }

    unsigned *word;
    unsigned counted;
};

} // namespace lks
