// Scans all the segments in a tile at once, with no branch on a lane's own lengths.
//
// A lane keeps its row in registers. On the way up, a word at which a block of 2^k ends, counting
// from its segment's start, becomes that block's node. On the way down, it takes in the prefix in
// front of its block. Either step is a combine with the word at a distance that depends on the
// level alone, so all that segments change is a mask for each level.
#pragma once

#include "cuda/tile.cuh"

namespace lks
{

// The masks of a lane's row. Bit j of `heads` is set if a segment starts at word j.
struct RowMasks {
    unsigned heads, heads_above;
    int open;                     // where the segment of word 0 starts in the tile
    unsigned ends[kLaneBits + 1]; // a block of 2^level ends here

    __device__ explicit RowMasks(unsigned own_heads) : heads(own_heads)
    {
        const int first = lane_id() * kLanes;
        const unsigned rows_above = __ballot_sync(kAllLanes, heads) & ((1U << lane_id()) - 1);
        const int latest =
            __shfl_sync(kAllLanes, first + 31 - __clz(heads), 31 - __clz(rows_above));
        open = heads & 1 ? first : latest;
        heads_above = __shfl_up_sync(kAllLanes, heads, 1);

        // A block ends where the next position agrees with the segment's start in its low bits. An
        // addition's carry spreads a bit of each start over the words up to the next one.
        const unsigned inherited = ~heads & (heads - 1);
        ends[0] = kAllLanes;
#pragma unroll
        for (int level = 0; level < kLaneBits; level++) {
            const unsigned with_bit = ~(kAllLanes / ((1U << (1 << level)) + 1));
            const unsigned starts = heads & with_bit;
            const unsigned spread =
                starts | (~heads & ~(~heads + (starts << 1))) | (open >> level & 1 ? inherited : 0);
            ends[level + 1] = ends[level] & ~(spread ^ with_bit >> 1);
        }
    }

    // Where the largest block that ends has 2^level words, and is not its segment's first.
    __device__ unsigned continuing(int level) const
    {
        return ends[level] & ~ends[level + 1] &
               ~__funnelshift_l(heads_above, heads, (1 << level) - 1);
    }

    // Which block of 32 ends in this row, counting from 1 in its segment; 0 if none does.
    __device__ int block() const
    {
        const unsigned end = ends[kLaneBits];
        return end ? (lane_id() * kLanes + __ffs(end) - open) / kLanes : 0;
    }
};

// Combines each word in the mask with the one `distance` in front of it.
template <class Op, class T>
__device__ void combine_at(T (&x)[kLanes], unsigned mask, int distance)
{
    if (!__any_sync(kAllLanes, mask))
        return;
    T above[kLanes / 2];
#pragma unroll
    for (int j = 0; j < kLanes / 2; j++)
        if (j < distance)
            above[j] = __shfl_up_sync(kAllLanes, x[kLanes - distance + j], 1);
#pragma unroll
    for (int j = kLanes - 1; j >= 0; j--)
        if (mask >> j & 1)
            x[j] = Op::combine(j < distance ? above[j] : x[j - distance], x[j]);
}

// The levels above 32 words, on which a lane has one word at most.
template <class Op, class T>
__device__ void scan_block_nodes(T (&x)[kLanes], const RowMasks &masks)
{
    const int block = masks.block(), size = block & -block;
    if (!__any_sync(kAllLanes, block > 1))
        return;
    T node = x[0];
#pragma unroll
    for (int j = 1; j < kLanes; j++)
        node = masks.ends[kLaneBits] >> j & 1 ? x[j] : node;
    const auto step = [&](int distance, bool takes_part) {
        const T above = __shfl_up_sync(kAllLanes, node, distance);
        node = takes_part ? Op::combine(above, node) : node;
    };
#pragma unroll
    for (int distance = 1; distance < kLanes / 2; distance *= 2)
        step(distance, size > distance);
#pragma unroll
    for (int distance = kLanes / 4; distance > 0; distance /= 2)
        step(distance, size == distance && block > distance);
#pragma unroll
    for (int j = 0; j < kLanes; j++)
        x[j] = masks.ends[kLaneBits] >> j & 1 ? node : x[j];
}

template <class Op, class T>
__device__ void scan_by_tree(T (&x)[kLanes], unsigned heads)
{
    const RowMasks masks(heads);
#pragma unroll
    for (int level = 0; level < kLaneBits; level++)
        combine_at<Op>(x, masks.ends[level + 1], 1 << level);
    scan_block_nodes<Op>(x, masks);
#pragma unroll
    for (int level = kLaneBits - 1; level >= 0; level--)
        combine_at<Op>(x, masks.continuing(level), 1 << level);
}

// Integers need no tree: each row is scanned, and then takes in what the rows above leave open.
template <class Op, class T>
__device__ void scan_in_any_order(T (&x)[kLanes], unsigned heads)
{
#pragma unroll
    for (int j = 1; j < kLanes; j++)
        x[j] = heads >> j & 1 ? x[j] : Op::combine(x[j - 1], x[j]);
    const int rows_since_head = __clz(__ballot_sync(kAllLanes, heads) << (kLanes - 1 - lane_id()));
    T open = x[kLanes - 1];
#pragma unroll
    for (int distance = 1; distance < kLanes; distance *= 2) {
        const T above = __shfl_up_sync(kAllLanes, open, distance);
        open = distance <= rows_since_head ? Op::combine(above, open) : open;
    }
    open = __shfl_up_sync(kAllLanes, open, 1);
    const unsigned inherited = ~heads & (heads - 1);
#pragma unroll
    for (int j = 0; j < kLanes; j++)
        x[j] = inherited >> j & 1 ? Op::combine(open, x[j]) : x[j];
}

// A segment starts at word 0, and none fills the tile.
template <class Op, class W>
__device__ void scan_jagged(Tile<W> &tile, unsigned heads, bool exclusive)
{
    using T = typename Op::Value;
    W *const row = tile.own_row();
    T x[kLanes];
#pragma unroll
    for (int j = 0; j < kLanes; j++)
        x[j] = Op::lift(row[j], 0);
    if constexpr (std::is_floating_point_v<T>)
        scan_by_tree<Op>(x, heads);
    else
        scan_in_any_order<Op>(x, heads);

    if (exclusive) {
        const T above = __shfl_up_sync(kAllLanes, x[kLanes - 1], 1);
#pragma unroll
        for (int j = kLanes - 1; j >= 0; j--)
            x[j] = heads >> j & 1 ? Op::empty() : j > 0 ? x[j - 1] : above;
    }
#pragma unroll
    for (int j = 0; j < kLanes; j++)
        row[j] = Op::lower(x[j]);
}

} // namespace lks
