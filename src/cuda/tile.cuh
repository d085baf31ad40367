// A warp's tile: kTileSize words in shared memory, which it fills from any view and any type.
#pragma once

#include "cuda/folds.cuh"
#include "cuda/layout.cuh"

#include <cuda_pipeline.h>

namespace lks
{

// The padding gives a lane that reads its own row of 32 words a bank to itself.
template <class W>
struct Tile {
    W words[kTileSize + kLanes];

    __device__ W &operator[](unsigned i) { return words[i + i / kLanes]; }
    __device__ W *own_row() { return words + lane_id() * (kLanes + 1); }
    __device__ W &own_column(int row) { return words[row * (kLanes + 1) + lane_id()]; }
};

// Which elements of a view a tile holds: a sweep from `offset` bytes into the data, whose number i
// lies in word `slot` + i.
struct Window {
    Sweep sweep;
    int64_t offset;
    int slot;
};

// Positions [first, first + count), in order.
__device__ inline Window run_of(int64_t first, int count)
{
    return {{first, count, lane_id(), kLanes}, 0, 0};
}

template <class W, class F>
__device__ void with_narrower(int width, F f)
{
    if (width == 1)
        f(uint8_t());
    else if (width == 2)
        f(uint16_t());
    else if (width == 4 || sizeof(W) == 4)
        f(uint32_t());
    else
        f(W());
}

__device__ inline void store_bits(void *to, int width, uint64_t bits)
{
    with_narrower<uint64_t>(width, [&](auto raw) { *static_cast<decltype(raw) *>(to) = bits; });
}

// Copies a run between a tile and contiguous words, with all addresses at constant distances.
template <class F>
__device__ void for_each_row(int count, F f)
{
    const int left = count - lane_id();
#pragma unroll
    for (int row = 0; row < kLanes; row++)
        if (row * kLanes < left)
            f(row);
}

// The input of a tile kernel. The general paths are out of line: each kernel has one copy.
struct Source {
    const char *data;
    Layout layout;
    Coding coding;

    static Source of(const lks_array &view, lks_op op, Plan plan)
    {
        return {static_cast<const char *>(view.data), Layout(view),
                coding_of(op, lks_type(view.type), plan)};
    }

    // Starts to copy the elements, as they are.
    template <class W>
    __device__ __noinline__ void request(Tile<W> &tile, Window window) const
    {
        __builtin_assume(__isShared(&tile));
        const char *const from = data + window.offset;
        __syncwarp();
        with_narrower<W>(coding.width, [&](auto raw) {
            using Raw = decltype(raw);
            layout.visit(window.sweep, [&](int64_t offset, int i) {
                W &word = tile[window.slot + i];
                if constexpr (sizeof raw < 4)
                    word = __ldg(reinterpret_cast<const Raw *>(from + offset));
                else
                    __pipeline_memcpy_async(&word, from + offset, sizeof raw);
            });
        });
    }

    template <class W>
    __device__ void request(Tile<W> &tile, int64_t first, int count) const
    {
        if (coding.width != sizeof(W) || !layout.is_contiguous(sizeof(W)))
            return request(tile, run_of(first, count));
        const W *const from = reinterpret_cast<const W *>(data) + first + lane_id();
        __syncwarp();
        for_each_row(count, [&](int row) {
            __pipeline_memcpy_async(&tile.own_column(row), from + row * kLanes, sizeof(W));
        });
    }

    __device__ static void wait()
    {
        __pipeline_commit();
        __pipeline_wait_prior(0);
        __syncwarp();
    }

    // Waits for what was requested, and encodes it.
    template <class W>
    __device__ void receive(Tile<W> &tile) const
    {
        wait();
        if (coding.code != Code::kBits)
            encode(tile);
    }

private:
    template <Code CODE, class Raw, class W>
    __device__ static void encode_row(W *row, Coding coding)
    {
#pragma unroll 4
        for (int j = 0; j < kLanes; j++)
            row[j] = coding.encode<CODE, W>(Raw(row[j]));
    }

    template <class Raw, class W>
    __device__ void encode_row(W *row) const
    {
        switch (coding.code) {
        case Code::kInteger: return encode_row<Code::kInteger, Raw>(row, coding);
        case Code::kFloatKey: return encode_row<Code::kFloatKey, Raw>(row, coding);
        case Code::kNonzero: return encode_row<Code::kNonzero, Raw>(row, coding);
        default:
            if constexpr (sizeof(Raw) < sizeof(W))
                encode_row<Code::kWidened, Raw>(row, coding);
        }
    }

    // A narrower element has filled only the lower half of a 64-bit word.
    template <class W>
    __device__ __noinline__ void encode(Tile<W> &tile) const
    {
        __builtin_assume(__isShared(&tile));
        if (sizeof(W) == 4 || coding.width == 8)
            encode_row<W>(tile.own_row());
        else
            encode_row<uint32_t>(tile.own_row());
        __syncwarp();
    }
};

// The output of a tile kernel.
struct Target {
    char *data;
    Layout layout;
    int width;

    static Target of(const lks_array &view)
    {
        return {static_cast<char *>(view.data), Layout(view), lks_width(view.type)};
    }

    __device__ char *address_of(int64_t position) const
    {
        return data + layout.offset_of(position);
    }

    template <class W>
    __device__ __noinline__ void store(Tile<W> &tile, Window window, const Coding &coding) const
    {
        __builtin_assume(__isShared(&tile));
        char *const to = data + window.offset;
        if (coding.changes_results()) {
            __syncwarp();
#pragma unroll 4
            for (int row = 0; row < kLanes; row++)
                tile.own_column(row) = coding.decode(tile.own_column(row));
        }
        __syncwarp();
        with_narrower<W>(width, [&](auto raw) {
            using Raw = decltype(raw);
            layout.visit(window.sweep, [&](int64_t offset, int i) {
                __stcs(reinterpret_cast<Raw *>(to + offset), Raw(tile[window.slot + i]));
            });
        });
    }

    template <class W>
    __device__ void store(Tile<W> &tile, int64_t first, int count, const Coding &coding) const
    {
        if (width != sizeof(W) || !layout.is_contiguous(sizeof(W)) || coding.changes_results())
            return store(tile, run_of(first, count), coding);
        W *const to = reinterpret_cast<W *>(data) + first + lane_id();
        __syncwarp();
        for_each_row(count, [&](int row) { __stcs(to + row * kLanes, tile.own_column(row)); });
    }
};

} // namespace lks
