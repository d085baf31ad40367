// Finding the addresses of logical positions in a strided view.
#pragma once

#include "core/types.h"

#include <stdlib.h>

namespace lks
{

constexpr int kTileSize = 1024, kLongestSweep = 1 << 14;

// Takes the index along an axis of that extent off a position.
__device__ inline int64_t peel(int64_t *position, int64_t extent)
{
    const int64_t outer = uint64_t(*position) / uint64_t(extent);
    const int64_t index = *position - outer * extent;
    *position = outer;
    return index;
}

// A thread's part in a visit to `count` <= kLongestSweep positions from `first` on: numbers
// `start`, `start + step` and so on among them.
struct Sweep {
    int64_t first;
    int count, start, step;
};

// The axes run from the innermost outward, and strides count bytes.
class Layout
{
public:
    Layout() = default;

    explicit Layout(const lks_array &view) { put_outside(view); }

    // Gives the layout more axes, in front of those that it has.
    void put_outside(const lks_array &view)
    {
        for (int axis = view.rank - 1; axis >= 0; axis--) {
            const int64_t extent = view.shape[axis];
            if (extent <= 1)
                continue;
            const int64_t bytes = view.stride[axis] * lks_width(view.type);
            if (rank > 0 && bytes == shape[rank - 1] * stride[rank - 1]) {
                shape[rank - 1] *= extent;
            } else {
                shape[rank] = extent;
                stride[rank++] = bytes;
            }
        }
        for (int axis = 0; axis < kCarries && axis < rank - 1; axis++) {
            reciprocal[axis] = lks_divide_up(int64_t(1) << 32, lks_min(shape[axis], kReach));
            jump[axis] = stride[axis + 1] - shape[axis] * stride[axis];
        }
    }

    __host__ __device__ bool is_contiguous(int width) const
    {
        return rank == 0 || (rank == 1 && stride[0] == width);
    }

    // Whether the elements' neighbours in memory lie along some outer axis.
    bool is_transposed() const
    {
        for (int axis = 1; axis < rank; axis++)
            if (stride[axis] != 0 && llabs(stride[axis]) < llabs(stride[0]))
                return true;
        return false;
    }

    // The bytes from the first element to the last, if addresses rise with positions; else 0.
    int64_t forward_span() const
    {
        int64_t span = 0;
        for (int axis = 0; axis < rank; axis++) {
            if (stride[axis] <= span)
                return 0;
            span += (shape[axis] - 1) * stride[axis];
        }
        return span;
    }

    __device__ int64_t offset_of(int64_t position) const
    {
        int64_t offset = 0;
        int axis = 0;
#pragma unroll 1
        for (; axis < rank - 1; axis++)
            offset += peel(&position, shape[axis]) * stride[axis];
        return offset + position * stride[axis];
    }

    // Calls f(offset, number) for each position of the sweep. Only the first position costs
    // divisions: from there, an offset follows from the carries out of the innermost axes, and
    // those are quotients of small numbers.
    template <class F>
    __device__ void visit(Sweep sweep, F f) const
    {
        unsigned index[kCarries] = {};
        int64_t rest = sweep.first, origin = 0;
        unsigned carry = sweep.count - 1;
        int carries = 0; // how many axes the sweep leaves
#pragma unroll 1
        for (int axis = 0; axis < rank - 1; axis++) {
            const int64_t at = peel(&rest, shape[axis]);
            origin += at * stride[axis];
            if (axis == kCarries)
                carries += at + carry >= shape[axis];
            if (axis >= kCarries)
                continue;
            // Of a long axis, only the distance to its end matters.
            const unsigned shortened = lks_max(0, at - lks_max(0, shape[axis] - kReach));
#pragma unroll
            for (int known = 0; known < kCarries; known++)
                if (known == axis)
                    index[known] = shortened;
            carry = __umulhi(shortened + carry, reciprocal[axis]);
            carries += carry != 0;
        }
        origin += rest * stride[rank > 0 ? rank - 1 : 0];

        if (carries == 0) {
            visit_near<0>(sweep, origin, index, f);
        } else if (carries == 1) {
            visit_near<1>(sweep, origin, index, f);
        } else if (carries <= kCarries) {
            visit_near<kCarries>(sweep, origin, index, f);
        } else {
#pragma unroll 1
            for (int i = sweep.start; i < sweep.count; i += sweep.step)
                f(offset_of(sweep.first + i), i);
        }
    }

private:
    static constexpr int kCarries = 3, kReach = 2 * kLongestSweep;

    template <int CARRIES, class F>
    __device__ void visit_near(Sweep sweep, int64_t origin, const unsigned *index, F f) const
    {
        const uint32_t reciprocals[kCarries] = {reciprocal[0], reciprocal[1], reciprocal[2]};
        const int64_t jumps[kCarries] = {jump[0], jump[1], jump[2]}, step = sweep.step * stride[0];
        const auto take = [&](int i) {
            int64_t offset = origin;
            unsigned carry = i;
#pragma unroll
            for (int axis = 0; axis < kCarries; axis++)
                if (axis < CARRIES) {
                    carry = __umulhi(index[axis] + carry, reciprocals[axis]);
                    offset += carry * jumps[axis];
                }
            f(offset, i);
            origin += step;
        };
        constexpr int kGroup = CARRIES == 0 ? 8 : CARRIES == 1 ? 4 : 2;
        origin += sweep.start * stride[0];
        int i = sweep.start;
#pragma unroll 1
        for (; i + (kGroup - 1) * sweep.step < sweep.count; i += kGroup * sweep.step)
#pragma unroll
            for (int k = 0; k < kGroup; k++)
                take(i + k * sweep.step);
#pragma unroll 1
        for (; i < sweep.count; i += sweep.step)
            take(i);
    }

    int rank = 0;
    uint32_t reciprocal[kCarries] = {}; // 2^32 over the extent or kReach; 0 for the outermost axis
    int64_t jump[kCarries] = {};        // what a carry out of the axis adds to an offset
    int64_t shape[LKS_MAX_RANK] = {}, stride[LKS_MAX_RANK] = {};
};

} // namespace lks
