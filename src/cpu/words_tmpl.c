/* Sorts 32-bit words that lie in the cache. A few go through a sorting network. More take a
 * quicksort where vectors can partition them, and a radix sort elsewhere. */
#include "cpu/memory.h"
#include "cpu/sort_kernels.h"
#include "cpu/vector_tmpl.h"

#include "cpu/network_tmpl.h"

enum { NETWORK = MOST_ROWS * LANES };

/* load_first() and store_first() take 0 to LANES words. A load pads them with the highest, and may
 * read a whole vector. Where no instruction does that, a mask does. */
#if !defined __x86_64__ || VECTOR_BYTES < 64
LKS_INLINE vector_bits lanes_before(int64_t count)
{
    typedef int32_t numbers __attribute__((vector_size(VECTOR_BYTES)));
    return (vector_bits)((numbers){EACH_LANE(LANE_PLUS, 0)} < (int32_t)count);
}

LKS_INLINE vector load_first(const elem *from, int64_t count)
{
    return load(from) | ~lanes_before(count);
}
#endif

#if defined __x86_64__ && VECTOR_BYTES > 16
#include "cpu/x86/words_tmpl.h"
#else
LKS_INLINE void store_first(elem *to, vector v, int64_t count)
{
    elem lanes[LANES];
    store(lanes, v);
    for (int i = 0; i < LANES; i++)
        if (i < count)
            to[i] = lanes[i];
}
#endif

LKS_INLINE int64_t words_in_row(int64_t n, int64_t row)
{
    return lks_min(lks_max(n - row * LANES, 0), LANES);
}

/* For n words that fill at least half of the 2^levels vectors, unless those are two. */
LKS_INLINE void sort_in_vectors(const elem *words, int64_t n, elem *sorted, int levels)
{
    const int rows = 1 << levels, full = levels > 1 ? rows / 2 : 0;
    vector v[MOST_ROWS];
    UNROLL
    for (int64_t i = 0; i < rows; i++)
        v[i] = i < full ? load(words + i * LANES)
                        : load_first(words + lks_min(i * LANES, n), words_in_row(n, i));
    sort_vectors(v, levels);
    UNROLL
    for (int64_t i = 0; i < rows; i++) {
        if (i < full)
            store(sorted + i * LANES, v[i]);
        else
            store_first(sorted + lks_min(i * LANES, n), v[i], words_in_row(n, i));
    }
}

static void sort_few(const elem *words, int64_t n, elem *sorted)
{
    if (n <= 2 * LANES)
        sort_in_vectors(words, n, sorted, 1);
    else if (n <= 4 * LANES)
        sort_in_vectors(words, n, sorted, 2);
    else if (n <= 8 * LANES)
        sort_in_vectors(words, n, sorted, 3);
    else
        sort_in_vectors(words, n, sorted, 4);
}

/* Spread over the sort, these keep memory busy while the processor is. */
LKS_INLINE void take_hints(const struct word_room *room, int64_t first, int64_t n)
{
    for (int i = 0; room->hints && i < HINTS; i++) {
        const struct hint hint = room->hints[i];
        lks_prefetch_far(hint.memory, first * hint.width, n * hint.width);
    }
}

#ifdef HAVE_PARTITION
#include "cpu/quicksort_tmpl.h"
#else
#include "cpu/radix_tmpl.h"
#endif

words_kernel KERNEL(words);
void KERNEL(words)(const struct word_room *room, int64_t n, int64_t length, uint32_t high)
{
    for (struct word_room row = *room; n > 0; n -= length) {
        if (length <= NETWORK) {
            take_hints(room, row.sorted - room->sorted, length);
            sort_few(row.words, length, row.sorted);
        } else {
            sort_many(&row, length, high);
        }
        row.words += length;
        row.sorted += length;
    }
}
