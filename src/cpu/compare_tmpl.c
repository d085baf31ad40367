/* Blocks with the same bits are only read. The others are measured while they are in the cache, in
 * a loop without branches that the compiler can vectorise. */
#include "cpu/vector_tmpl.h"

#include "core/difference.h"
#include "core/difference_tmpl.h"
#include "cpu/memory.h"

enum { BLOCK_BYTES = 512, BLOCK = BLOCK_BYTES / sizeof(elem) };

LKS_INLINE bool are_same_blocks(const elem *a, const elem *b)
{
    vector_bits flipped = {0};
    UNROLL
    for (int i = 0; i < BLOCK; i += LANES)
        flipped |= (vector_bits)load(a + i) ^ (vector_bits)load(b + i);
    uint64_t words[VECTOR_BYTES / 8], any = 0;
    memcpy(words, &flipped, sizeof words);
    for (size_t i = 0; i < LKS_COUNT_OF(words); i++)
        any |= words[i];
    return any == 0;
}

/* Of n <= BLOCK elements from `begin` on. It looks for the first only if there is none so far. */
LKS_INLINE lks_difference measure(lks_difference so_far, const elem *a, const elem *b,
                                  int64_t begin, int64_t n)
{
    elem_bits most_steps = 0;
    uint16_t count = 0;
    int64_t widest_gap = 0, first = so_far.first;
    for (int64_t i = begin; i < begin + n; i++) {
        const elem_bits steps = steps_between(a[i], b[i]);
        count += steps != 0;
        most_steps = steps > most_steps ? steps : most_steps;
        widest_gap = lks_max(widest_gap, gap_between(a[i], b[i]));
    }
    if (first < 0 && count > 0)
        for (first = begin; steps_between(a[first], b[first]) == 0;)
            first++;
    return lks_merge_differences(so_far, difference_of(count, first, most_steps, widest_gap));
}

compare_kernel KERNEL(compare);
lks_difference KERNEL(compare)(const struct compare_task *task, int64_t begin, int64_t end)
{
    const elem *a = task->a, *b = task->b;
    lks_difference difference = lks_no_difference();
    for (; begin + BLOCK <= end; begin += BLOCK) {
        lks_prefetch_far(a + begin, 2 * PREFETCH_BYTES, BLOCK_BYTES);
        lks_prefetch_far(b + begin, 2 * PREFETCH_BYTES, BLOCK_BYTES);
        if (!are_same_blocks(a + begin, b + begin))
            difference = measure(difference, a, b, begin, BLOCK);
    }
    return measure(difference, a, b, begin, end - begin);
}
