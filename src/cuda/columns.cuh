// Lines that lie side by side in memory, as the columns of a matrix do.
#pragma once

#include "cuda/launch.cuh"
#include "cuda/tile.cuh"

namespace lks
{

// `in` and `out` are the first column; the others lie at the offsets of `_across`.
struct ColumnJob {
    Plan plan;
    bool exclusive;
    bool splits_sectors; // a scan's rows of output do not all start at multiples of 32 bytes
    int64_t count, length;
    int64_t touching; // how many columns follow each other at one distance
    Source in;
    Target out;
    Layout in_across, out_across;
};

lks_status reduce_columns(const Queue &queue, const ColumnJob &job);
lks_status scan_columns(const Queue &queue, const ColumnJob &job);

} // namespace lks
