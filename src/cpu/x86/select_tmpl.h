/* Brings the marked elements of a group to its front with one shuffle. This file is a part of
 * select_tmpl.c. */
#ifndef LKS_CPU_X86_SELECT_TMPL_H
#define LKS_CPU_X86_SELECT_TMPL_H

#include "cpu/x86/orders.h"

enum { MANY_MARKS = 6 };

typedef uint64_t byte_lanes __attribute__((vector_size(16)));
typedef uint32_t word_lanes __attribute__((vector_size(32)));

LKS_INLINE void keep_group(unsigned marks, const any_elem *in, int64_t first, elem *out)
{
    if (sizeof(elem) < 4) {
        byte_lanes lanes = {0};
        memcpy(&lanes, in, sizeof(uint64_t));
        __asm__("vpshufb %1, %0, %0" : "+x"(lanes) : "x"((byte_lanes){orders[marks]}));
        memcpy(out, &lanes, sizeof(uint64_t));
        return;
    }
    typedef elem group __attribute__((vector_size(sizeof(word_lanes))));
    word_lanes order;
    __asm__("vpmovzxbd %1, %0" : "=x"(order) : "m"(orders[marks]));
    group lanes = (group)order;
    if (in) {
        memcpy(&lanes, in, sizeof lanes);
        __asm__("vpermd %0, %1, %0" : "+x"(lanes) : "x"(order));
    } else { /* an element of two lanes is numbered half as high as its first one */
        lanes = (lanes & 7) / (8 / GROUP) + (elem)first;
    }
    memcpy(out, &lanes, sizeof lanes);
}

/* It may write junk behind the elements that it keeps, within MARKS_PER_WORD in all. */
LKS_INLINE void keep_many(uint64_t word, const any_elem *in, int64_t first, elem *out)
{
    UNROLL
    for (int j = 0; j < MARKS_PER_WORD; j += GROUP) {
        const unsigned marks = word >> j & ((1 << GROUP) - 1);
        keep_group(marks, in ? in + j : NULL, first + j, out);
        out += __builtin_popcount(marks);
    }
}

#endif
