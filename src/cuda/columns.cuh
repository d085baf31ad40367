// Lines that lie side by side in memory, as the columns of a matrix do.
//
// A warp's tile holds a band of columns, one after the other, so that each lane owns 32 elements of
// one column. A narrow band is as much taller.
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
    int band;      // columns in a band
    int band_bits; // a tile has room for 2^band_bits columns
    Source in;
    Target out;
    Layout in_across, out_across;

    void set_band(int columns)
    {
        band = columns;
        band_bits = columns > 1 ? 64 - lks_leading_zeros(columns - 1) : 0;
    }

    // The scratch that the job may take.
    int64_t spare_bytes() const { return (2 << 20) + length * in.coding.width * count / 100; }

    __host__ __device__ int64_t bands() const { return lks_divide_up(count, band); }
    __host__ __device__ int tile_rows() const { return kTileSize >> band_bits; }
    __host__ __device__ int column_lanes() const { return kLanes >> band_bits; }

    // Column `place` of a band, or -1.
    __device__ int64_t column_at(int64_t band_index, int place) const
    {
        const int64_t column = band_index * band + place;
        return place < band && column < count ? column : -1;
    }

    // The place of the column, and the row within a tile, at which this lane's own words start.
    __device__ int own_place() const { return lane_id() >> (kLaneBits - band_bits); }
    __device__ int own_row() const { return (lane_id() & (column_lanes() - 1)) * kLanes; }

    // The tile of a band from `row` on. In memory, neighbouring lanes take neighbouring columns.
    __device__ Window window(const Layout &across, int64_t band_index, int64_t row) const
    {
        const int place = lane_id() & ((1 << band_bits) - 1);
        const int64_t column = column_at(band_index, place);
        const int rows = lks_max(0, lks_min(length - row, tile_rows()));
        return {{row, rows, column < 0 ? rows : lane_id() >> band_bits, column_lanes()},
                across.offset_of(lks_max(column, 0)),
                place * column_lanes() * kPitch};
    }

    // Of a reduction.
    __device__ char *result_of(int64_t column) const
    {
        return out.data + out_across.offset_of(column);
    }
};

lks_status reduce_columns(const Queue &queue, const ColumnJob &job);
lks_status sum_columns_exactly(const Queue &queue, ColumnJob job);
lks_status scan_columns(const Queue &queue, const ColumnJob &job);

} // namespace lks
