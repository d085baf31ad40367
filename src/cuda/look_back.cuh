// How the tiles of a single-pass scan learn their prefixes.
//
// Each tile publishes its node. The last tile of every 32 also publishes the node over those, and
// so on up. A tile's prefix is then a fold of at most 31 nodes from each level, which is the
// contract's order. No tile waits for another's prefix, so there is no chain of waits.
#pragma once

#include "cuda/launch.cuh"
#include "cuda/memory.cuh"
#include "cuda/tree.cuh"

namespace lks
{

// Run by a whole block. Tickets go out in the order that blocks start, so those that a block waits
// for are running. Without a counter, nobody waits. The last ticket puts the counter back to 0.
__device__ inline unsigned take_ticket(unsigned *counter)
{
    __shared__ unsigned ticket;
    if (!counter)
        return blockIdx.x;
    if (threadIdx.x == 0)
        ticket = atomicInc(counter, gridDim.x - 1);
    __syncthreads();
    return ticket;
}

// A node in a workspace's tagged words. Each carries 32 of its bits, so no fence is needed.
template <class T>
struct alignas(sizeof(T) > 4 ? 16 : 8) Slot {
    static constexpr int kWords = sizeof(T) > 4 ? sizeof(T) / 4 : 1;
    uint64_t words[kWords];

    __device__ void publish(T node, uint32_t tag)
    {
        uint32_t halves[kWords] = {};
        memcpy(halves, &node, sizeof node);
        const auto word = [&](int i) { return uint64_t(tag) << 32 | halves[i]; };
        if constexpr (kWords == 1) {
            asm volatile("st.relaxed.gpu.global.b64 [%0], %1;" ::"l"(words), "l"(word(0)));
        } else {
#pragma unroll
            for (int i = 0; i < kWords; i += 2)
                asm volatile("st.relaxed.gpu.global.v2.b64 [%0], {%1, %2};" ::"l"(words + i),
                             "l"(word(i)), "l"(word(i + 1)));
        }
    }

    // Whether the node is there yet.
    __device__ bool read(T *node, uint32_t tag) const
    {
        uint64_t seen[kWords];
        if constexpr (kWords == 1) {
            asm volatile("ld.relaxed.gpu.global.b64 %0, [%1];" : "=l"(seen[0]) : "l"(words));
        } else {
#pragma unroll
            for (int i = 0; i < kWords; i += 2)
                asm volatile("ld.relaxed.gpu.global.v2.b64 {%0, %1}, [%2];"
                             : "=l"(seen[i]), "=l"(seen[i + 1])
                             : "l"(words + i));
        }
        uint32_t halves[kWords];
        bool ready = true;
#pragma unroll
        for (int i = 0; i < kWords; i++) {
            halves[i] = seen[i];
            ready &= seen[i] >> 32 == tag;
        }
        memcpy(node, halves, sizeof *node);
        return ready;
    }

    __device__ T await(uint32_t tag) const
    {
        T node;
        while (!read(&node, tag)) {
        }
        return node;
    }
};

// Tile number `index` of a sequence. Several sequences share the slots if their tiles but the last
// are numbered apart, from each one's `origin` on.
struct TilePlace {
    unsigned index;
    int64_t origin;
    bool is_last;
};

template <class T>
class LookBack
{
public:
    // Without this call, each tile must be the only one of its sequence.
    lks_status prepare(const Queue &queue, int64_t tiles, size_t spare_bytes = 0)
    {
        if (tiles >> kLaneBits * kLevels)
            return LKS_REFUSE("the scan needs %lld tiles, too many for a GPU", (long long)tiles);
        int count = kLanes; // the first slot tells whether the scan is abandoned
        for (int level = 0; level < kLevels; level++) {
            first[level] = count;
            count += (tiles >> kLaneBits * level) / kLanes * kLanes + kLanes;
        }
        return queue.workspace(count * sizeof(Slot<T>), spare_bytes, &scratch);
    }

    // Scratch for the caller.
    void *spare() const { return scratch.plain; }

    __device__ unsigned take_ticket() const { return lks::take_ticket(scratch.counter); }

    // Frees the tiles that wait, when one that they wait for may never come.
    __device__ void abandon() const
    {
        if (slots())
            slots()->publish(T(), scratch.tag);
    }

    // Run by one warp: publishes a tile's node, and finds the prefixes at the tile's two ends.
    // They continue `start`.
    template <class Op, bool MAY_BE_ABANDONED = false>
    __device__ void exchange(TilePlace place, T node, T *before, T *after,
                             T start = Op::identity()) const
    {
        const int lane = lane_id();
        const unsigned tile = place.index, tag = scratch.tag;
        const auto digit = [](unsigned index, int level) {
            return int(index >> kLaneBits * level) % kLanes;
        };
        const auto slot = [&](int level) -> Slot<T> & {
            return slots()[first[level] + (unsigned(place.origin) >> kLaneBits * level) +
                           (tile >> kLaneBits * level) / kLanes * kLanes + lane];
        };

        // All levels are asked for at once. Usually only the lowest has to be asked again.
        if (!place.is_last && lane == digit(tile, 0))
            slot(0).publish(node, tag);
        T seen[kLevels] = {};
        bool ready[kLevels];
#pragma unroll
        for (int level = 0; level < kLevels; level++)
            ready[level] = lane >= digit(tile, level) || slot(level).read(&seen[level], tag);

        bool closes = true; // this tile is the last under `node`
#pragma unroll
        for (int level = 0; level < kLevels; level++) {
            if (closes && lane == digit(tile, level)) {
                seen[level] = node;
                if (level > 0 && !place.is_last)
                    slot(level).publish(node, tag);
            }
            for (unsigned tries = 1; !__all_sync(kAllLanes, ready[level]); tries++) {
                ready[level] = ready[level] || slot(level).read(&seen[level], tag);
                if (T unused; MAY_BE_ABANDONED && tries % kPatience == 0)
                    ready[level] |= slots()->read(&unused, tag);
            }
            closes = closes && digit(tile, level) == kLanes - 1;
            if (closes)
                node = LaneTree<Op>(seen[level]).total;
        }

        *before = *after = start;
#pragma unroll
        for (int level = kLevels - 1; level >= 0; level--) {
            if ((tile + 1) >> kLaneBits * level == 0)
                continue;
            const LaneTree<Op> nodes(seen[level]);
            *before = nodes.prefix_at(*before, digit(tile, level));
            *after = nodes.prefix_at(*after, digit(tile + 1, level));
        }
    }

private:
    static constexpr int kLevels = 5, kPatience = 64;

    __device__ Slot<T> *slots() const
    {
        return reinterpret_cast<Slot<T> *>(scratch.tagged);
    }

    workspace scratch = {};
    int first[kLevels] = {}; // each level's first slot
};

} // namespace lks
