// Prefetching by position, in a view whose elements lie in order and fill most of their span.
#pragma once

#include "cuda/tile.cuh"

namespace lks
{

class Prefetcher
{
public:
    Prefetcher() = default;

    Prefetcher(const Source &source, int64_t size) : data(source.data)
    {
        const int64_t span = source.layout.forward_span();
        if (size < int64_t(1) << 40 && span > 0 && span < 2 * source.coding.width * size) {
            limit = size - 1;
            scale = (span << kFraction) / limit;
        }
    }

    __device__ void fetch(int64_t first, int count) const
    {
        if (lane_id() == 0 && first >= 0 && count > 0 && first + count <= limit)
            prefetch(data + (first * scale >> kFraction),
                     data + ((first + count) * scale >> kFraction));
    }

private:
    static constexpr int kFraction = 18;
    const char *data;
    int64_t limit = 0, scale = 0; // the bytes of a position, in fixed point
};

} // namespace lks
