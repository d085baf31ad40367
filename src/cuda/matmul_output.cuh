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
    struct alignas(V * sizeof(T)) Piece {
        T at[V];
    };

    // A round's loads come before its stores, so that they are in flight together.
    template <int V>
    static __device__ void write(Band &band, const Update<T> &update, T *c, int64_t stride,
                                 int rows, int columns)
    {
        constexpr int kAcross = kColumns / V < kLanes ? kColumns / V : kLanes;
        constexpr int kDown = kLanes / kAcross, kPerRow = kColumns / V / kAcross;
        constexpr int kRoundRows = kRows / 2 < kDown ? kDown : kRows / 2;
        constexpr int kPieces = kRoundRows / kDown * kPerRow;
        const int column = lane_id() % kAcross * V;
#pragma unroll 1
        for (int row = lane_id() / kAcross; row < min(rows, kRows); row += kRoundRows) {
            const auto each_piece = [&](auto f) {
                T *line = afresh(c + row * stride + column);
#pragma unroll
                for (int i = 0; i < kPieces; i++) {
                    const int down = i / kPerRow * kDown, along = i % kPerRow * kAcross * V;
                    f(i, down < rows - row && along < columns - column,
                      reinterpret_cast<Piece<V> *>(line + along),
                      reinterpret_cast<Piece<V> &>(
                          band.at((V == 1 ? column ^ Tile::kSwap : column) + along, row + down)));
                    if ((i + 1) % kPerRow == 0)
                        line += kDown * stride;
                }
            };
            Piece<V> old[kPieces];
            if (update.reads_c())
                each_piece([&](int i, bool inside, const Piece<V> *at, const Piece<V> &) {
                    old[i] = inside ? *at : Piece<V>();
#pragma unroll
                    for (T &value : old[i].at)
                        value = update.scaled(value);
                });
            else
#pragma unroll
                for (int i = 0; i < kPieces * V; i++)
                    old[i / V].at[i % V] = update.scaled(0);
            each_piece([&](int i, bool inside, Piece<V> *at, Piece<V> sums) {
                Piece<V> result;
#pragma unroll
                for (int j = 0; j < V; j++)
                    result.at[j] =
                        update.finish(update.add(sums.at[(j ^ Tile::kSwap) % V], old[i].at[j]));
                if (inside)
                    *at = result;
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
        const bool in_vectors = is_vector_aligned(c) && (stride | columns) % V == 0;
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
            if (in_vectors)
                write<V>(band, update, c, stride, rows, columns);
            else
                write<1>(band, update, c, stride, rows, columns);
            __syncwarp();
        }
    }
};

} // namespace lks
