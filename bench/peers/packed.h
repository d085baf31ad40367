// A 32-bit key above its position, in one word. Any sort of these words is a stable sort of the
// keys.
#ifndef LKS_BENCH_PACKED_H
#define LKS_BENCH_PACKED_H

#include "peer.h"

#include <omp.h>

#include <algorithm>
#include <cstring>

// Packs and unpacks a problem's keys so that the words rise in the order that it asks for.
class Packing
{
public:
    explicit Packing(const problem *p)
        : in(data<const uint32_t>(p, IN)),
          values(p->row->payload == PAIRS ? data<const uint32_t>(p, VALUES) : nullptr),
          out(data<uint32_t>(p, OUT)), payload(data<uint32_t>(p, PAYLOAD)),
          magnitude(p->row->type == LKS_F32 ? 0x7fffffff : 0),
          flip((p->row->type == LKS_F32 ? 0x80000000 : 0) ^ (p->row->kind == TOP_K ? ~0U : 0))
    {
    }

    // The word of the key at `position` in the line that begins with key `start`.
    uint64_t word(int64_t start, int64_t position) const
    {
        return uint64_t(unfold(in[start + position]) ^ flip) << 32 | uint64_t(position);
    }

    void pack(int64_t start, int64_t first, int64_t last, uint64_t *words) const
    {
        const Packing local = *this;
        for (int64_t i = first; i < last; i++)
            words[i - first] = local.word(start, i);
    }

    // Writes the outputs from entry `at` on.
    void unpack(const uint64_t *words, int64_t count, int64_t at) const
    {
        const Packing local = *this;
        for (int64_t i = 0; i < count; i++) {
            out[at + i] = local.unfold(uint32_t(words[i] >> 32) ^ local.flip);
            payload[at + i] = values ? values[uint32_t(words[i])] : uint32_t(words[i]);
        }
    }

private:
    // Turns the order of negative floats around. It is its own inverse.
    uint32_t unfold(uint32_t bits) const
    {
        return bits ^ (uint32_t(int32_t(bits) >> 31) & magnitude);
    }

    const uint32_t *in, *values;
    uint32_t *out, *payload;
    uint32_t magnitude, flip;
};

// Writes the first k entries of each line. Threads take whole lines, or else shares of the only
// one. keep(start, first, last, words) leaves the k least words of those positions of a line at the
// front of `words`, which has room for all. finish(words, count) puts the k least of `count` in
// order.
template <class Keep, class Finish>
bool order_lines(const problem *p, int64_t k, Keep keep, Finish finish)
{
    const Packing packing(p);
    const int64_t length = line_length(p->row), lines = line_count(p->row);
    uint64_t *const scratch = static_cast<uint64_t *>(p->scratch);
    const int64_t shares = std::min<int64_t>(omp_get_max_threads(), lines > 1 ? lines : length / k);
#pragma omp parallel for
    for (int64_t s = 0; s < shares; s++) {
        uint64_t *words = scratch + p->row->n * s / shares;
        if (lines == 1)
            keep(0, length * s / shares, length * (s + 1) / shares, words);
        else
            for (int64_t line = lines * s / shares; line < lines * (s + 1) / shares; line++) {
                keep(line * length, 0, length, words);
                finish(words, k);
                packing.unpack(words, k, line * k);
            }
    }
    if (lines == 1) {
        for (int64_t s = 1; s < shares; s++)
            std::memmove(scratch + s * k, scratch + length * s / shares, k * sizeof *scratch);
        finish(scratch, shares * k);
        packing.unpack(scratch, k, 0);
    }
    return true;
}

#endif
