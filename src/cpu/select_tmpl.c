/* Turns a mask into marks, and keeps the marked elements. Where a word has many marks, a table of
 * shuffles takes its elements a group at a time. Where it has few, a loop visits those alone. */
#include "cpu/marks.h"
#include "cpu/memory.h"
#include "cpu/template.h"

/* A mask may hold floats, and so may the input. */
typedef elem any_elem __attribute__((may_alias));

#if defined __x86_64__ && VECTOR_BYTES > 16
#include "cpu/x86/select_tmpl.h"
#else
enum { MANY_MARKS = MARKS_PER_WORD };

/* Called only if every element is marked. */
LKS_INLINE void keep_many(uint64_t word, const any_elem *in, int64_t first, elem *out)
{
    (void)word;
    for (int j = 0; j < MARKS_PER_WORD; j++)
        out[j] = in ? in[j] : (elem)(first + j);
}
#endif

static int64_t KERNEL(select_mark)(const void *data, int64_t n, bool floats, uint64_t *marks)
{
    const any_elem *mask = data;
    const elem magnitude = (elem)-1 >> (sizeof(elem) >= 4 && floats);
    int64_t count = 0, i = 0;
    for (; i + MARKS_PER_WORD <= n; i += MARKS_PER_WORD) {
        lks_prefetch(mask + i, PREFETCH_BYTES, MARKS_PER_WORD * sizeof(elem));
        uint8_t zeros[MARKS_PER_WORD];
        for (int j = 0; j < MARKS_PER_WORD; j++)
            zeros[j] = mask[i + j] & magnitude ? 0 : UINT8_MAX;
        *marks = ~lks_marks_of(zeros, MARKS_PER_WORD);
        count += __builtin_popcountll(*marks++);
    }
    if (i < n) {
        uint64_t word = 0;
        for (int j = 0; j < n - i; j++)
            word |= (uint64_t)((mask[i + j] & magnitude) != 0) << j;
        *marks = word;
        count += __builtin_popcountll(word);
    }
    return count;
}

LKS_INLINE int64_t keep(const uint64_t *marks, int64_t n, const any_elem *in, int64_t first,
                        elem *out)
{
    int64_t count = 0;
    for (int64_t i = 0; i < n; i += MARKS_PER_WORD) {
        uint64_t word = *marks++;
        if (word == 0)
            continue;
        if (in)
            lks_prefetch(in + i, PREFETCH_BYTES, MARKS_PER_WORD * sizeof(elem));
        const int marked = __builtin_popcountll(word);
        if (marked >= MANY_MARKS && i + MARKS_PER_WORD <= n) {
            keep_many(word, in ? in + i : NULL, first + i, out + count);
            count += marked;
            continue;
        }
        for (; word; word &= word - 1) {
            const int64_t at = i + __builtin_ctzll(word);
            out[count++] = in ? in[at] : (elem)(first + at);
        }
    }
    return count;
}

static int64_t KERNEL(select_keep)(const uint64_t *marks, int64_t n, const void *in, int64_t first,
                                   void *out)
{
    return in || sizeof(elem) < 4 ? keep(marks, n, in, 0, out) : keep(marks, n, NULL, first, out);
}

const struct select_kernels KERNEL(select) = {KERNEL(select_mark), KERNEL(select_keep)};
