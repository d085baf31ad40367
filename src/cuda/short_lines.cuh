// Many short lines, whether they are rows or columns.
#pragma once

#include "cuda/launch.cuh"
#include "cuda/tile.cuh"

namespace lks
{

// Lengths lie below these.
constexpr int kShortColumn = 16;
template <bool SCAN>
constexpr int kShortRow = SCAN ? 64 : 128;
constexpr int kShortExactColumn = 33, kShortExactRow = 64; // of sums that are not partials

// The order in which a warp goes through memory. Neighbouring lanes take neighbouring elements.
enum class Order {
    kRows,   // one sweep of all lines
    kBands,  // a sweep down each 32 columns
    kLayers, // a sweep across the columns for each of their few positions
};

// `in` and `out` are the first sweep, and the others lie at the offsets of `_starts`. A reduction's
// `out` has a position for each line.
struct ShortLinesJob {
    Plan plan;
    Order order;
    bool exclusive;
    int64_t count;
    int length;
    Source in;
    Target out;
    Layout in_starts, out_starts;
};

lks_status reduce_short_lines(const Queue &queue, const ShortLinesJob &job);
lks_status sum_short_lines_exactly(const Queue &queue, const ShortLinesJob &job);
lks_status scan_short_lines(const Queue &queue, const ShortLinesJob &job);

} // namespace lks
