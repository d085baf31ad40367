// How columns are cut into slabs, one for each block: some rows of a band of columns. A thread owns
// a part of 32 elements of one column.
#pragma once

#include "cuda/columns.cuh"
#include "cuda/look_back.cuh"

namespace lks
{

template <class T>
constexpr int kMostSlabThreads = sizeof(T) == 4 ? 416 : 384;

struct SlabShape {
    int band;
    int parts;        // of a column: a power of two, unless it has just one slab
    int group = band; // threads go across this many columns, then down them, then to the next ones
};

// On an H100, the best blocks have 256 to 350 threads, none of them idle, and read rows of 128
// bytes. Blocks that write parts of one sector slow each other down, so those are made wider if the
// columns are many.
inline SlabShape best_slab_shape(const ColumnJob &job, int word_bytes)
{
    constexpr int kFull = 320, kFullest = 352;
    const int64_t parts = lks_divide_up(job.length, kLanes);
    const int64_t count = job.touching < kLanes ? job.touching : job.count;
    const bool goes_wide = job.splits_sectors && count >= 2048;
    const int narrowest = lks_min(count, goes_wide ? 64 : 16);
    if (parts * count <= kFull) {
        const int groups = lks_min(job.count / count, lks_max(1, 256 / (parts * count)));
        return {int(groups * count), int(parts), int(count)};
    }
    if (parts * narrowest <= kFull) {
        const int widest = lks_min(kFull / parts, 256);
        return {widest & -(widest >= kLanes ? kLanes : narrowest), int(parts)};
    }
    if (goes_wide)
        return count >= 8192 && word_bytes == 4 ? SlabShape{128, 2} : SlabShape{64, 4};
    if (job.splits_sectors && count >= 1024 && word_bytes == 4)
        return {48, 8};

    int band = kLanes, tallest = 8;
    if (count <= (word_bytes == 4 ? 52 : 48))
        band = count;
    else if (8 * (-count & (kLanes - 1)) > count)
        band = lks_divide_up(count, lks_divide_up(count, 44));
    while (2 * band * tallest <= kFullest)
        tallest *= 2;
    return {band, tallest};
}

// One launch's batch of bands.
template <class Op>
struct Slabs : SlabShape {
    using T = typename Op::Value;
    using W = typename Op::Bits;
    int pitch;       // the words from one column to the next in shared memory
    unsigned down;   // slabs in a column
    int digits;      // of the last slab's number
    unsigned across; // blocks side by side
    int64_t first_column = 0;
    workspace scratch = {};

    Slabs(const ColumnJob &job, SlabShape shape) : SlabShape(shape)
    {
        // Neighbouring columns start as many banks apart as a warp has threads in each.
        constexpr int kBanks = 128 / sizeof(W);
        pitch = parts * kPitch +
                ((lks_min(lks_max(1, kBanks / group), parts) - parts * kPitch) & (kBanks - 1));
        down = lks_divide_up(job.length, parts * kLanes);
        digits = down > 1 ? 64 - lks_leading_zeros(down - 1) : 0;
        const int64_t bands = lks_divide_up(job.count, band);
        across = lks_divide_up(bands, lks_divide_up(bands, lks_max(1, fitting_bands(job))));
    }

    // The best shape may give way to narrower and taller slabs, which have fewer entries, and then
    // to smaller ones that fit a block.
    static Slabs plan(const ColumnJob &job, const gpu &gpu)
    {
        Slabs slabs(job, best_slab_shape(job, sizeof(W)));
        while (slabs.band > 1 &&
               slabs.fitting_bands(job) < lks_min(lks_divide_up(job.count, slabs.band), 4))
            slabs = Slabs(job, {slabs.band / 2, slabs.parts * 2});
        while (slabs.band * slabs.parts > kMostSlabThreads<T> ||
               slabs.shared_bytes() > size_t(gpu.shared_bytes))
            slabs = Slabs(job, slabs.band > 1
                                   ? SlabShape{slabs.band / 2, slabs.parts}
                                   : SlabShape{1, int(lks_top_bit(lks_max(slabs.parts - 1, 1)))});
        return slabs;
    }

    __host__ __device__ int64_t columns() const { return int64_t(across) * band; }
    __host__ __device__ int nodes() const { return (parts + digits) * band; }
    size_t shared_bytes() const { return nodes() * sizeof(T) + band * pitch * sizeof(W); }
    int64_t entry_bytes(int64_t columns) const { return (down - 1) * columns * sizeof(Slot<T>); }

    __device__ Slot<T> &entry(unsigned slab, int64_t column) const
    {
        return reinterpret_cast<Slot<T> *>(
            scratch.tagged)[slab * columns() + column - first_column];
    }

private:
    // How many have room for their entries at a time.
    int64_t fitting_bands(const ColumnJob &job) const
    {
        const int64_t spare_bytes = spare_scratch(job.length * job.count * job.in.coding.width);
        return down > 1 ? spare_bytes / entry_bytes(band) : INT32_MAX;
    }
};

} // namespace lks
