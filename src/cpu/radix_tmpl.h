/* A radix sort of words, least digit first. This file is a part of words_tmpl.c. */
#ifndef LKS_CPU_RADIX_TMPL_H
#define LKS_CPU_RADIX_TMPL_H

enum { MOST_DIGIT_BITS = 11, HINT_STEP = 256 };

static void sort_by_digit(const struct word_room *room, const elem *from, int64_t n, int shift,
                          int bits, elem *to)
{
    const elem mask = (1U << bits) - 1;
    uint32_t starts[1 << MOST_DIGIT_BITS];
    memset(starts, 0, sizeof *starts << bits);
#pragma GCC unroll 4
    for (int64_t i = 0; i < n; i++)
        starts[from[i] >> shift & mask]++;
    for (elem digit = 0, start = 0; digit <= mask; digit++) {
        const elem count = starts[digit];
        starts[digit] = start;
        start += count;
    }
    for (int64_t first = 0; first < n; first += HINT_STEP) {
        if (to == room->sorted)
            take_hints(room, first, HINT_STEP);
#pragma GCC unroll 4
        for (int64_t i = first; i < lks_min(first + HINT_STEP, n); i++)
            to[starts[from[i] >> shift & mask]++] = from[i];
    }
}

static void sort_many(const struct word_room *room, int64_t n, elem high)
{
    const int bits = lks_bit_length(high | 1);
    const int64_t widest = lks_min(MOST_DIGIT_BITS, lks_bit_length((uint64_t)n));
    const int passes = (int)lks_divide_up(bits, widest), digit = (int)lks_divide_up(bits, passes);
    elem *const arrays[] = {room->words, room->spare};
    for (int pass = 0; pass < passes; pass++)
        sort_by_digit(room, arrays[pass % 2], n, pass * digit, digit,
                      pass + 1 < passes ? arrays[(pass + 1) % 2] : room->sorted);
}

#endif
