// Adds a tile's sums to C. Each warp passes its own through shared memory, a band of rows at a
// time, so that it reads and writes whole lines of C however those are aligned.
#pragma once

#include "cuda/matmul.cuh"
#include "cuda/matmul_tiles.cuh"

namespace lks
{

template <class Tile>
class Output
{
    using T = typename Tile::Value;
    static constexpr int kRows = Tile::kBandRows, kColumns = Tile::kWarpColumns;
    using Band = Slab<T, kColumns, kRows, false, sizeof(T) == 4 ? 4 : 8>;

    template <int V>
    static __device__ void move(T *to, const T *from)
    {
        using Piece = std::conditional_t<V == 1, T, Vector<T>>;
        *reinterpret_cast<Piece *>(to) = *reinterpret_cast<const Piece *>(from);
    }

    // Goes through a band in rounds, whose loads are all in flight together. Only a WHOLE band
    // moves in vectors.
    template <bool WHOLE>
    static __device__ void write(Band &band, const Update<T> &update, T *c, int64_t stride,
                                 int rows, int columns)
    {
        constexpr int V = WHOLE ? Vector<T>::kSize : 1;
        constexpr int kAcross = kColumns / V < kLanes ? kColumns / V : kLanes;
        constexpr int kDown = kLanes / kAcross, kPerRow = kColumns / V / kAcross;
        constexpr int kRoundRows = kRows / 2, kPieces = kRoundRows / kDown * kPerRow;
        const int column = lane_id() % kAcross * V;
#pragma unroll 1
        for (int row = lane_id() / kAcross; row < min(rows, kRows); row += kRoundRows) {
            const auto each_inside = [&](auto f) {
                T *line = afresh(c + row * stride + column);
                unrolled<kPieces>([&](int i) {
                    const int down = i / kPerRow * kDown, along = i % kPerRow * kAcross * V;
                    if (WHOLE || (down < rows - row && along < columns - column))
                        f(i, line + along);
                    if ((i + 1) % kPerRow == 0)
                        line += kDown * stride;
                });
            };
            alignas(16) T sums[kPieces][V], values[kPieces][V] = {};
            const auto each_value = [&](auto f) {
                unrolled<kPieces * V>([&](int i) {
                    values[i / V][i % V] =
                        f(values[i / V][i % V], sums[i / V][(i ^ Tile::kSwap % V) % V]);
                });
            };
            unrolled<kPieces>([&](int i) {
                move<V>(sums[i], &band.at((WHOLE ? column : column ^ Tile::kSwap) +
                                              i % kPerRow * kAcross * V,
                                          row + i / kPerRow * kDown));
            });
            if (update.reads_c()) {
                each_inside([&](int i, const T *at) { move<V>(values[i], at); });
                each_value([&](T old, T) { return update.scaled(old); });
            } else {
                each_value([&](T, T) { return update.scaled(0); });
            }
            each_value([&](T scaled, T sum) { return update.finish(update.add(sum, scaled)); });
            each_inside([&](int i, T *at) {
                if constexpr (WHOLE)
                    stream_vector(at, reinterpret_cast<Vector<T> &>(values[i]));
                else
                    *at = values[i][0];
            });
        }
    }

public:
    static constexpr size_t kSharedBytes = Tile::kWarps * sizeof(Band);

    // C has `rows` and `columns` from the tile's corner `c` on, up to the tile's own.
    static __device__ void add(Tile &tile, const Update<T> &update, T *c, int64_t stride, int rows,
                               int columns)
    {
        constexpr int V = Vector<T>::kSize;
        Band &band = aligned_shared<Band>()[warp_id()];
        const bool aligned = is_vector_aligned(c) && stride % V == 0;
        c += Tile::warp_row() * stride + Tile::warp_column();
        rows -= Tile::warp_row();
        columns -= Tile::warp_column();
#pragma unroll 1
        for (int i = 0; i < Tile::kWarpRows / kRows; i++, c += kRows * stride, rows -= kRows) {
#pragma unroll
            for (int known = 0; known < Tile::kWarpRows / kRows; known++)
                if (known == i)
                    tile.each_vector(known, [&](int row, int column, const T *sums) {
                        Vector<T> vector;
#pragma unroll
                        for (int j = 0; j < V; j++)
                            vector.at[j ^ Tile::kSwap] = sums[j];
                        reinterpret_cast<Vector<T> &>(band.at(column, row)) = vector;
                    });
            __syncwarp();
            if (aligned && rows >= kRows && columns >= kColumns)
                write<true>(band, update, c, stride, rows, columns);
            else
                write<false>(band, update, c, stride, rows, columns);
            __syncwarp();
        }
    }
};

} // namespace lks
