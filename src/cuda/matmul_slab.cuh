// How a matmul's operands lie in shared memory.
#pragma once

namespace lks
{

constexpr int kBankRowBytes = 128;

// Copies of vectors run at half speed unless they fill aligned rows of banks.
template <class T>
__device__ T *aligned_shared()
{
    extern __shared__ __align__(kBankRowBytes) char bank_rows[];
    return reinterpret_cast<T *>(bank_rows);
}

// One step of an operand in shared memory. K_INNER says whether k is the contiguous axis. To bring
// neighbouring lines to different banks, there is a GAP after each, or else the parts of a row of
// banks change places, differently in each of SWIZZLE lines.
template <class T, int OUTER, int DEPTH, bool K_INNER, int GAP, int SWIZZLE = 1>
struct Slab {
    using Value = T;
    static constexpr int kOuter = OUTER, kDepth = DEPTH;
    static constexpr bool kKInner = K_INNER;
    static constexpr int kPitch = (K_INNER ? DEPTH : OUTER) + GAP;
    static constexpr int kSwizzled = SWIZZLE > 1 ? kBankRowBytes / sizeof(T) : 1;
    static_assert(kPitch % kSwizzled == 0);

    alignas(16) T elements[(K_INNER ? OUTER : DEPTH) * kPitch];

    // From the element at `origin`, whose coordinates have no bit in common with these.
    static __device__ int offset(unsigned outer, unsigned k, int origin = 0)
    {
        const unsigned line = K_INNER ? outer : k, along = K_INNER ? k : outer;
        return (origin ^ along % kSwizzled ^ line % SWIZZLE * (kSwizzled / SWIZZLE)) +
               int(along / kSwizzled * kSwizzled + line * kPitch);
    }

    __device__ T &at(int outer, int k, int origin = 0)
    {
        return elements[offset(outer, k, origin)];
    }
};

} // namespace lks
