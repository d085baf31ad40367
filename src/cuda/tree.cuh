// The contract's tree within a thread and within a warp.
//
// A node of the tree is T(block). A prefix is S(i): what the blocks in front of a position fold to,
// largest first. The operators commute, up to which NaN comes out, so a butterfly makes each node
// in both of its lanes.
#pragma once

#include "cuda/types.cuh"

namespace lks
{

constexpr int kLaneBits = 5, kLanes = 1 << kLaneBits;
constexpr unsigned kAllLanes = 0xffffffff;

__device__ inline int lane_id()
{
    return threadIdx.x % kLanes;
}

__device__ inline int warp_id()
{
    return threadIdx.x / kLanes;
}

// Applies a shuffle to each word of a value.
template <class T, class Shuffle>
__device__ T shuffle_words(T value, Shuffle shuffle)
{
    if constexpr (std::is_arithmetic_v<T>) {
        return shuffle(value);
    } else {
        uint32_t words[sizeof value / 4];
        memcpy(words, &value, sizeof value);
#pragma unroll
        for (uint32_t &word : words)
            word = shuffle(word);
        memcpy(&value, words, sizeof value);
        return value;
    }
}

// The node over run(first) ... run(first + N - 1).
template <class Op, int N, class Run>
__device__ typename Op::Value node_at(Run run, int first)
{
    if constexpr (N == 1)
        return run(first);
    else
        return Op::combine(node_at<Op, N / 2>(run, first), node_at<Op, N / 2>(run, first + N / 2));
}

// The node over x[0..N), each converted to the operator's type.
template <class Op, int N, class In>
__device__ typename Op::Value node_of(const In *x)
{
    return node_at<Op, N>([x](int i) { return x[i]; }, 0);
}

// Replaces each of x[0..N) by the prefix in front of it, given that in front of x[0].
template <class Op, int N, class T>
__device__ void sweep_down(T *x, T prefix)
{
    if constexpr (N == 1) {
        x[0] = prefix;
    } else {
        const T middle = Op::combine(prefix, node_of<Op, N / 2>(x));
        sweep_down<Op, N / 2>(x, prefix);
        sweep_down<Op, N / 2>(x + N / 2, middle);
    }
}

// The tree over one value in each of N neighbouring lanes. A lane keeps the siblings on its path to
// the root, from which its prefix follows.
template <class Op, int N = kLanes>
struct LaneTree {
    using T = typename Op::Value;
    static constexpr int kLevels = (N > 1) + (N > 2) + (N > 4) + (N > 8) + (N > 16);
    T sibling[kLevels + 1], total;

    __device__ explicit LaneTree(T value) : total(value)
    {
#pragma unroll
        for (int level = 0; level < kLevels; level++) {
            sibling[level] = shuffle_words(
                total, [&](auto word) { return __shfl_xor_sync(kAllLanes, word, 1 << level); });
            total = Op::combine(total, sibling[level]);
        }
    }

    // The prefix in front of this lane, given that in front of the first.
    __device__ T prefix(T start) const
    {
#pragma unroll
        for (int level = kLevels - 1; level >= 0; level--)
            if (threadIdx.x >> level & 1)
                start = Op::combine(start, sibling[level]);
        return start;
    }

    __device__ T prefix_at(T start, int lane) const
    {
        return shuffle_words(prefix(start),
                             [&](auto word) { return __shfl_sync(kAllLanes, word, lane); });
    }
};

// The lanes of a warp that are in one set with this one, anywhere.
struct Peers {
    int next; // the nearest one above, or -1
    bool is_first;

    __device__ explicit Peers(unsigned lanes)
    {
        next = __ffs(lanes & ~1U << lane_id()) - 1;
        is_first = __ffs(lanes) - 1 == lane_id();
    }

    // The first of each set receives its total, in no particular order. Links double their reach in
    // each round.
    template <class Op, class T>
    __device__ T fold(T value) const
    {
        for (int link = next; __any_sync(kAllLanes, link >= 0);) {
            const T other =
                shuffle_words(value, [&](auto word) { return __shfl_sync(kAllLanes, word, link); });
            const int further = __shfl_sync(kAllLanes, link, link);
            value = link >= 0 ? Op::combine(value, other) : value;
            link = link >= 0 ? further : link;
        }
        return value;
    }
};

// Row first + l % ROWS, reduced over the ROWS lanes around each lane l. At each level, neighbours
// split two rows between them, so ROWS rows cost ROWS - 1 shuffles.
template <class Op, int ROWS, class Row>
__device__ typename Op::Value interleave_rows(Row row, int first)
{
    using T = typename Op::Value;
    if constexpr (ROWS == 1) {
        return row(first);
    } else {
        const T a = interleave_rows<Op, ROWS / 2>(row, first);
        const T b = interleave_rows<Op, ROWS / 2>(row, first + ROWS / 2);
        const bool upper = threadIdx.x & ROWS / 2;
        return Op::combine(upper ? b : a, __shfl_xor_sync(kAllLanes, upper ? a : b, ROWS / 2));
    }
}

// Row r is the values row(r) of the 32 lanes. Lane l receives the node over row l % ROWS.
template <class Op, int ROWS, class Row>
__device__ typename Op::Value node_of_row(Row row)
{
    auto node = interleave_rows<Op, ROWS>(row, 0);
#pragma unroll
    for (int distance = ROWS; distance < kLanes; distance *= 2)
        node = Op::combine(node, __shfl_xor_sync(kAllLanes, node, distance));
    return node;
}

} // namespace lks
