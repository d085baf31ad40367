// The contract's tree over runs of a tile, each of which one lane takes.
//
// A run is a function from an index to a reference or a value, so that words of a tile and nodes
// over them share the code.
#pragma once

#include "cuda/tile.cuh"

namespace lks
{

// Continues a prefix over `length` < 2 N values: a block for each binary digit.
template <class Op, int N = kLanes / 2, class Run, class T>
__device__ T fold_blocks(T prefix, Run run, int first, int length)
{
    if (length & N)
        prefix = Op::combine(prefix, node_at<Op, N>(run, first));
    if constexpr (N > 1)
        return fold_blocks<Op, N / 2>(prefix, run, first + (length & N), length);
    else
        return prefix;
}

// The words of a tile, whose first is at position `origin`, as values.
template <class Op, class W>
__device__ auto values_of(Tile<W> &tile, int64_t origin)
{
    return [&tile, origin](int i) { return Op::lift(tile[i], origin + i); };
}

// Likewise for a row, whose first word is at position `origin`.
template <class Op, class W>
__device__ auto values_of_row(const W *row, int64_t origin)
{
    return [row, origin](int j) { return Op::lift(row[j], origin + j); };
}

// Scans the block of N words from `first` on, in place, given the prefixes at its two ends. An
// inclusive entry is the prefix in front of the next word.
template <class Op, int N, class Words, class T>
__device__ void scan_block(Words words, int first, T before, T after, bool exclusive)
{
    T x[N + 1];
#pragma unroll
    for (int j = 0; j < N; j++)
        x[j] = Op::lift(words(first + j), 0);
    sweep_down<Op, N>(x, before);
    x[N] = after;
#pragma unroll
    for (int j = 0; j < N; j++)
        words(first + j) = Op::lower(exclusive ? x[j] : x[j + 1]);
}

// Scans `length` < 2 N words that follow a prefix, and returns the prefix behind them.
template <class Op, int N = kLanes / 2, class Words, class T>
__device__ T scan_blocks(T prefix, Words words, int first, int length, bool exclusive)
{
    if (length & N) {
        const auto values = [&](int i) { return Op::lift(words(i), 0); };
        const T after = Op::combine(prefix, node_at<Op, N>(values, first));
        scan_block<Op, N>(words, first, prefix, after, exclusive);
        prefix = after;
    }
    if constexpr (N > 1)
        return scan_blocks<Op, N / 2>(prefix, words, first + (length & N), length, exclusive);
    else
        return prefix;
}

template <class Op, class W, class T>
__device__ void scan_row(W *row, T before, T after, bool exclusive)
{
    const auto words = [row](int j) -> W & { return row[j]; };
    scan_block<Op, kLanes>(words, 0, before, after, exclusive);
}

// Each lane has a segment of a tile, and they follow each other. A segment's full blocks of 32
// words start anywhere, but each holds the end of exactly one row. So lane l takes the block, if
// any, that holds the end of row l, and block k of a segment is that of lane begin / 32 + k.
struct RowBlock {
    int first; // its first word; negative if there is none

    __device__ RowBlock(int begin, int length)
    {
        const int last = lane_id() * kLanes + kLanes - 1;
        int owner = 0;
#pragma unroll
        for (int step = kLanes / 2; step > 0; step /= 2)
            if (__shfl_sync(kAllLanes, begin, owner + step) <= last)
                owner += step;
        begin = __shfl_sync(kAllLanes, begin, owner);
        length = __shfl_sync(kAllLanes, length, owner);
        const int skipped = (last - begin) & -kLanes;
        first = skipped >= 0 && skipped + kLanes <= length ? begin + skipped : -1;
    }
};

} // namespace lks
