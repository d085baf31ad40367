/* Packs lines of a factor into strips of `width` lines, in which the entries for one k are
 * neighbours. What the last strip has beyond the lines is not defined, and up to a vector past it
 * may be overwritten. */
#ifndef LKS_CPU_STRIPS_TMPL_H
#define LKS_CPU_STRIPS_TMPL_H

#include "cpu/product_tmpl.h"
#include "cpu/square_tmpl.h"

/* For lines that are neighbours already. Memory is read in runs as long as all of them. */
LKS_INLINE void pack_by_copying(elem *restrict to, struct factor from, int64_t lines, int64_t depth,
                                int64_t width)
{
    enum { STEPS_AHEAD = 8 };
    const int64_t whole = lines - lines % width;
    for (int64_t k = 0; k < depth; k++) {
        const elem *in = (const elem *)from.data + k * from.k_stride;
        lks_prefetch(in, STEPS_AHEAD * from.k_stride * ELEM_BYTES,
                     (lines + LINE_ELEMS - 1) * ELEM_BYTES);
        for (int64_t line = 0; line < whole; line += width)
            memcpy(to + line * depth + k * width, in + line, (size_t)width * sizeof(elem));
        for (int64_t line = whole; line < lines; line += LANES) {
            const int64_t count = lks_min(LANES, lines - line);
            store_first(to + whole * depth + k * width + line - whole, load_first(in + line, count),
                        count);
        }
    }
}

/* The lines from `first` on, as far as a square takes them. */
LKS_INLINE void pack_square(elem *to, const elem *from, int64_t stride, int64_t first,
                            int64_t lines, int64_t depth, int64_t width)
{
    const struct square square =
        load_transposed(from + first * stride, stride, lines - first, depth);
    UNROLL
    for (int k = 0; k < LANES; k++)
        if (k < depth)
            store(to + k * width + first, square.at[k]);
}

/* One strip, of lines that run along k. A vector may reach into the entries for the next k, so the
 * last lines go first. */
LKS_INLINE void pack_by_transposing(elem *to, const elem *from, int64_t stride, int64_t lines,
                                    int64_t depth, int64_t width)
{
    int64_t k = 0;
    for (; lines == width && k + LANES <= depth; k += LANES) {
        if (k % LINE_ELEMS == 0)
            for (int64_t line = 0; line < width; line++) /* those of the next strip */
                lks_prefetch_far(from + k, (width + line) * stride * ELEM_BYTES, 1);
        for (int64_t i = (width - 1) / LANES; i >= 0; i--)
            pack_square(to + k * width, from + k, stride, i * LANES, width, LANES, width);
    }
    for (; k < depth; k += LANES)
        for (int64_t i = (lines - 1) / LANES; i >= 0; i--)
            pack_square(to + k * width, from + k, stride, i * LANES, lines,
                        lks_min(LANES, depth - k), width);
}

LKS_INLINE void pack(elem *to, struct factor from, int64_t lines, int64_t depth, int64_t width)
{
    if (from.line_stride == 1)
        pack_by_copying(to, from, lines, depth, width);
    else
        for (int64_t line = 0; line < lines; line += width)
            pack_by_transposing(to + line * depth, entry(from, line, 0), from.line_stride,
                                lks_min(width, lines - line), depth, width);
}

#endif
