/* The shuffles of eight lanes that bring the marked elements of a group to its front. A lane has 1
 * or 4 bytes, and an element one lane or two. The includer defines `elem`. */
#ifndef LKS_CPU_X86_ORDERS_H
#define LKS_CPU_X86_ORDERS_H

enum { GROUP = sizeof(elem) == 1 || sizeof(elem) == 4 ? 8 : 4 };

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

#endif
