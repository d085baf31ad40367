/* Brings the marked elements of a group to its front with one shuffle of eight lanes. A lane has 1
 * or 4 bytes, and an element one lane or two. This file is a part of select_tmpl.c. */
#ifndef LKS_CPU_X86_SELECT_TMPL_H
#define LKS_CPU_X86_SELECT_TMPL_H

enum { MANY_MARKS = 6, GROUP = sizeof(elem) == 1 || sizeof(elem) == 4 ? 8 : 4 };

typedef uint64_t byte_lanes __attribute__((vector_size(16)));
typedef uint32_t word_lanes __attribute__((vector_size(32)));

/* The lanes of element i, moved to where the marks in front of it leave off. */
#define LANES_OF(i) (GROUP == 8 ? (uint64_t)(i) : 0x100 + 0x202 * (uint64_t)(i))
#define IN_FRONT(marks, i) __builtin_popcount((marks) % (1 << (i) % GROUP))
#define PLACED(marks, i) ((marks) >> (i)&1 ? LANES_OF(i) << 64 / GROUP * IN_FRONT(marks, i) : 0)
#define ORDER_1(m)                                                                                 \
    (PLACED(m, 0) | PLACED(m, 1) | PLACED(m, 2) | PLACED(m, 3) | PLACED(m, 4) | PLACED(m, 5) |     \
     PLACED(m, 6) | PLACED(m, 7))
#define ORDER_4(m) ORDER_1(m), ORDER_1((m) + 1), ORDER_1((m) + 2), ORDER_1((m) + 3)
#define ORDER_16(m) ORDER_4(m), ORDER_4((m) + 4), ORDER_4((m) + 8), ORDER_4((m) + 12)
#define ORDER_64(m) ORDER_16(m), ORDER_16((m) + 16), ORDER_16((m) + 32), ORDER_16((m) + 48)

/* By a group's marks: the lanes to take, a byte each. Groups of 4 use the first 16. */
static const uint64_t orders[] = {ORDER_64(0), ORDER_64(64), ORDER_64(128), ORDER_64(192)};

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
