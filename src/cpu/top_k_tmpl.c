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

/* Marks which of n <= 64 keys come before the cut, or with `ties` also tie with it. */
LKS_INLINE uint64_t mark_wanted(const elem *keys, int64_t n, elem_bits flip, elem_bits cut,
                                bool ties)
{
    if (!ties && cut == 0)
        return 0;
    const elem_bits last = (elem_bits)(cut - !ties);
    uint8_t wanted[MARKS_PER_WORD] = {0};
    for (int64_t j = 0; j < n; j++)
        wanted[j] = rank_of(keys[j], flip) <= last ? UINT8_MAX : 0;
    return lks_marks_of(wanted, MARKS_PER_WORD);
}

static void KERNEL(top_k_harvest)(const void *data, int64_t begin, int64_t end,
                                  struct harvest *state)
{
    const elem *keys = data;
    struct harvest harvest = *state;
    const elem_bits flip = (elem_bits)harvest.flip, cut = (elem_bits)harvest.cut;
    for (int64_t first = begin; first < end; first += MARKS_PER_WORD) {
        const int64_t n = end - first;
        if (n > MARKS_PER_WORD)
            lks_prefetch(keys + first, PREFETCH_BYTES, MARKS_PER_WORD * sizeof(elem));
        uint64_t marks =
            n >= MARKS_PER_WORD
                ? mark_wanted(keys + first, MARKS_PER_WORD, flip, cut, harvest.ties > 0)
                : mark_wanted(keys + first, n, flip, cut, harvest.ties > 0);
        for (; marks; marks &= marks - 1) {
            const int64_t i = first + lks_trailing_zeros(marks);
            harvest.ties -= rank_of(keys[i], flip) == cut;
            if (harvest.ties < 0 && rank_of(keys[i], flip) == cut)
                continue;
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
