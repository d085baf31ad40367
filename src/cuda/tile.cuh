// A warp's tile: kTileSize words in shared memory, which it fills from any view and any type.
#pragma once

#include "cuda/folds.cuh"
#include "cuda/layout.cuh"
#include "cuda/memory.cuh"

#include <cuda_pipeline.h>

namespace lks
{

// The padding gives a lane that reads its own row of 32 words a bank to itself.
constexpr int kPitch = kLanes + 1;

template <class W>
struct Tile {
    W words[kLanes * kPitch];

    __device__ W &operator[](unsigned i) { return words[i + i / kLanes]; }
    __device__ W *own_row() { return words + lane_id() * kPitch; }
    __device__ W *own_column() { return words + lane_id(); }
};

// Which elements of a view a tile holds: a sweep from `offset` bytes into the data, which lies in
// the words from `slot` on, `pitch` apart, with one of padding after every 2^32 / `spread`.
struct Window {
    Sweep sweep;
    int64_t offset;
    int slot, pitch = 1;
    uint32_t spread = 1U << (32 - kLaneBits);

    __device__ int slot_of(int i) const { return slot + i * pitch + __umulhi(i, spread); }
};

// Positions [first, first + count), in order.
__device__ inline Window run_of(int64_t first, int count)
{
    return {{first, count, lane_id(), kLanes}, 0, 0};
}

// Calls f(rows, word, element) on groups of rows of a contiguous run, with this lane's first word
// and element in the group. The others lie at constant distances.
template <class W, class E, class F>
__device__ void for_each_group(Tile<W> &tile, E *elements, int count, F f)
{
    constexpr int kRows = 8;
    W *word = tile.own_column();
    elements += lane_id();
    __syncwarp();
#pragma unroll 1
    for (; count >= kRows * kLanes; count -= kRows * kLanes) {
        f(std::integral_constant<int, kRows>(), word, elements);
        word += kRows * kPitch;
        elements += kRows * kLanes;
    }
#pragma unroll 1
    for (; count > lane_id(); count -= kLanes, word += kPitch, elements += kLanes)
        f(std::integral_constant<int, 1>(), word, elements);
}

// The input of a tile kernel.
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
    __device__ void request(W *words, Window window) const
    {
        const char *const from = data + window.offset;
        __syncwarp();
        with_narrower<W>(coding.width, [&](auto raw) {
            using Raw = decltype(raw);
            layout.visit(window.sweep, [&](int64_t offset, int i) {
                W &word = words[window.slot_of(i)];
                if constexpr (sizeof raw < 4)
                    word = __ldg(reinterpret_cast<const Raw *>(from + offset));
                else
                    __pipeline_memcpy_async(&word, from + offset, sizeof raw);
            });
        });
    }

    // A kernel that has few registers cannot afford a call, and a large one is better off with it.
    template <bool INLINE = false, class W>
    __device__ void request(Tile<W> &tile, int64_t first, int count) const
    {
        if (!is_array_of<W>())
            return INLINE ? request(tile.words, run_of(first, count))
                          : request_run(tile, first, count);
        for_each_group(tile, reinterpret_cast<const W *>(data) + first, count,
                       [](auto rows, W *word, const W *from) {
#pragma unroll
                           for (int r = 0; r < rows.value; r++)
                               __pipeline_memcpy_async(word + r * kPitch, from + r * kLanes,
                                                       sizeof(W));
                       });
    }

    template <class W>
    __device__ bool is_array_of() const
    {
        return coding.width == sizeof(W) && layout.is_contiguous(sizeof(W));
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
        encode(tile.own_row());
    }

    // Of kPitch words.
    template <class W>
    __device__ void encode(W *row) const
    {
        if (coding.code != Code::kBits)
            encode_coded(row);
    }

    template <class W>
    __device__ __noinline__ void request_run(Tile<W> &tile, int64_t first, int count) const
    {
        __builtin_assume(__isShared(&tile));
        request(tile.words, run_of(first, count));
    }

private:
    template <Code CODE, class Raw, class W>
    __device__ static void encode_row(W *row, Coding coding)
    {
#pragma unroll 11
        for (int j = 0; j < kPitch; j++)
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
    __device__ __noinline__ void encode_coded(W *row) const
    {
        __builtin_assume(__isShared(row));
        if (sizeof(W) == 4 || coding.width == 8)
            encode_row<W>(row);
        else
            encode_row<uint32_t>(row);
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

    __host__ __device__ lks_type float_type() const { return width == 4 ? LKS_F32 : LKS_F64; }

    __device__ char *address_of(int64_t position) const
    {
        return data + layout.offset_of(position);
    }

    // Turns a row of folded words into results, which can then be stored.
    template <class W>
    __device__ static void decode(W *row, const Coding &coding)
    {
        if (coding.changes_results())
            decode_coded(row, coding);
    }

    template <class W>
    __device__ void store(const W *words, Window window) const
    {
        char *const to = data + window.offset;
        __syncwarp();
        with_narrower<W>(width, [&](auto raw) {
            using Raw = decltype(raw);
            layout.visit(window.sweep, [&](int64_t offset, int i) {
                __stcs(reinterpret_cast<Raw *>(to + offset), Raw(words[window.slot_of(i)]));
            });
        });
    }

    template <class W>
    __device__ void store(Tile<W> &tile, int64_t first, int count) const
    {
        if (width != sizeof(W) || !layout.is_contiguous(sizeof(W)))
            return store_run(tile, first, count);
        for_each_group(tile, reinterpret_cast<W *>(data) + first, count,
                       [](auto rows, const W *word, W *to) {
                           W words[rows.value];
#pragma unroll
                           for (int r = 0; r < rows.value; r++)
                               words[r] = word[r * kPitch];
#pragma unroll
                           for (int r = 0; r < rows.value; r++)
                               __stcs(to + r * kLanes, words[r]);
                       });
    }

private:
    template <class W>
    __device__ __noinline__ static void decode_coded(W *row, const Coding &original)
    {
        __builtin_assume(__isShared(row));
        const Coding coding = original;
        const auto change = [&](auto f) {
#pragma unroll 11
            for (int j = 0; j < kPitch; j++)
                row[j] = f(row[j]);
        };
        __syncwarp();
        if (coding.code == Code::kFloatKey)
            change([&](W word) { return coding.decode_key(word); });
        else
            change([&](W word) { return coding.decode(word); });
    }

    template <class W>
    __device__ __noinline__ void store_run(Tile<W> &tile, int64_t first, int count) const
    {
        __builtin_assume(__isShared(&tile));
        store(tile.words, run_of(first, count));
    }
};

} // namespace lks
