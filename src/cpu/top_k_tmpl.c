/* The passes of a top-k over its keys. */
#include "cpu/marks.h"
#include "cpu/pairs.h"
#include "cpu/rank_tmpl.h"

static void KERNEL(top_k_leaders)(const void *data, int64_t n, int64_t block, uint64_t flip,
                                  void *out)
{
    enum { MOST_AT_ONCE = 1024 / sizeof(elem) }; /* a burst of more prefetches would stall */
    const elem *keys = data;
    elem *leaders = out;
    for (int64_t i = 0; i < n;) {
        elem_bits best = (elem_bits)UINT64_MAX;
        for (const int64_t end = lks_min(i + block, n); i < end;) {
            const int64_t count = lks_min(MOST_AT_ONCE, end - i);
            lks_prefetch(keys + i, lks_lookahead(), count * (int64_t)sizeof(elem));
            for (int64_t j = 0; j < count; j++)
                best = lower_rank(best, rank_of(keys[i + j], (elem_bits)flip));
            i += count;
        }
        *leaders++ = key_of(best, (elem_bits)flip);
    }
}

static struct standing KERNEL(top_k_stand)(const void *data, int64_t n, uint64_t flip, uint64_t cut)
{
    /* Counters as wide as the keys need no conversions, and must not overflow. */
    enum { STEP = sizeof(elem) == 1 ? 192 : 1024 / sizeof(elem) };
    const elem *keys = data;
    struct standing standing = {0};
    for (int64_t first = 0; first < n; first += STEP) {
        if (n - first > STEP)
            lks_prefetch(keys + first, lks_lookahead(), STEP * sizeof(elem));
        elem_bits before = 0, ties = 0;
        for (int64_t i = first; i < lks_min(first + STEP, n); i++) {
            const elem_bits rank = rank_of(keys[i], (elem_bits)flip);
            before += rank < (elem_bits)cut;
            ties += rank == (elem_bits)cut;
        }
        standing.before += (int64_t)before;
        standing.ties += (int64_t)ties;
    }
    return standing;
}

/* Marks which of up to 64 keys from `first` on have a rank up to `last`. */
LKS_INLINE uint64_t mark_up_to(const elem *keys, int64_t first, int64_t end, elem_bits flip,
                               elem_bits last)
{
    if (end < MARKS_PER_WORD) {
        uint64_t marks = 0;
        for (int64_t i = first; i < end; i++)
            marks |= (uint64_t)(rank_of(keys[i], flip) <= last) << (i - first);
        return marks;
    }
    const int64_t start = lks_min(first, end - MARKS_PER_WORD); /* a tail looks back */
    uint8_t wanted[MARKS_PER_WORD];
    for (int j = 0; j < MARKS_PER_WORD; j++)
        wanted[j] = rank_of(keys[start + j], flip) <= last ? UINT8_MAX : 0;
    return lks_marks_of(wanted, MARKS_PER_WORD) >> (first - start);
}

static void KERNEL(top_k_harvest)(const void *data, int64_t begin, int64_t end,
                                  struct harvest *state)
{
    const elem *keys = data;
    struct harvest harvest = *state;
    const elem_bits flip = (elem_bits)harvest.flip, cut = (elem_bits)harvest.cut;
    for (int64_t first = begin; first < end && (harvest.ties > 0 || cut > 0);
         first += MARKS_PER_WORD) {
        if (end - first > MARKS_PER_WORD)
            lks_prefetch(keys + first, lks_lookahead(), MARKS_PER_WORD * sizeof(elem));
        uint64_t marks = cut > 0 ? mark_up_to(keys, first, end, flip, cut - 1) : 0;
        if (harvest.ties > 0) {
            uint64_t ties = mark_up_to(keys, first, end, flip, cut) ^ marks;
            marks |= ties;
            harvest.ties -= __builtin_popcountll(ties);
            for (; harvest.ties < 0; harvest.ties++, ties &= marks)
                marks ^= (uint64_t)1 << (63 - lks_leading_zeros(ties));
        }
        for (; marks; marks &= marks - 1) {
            const int64_t i = first + lks_trailing_zeros(marks);
            memcpy((elem *)harvest.keys + harvest.count, keys + i, sizeof(elem));
            lks_put_position(harvest.positions, harvest.position_width, harvest.count++, i);
        }
    }
    state->ties = harvest.ties;
    state->count = harvest.count;
}

const struct top_k_kernels KERNEL(top_k) = {
    .leaders = KERNEL(top_k_leaders),
    .stand = KERNEL(top_k_stand),
    .harvest = KERNEL(top_k_harvest),
};
