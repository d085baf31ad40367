// How the tiles of a single-pass scan learn their prefixes.
//
// Each tile publishes its node. The last tile of every 32 also publishes the node over those, and
// so on up. A tile's prefix is then a fold of at most 31 nodes from each level, which is the
// contract's order. No tile waits for another's prefix, so there is no chain of waits.
#pragma once

#include "cuda/launch.cuh"
#include "cuda/tree.cuh"

namespace lks
{

// A node in global memory. Each word carries 32 of its bits and a flag, so no fence is needed.
template <class T>
struct alignas(sizeof(T) == 8 ? 16 : 8) Slot {
    static constexpr int kWords = sizeof(T) == 8 ? 2 : 1;
    static constexpr uint64_t kReady = uint64_t(1) << 32;
    uint64_t words[kWords];

    __device__ void publish(T node)
    {
        const uint64_t bits = Element<T>::to_bits(node);
        const uint64_t low = kReady | uint32_t(bits), high = kReady | bits >> 32;
        if constexpr (kWords == 1)
            asm volatile("st.relaxed.gpu.global.b64 [%0], %1;" ::"l"(words), "l"(low));
        else
            asm volatile("st.relaxed.gpu.global.v2.b64 [%0], {%1, %2};" ::"l"(words), "l"(low),
                         "l"(high));
    }

    // Whether the node is there yet.
    __device__ bool read(T *node) const
    {
        uint64_t low, high = kReady;
        if constexpr (kWords == 1)
            asm volatile("ld.relaxed.gpu.global.b64 %0, [%1];" : "=l"(low) : "l"(words));
        else
            asm volatile("ld.relaxed.gpu.global.v2.b64 {%0, %1}, [%2];"
                         : "=l"(low), "=l"(high)
                         : "l"(words));
        *node = Element<T>::from_bits(high << 32 | uint32_t(low));
        return low & high & kReady;
    }
};

template <class T>
class LookBack
{
public:
    // A lone tile needs no scratch.
    lks_status prepare(const Queue &queue, int64_t tiles)
    {
        if (tiles >> kDigitBits * kLevels)
            return LKS_REFUSE("the scan needs %lld tiles, too many for a GPU", (long long)tiles);
        if (tiles == 1)
            return LKS_OK;
        int count = kLanes; // the ticket counter has cache lines of its own
        for (int level = 0; level < kLevels; level++) {
            first[level] = count;
            count += (tiles >> kDigitBits * level) / kLanes * kLanes + kLanes;
        }
        LKS_TRY(queue.take(count, &slots));
        return queue.zero(slots, count);
    }

    // Tiles are handed out in the order that blocks start, so those waited for are running.
    __device__ unsigned take_ticket() const
    {
        return slots ? atomicAdd(reinterpret_cast<unsigned *>(slots), 1) : 0;
    }

    // Run by one warp: publishes a tile's node, and finds the prefixes at the tile's two ends.
    template <class Op>
    __device__ void exchange(unsigned tile, T node, T *before, T *after) const
    {
        const int lane = lane_id();
        const auto digit = [](unsigned index, int level) {
            return int(index >> kDigitBits * level) % kLanes;
        };
        const auto slot = [&](int level) -> Slot<T> & {
            return slots[first[level] + (tile >> kDigitBits * level) / kLanes * kLanes + lane];
        };

        // All levels are asked for at once. Usually only the lowest has to be asked again.
        if (slots && lane == digit(tile, 0))
            slot(0).publish(node);
        T seen[kLevels] = {};
        bool ready[kLevels];
#pragma unroll
        for (int level = 0; level < kLevels; level++)
            ready[level] = lane >= digit(tile, level) || slot(level).read(&seen[level]);

        bool closes = true; // this tile is the last under `node`
#pragma unroll
        for (int level = 0; level < kLevels; level++) {
            if (closes && lane == digit(tile, level)) {
                seen[level] = node;
                if (level > 0)
                    slot(level).publish(node);
            }
            while (!__all_sync(kAllLanes, ready[level]))
                ready[level] = ready[level] || slot(level).read(&seen[level]);
            closes = closes && digit(tile, level) == kLanes - 1;
            if (closes)
                node = LaneTree<Op>(seen[level]).total;
        }

        *before = *after = Op::identity();
#pragma unroll
        for (int level = kLevels - 1; level >= 0; level--) {
            if ((tile + 1) >> kDigitBits * level == 0)
                continue;
            const LaneTree<Op> nodes(seen[level]);
            *before = nodes.prefix_at(*before, digit(tile, level));
            *after = nodes.prefix_at(*after, digit(tile + 1, level));
        }
    }

private:
    static constexpr int kDigitBits = 5, kLevels = 5;
    Slot<T> *slots = nullptr;
    int first[kLevels] = {}; // each level's first slot
};

} // namespace lks
