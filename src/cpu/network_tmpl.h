/* A bitonic sorting network on 2 to 16 vectors of words. This file is a part of words_tmpl.c.
 *
 * The vectors are the rows of a matrix, which is sorted in the order of its columns. So most
 * comparisons are between whole rows. To compare lanes, two rows are shuffled so that the operands
 * face each other, and no lane is idle. A transposition ends it. */
#ifndef LKS_CPU_NETWORK_TMPL_H
#define LKS_CPU_NETWORK_TMPL_H

enum { MOST_ROWS = 16 };

LKS_INLINE void order_pair(vector *a, vector *b)
{
    const vector low = lesser(*a, *b);
    *b = greater(*a, *b);
    *a = low;
}

/* For whole rows, where no shuffles keep the other units busy. Intel's processors have one unit for
 * 512-bit minima and maxima, and two that take the XOR of three vectors. */
LKS_INLINE void order_rows(vector *a, vector *b)
{
    const vector low = lesser(*a, *b);
    *b = VECTOR_BYTES == 64 ? *a ^ *b ^ low : greater(*a, *b);
    *a = low;
}

/* Shuffles within groups of lanes. `second` tells the two results apart. */
#define LANE_MIRRORED(i, group) (((i) ^ ((group)-1)) % LANES)
#define HALF_OF(i, group) ((i) % (group) / ((group) / 2))
#define LANE_TRADED(i, group, second)                                                              \
    (((i) + ((second)-HALF_OF(i, group)) * ((group) / 2)) % LANES + HALF_OF(i, group) * LANES)
#define LANE_UNFOLDED(i, group, second)                                                            \
    LANE_TRADED((second) ? LANE_MIRRORED(i, (group) / 2) : (i), group, second)
#define LANE_ZIPPED(i, group, second)                                                              \
    (((i) / (group) * (group) + (i) % (group) / 2 + (second) * ((group) / 2)) % LANES +            \
     (i) % 2 * LANES)

#define SHUFFLE_PAIR(a, b, lane, group)                                                            \
    do {                                                                                           \
        const vector first = SHUFFLE(*(a), *(b), lane, group, 0);                                  \
        *(b) = SHUFFLE(*(a), *(b), lane, group, 1);                                                \
        *(a) = first;                                                                              \
    } while (0)

/* Each group of lanes holds two sorted halves. This makes the comparisons of their merge that cross
 * lanes, for a row and its mirror image. Shuffles need literal constants, hence the macro. */
#define DEFINE_MERGE_LANES(group)                                                                  \
    LKS_INLINE void merge_lanes_##group(vector *a, vector *b)                                      \
    {                                                                                              \
        *b = SHUFFLE(*b, *b, LANE_MIRRORED, group);                                                \
        order_pair(a, b);                                                                          \
        SHUFFLE_PAIR(a, b, LANE_UNFOLDED, group);                                                  \
        order_lanes(a, b, (group) / 2);                                                            \
    }

/* Compares lanes at half a group's distance, then a quarter, and so on. */
LKS_INLINE void order_lanes(vector *a, vector *b, int group)
{
    if (group >= 8) {
        SHUFFLE_PAIR(a, b, LANE_TRADED, 8);
        order_pair(a, b);
    }
    if (group >= 4) {
        SHUFFLE_PAIR(a, b, LANE_TRADED, 4);
        order_pair(a, b);
    }
    if (group >= 2) {
        SHUFFLE_PAIR(a, b, LANE_TRADED, 2);
        order_pair(a, b);
    }
    if (group == 8)
        SHUFFLE_PAIR(a, b, LANE_ZIPPED, 8);
    else if (group == 4)
        SHUFFLE_PAIR(a, b, LANE_ZIPPED, 4);
    else if (group == 2)
        SHUFFLE_PAIR(a, b, LANE_ZIPPED, 2);
}

DEFINE_MERGE_LANES(2)
DEFINE_MERGE_LANES(4)
DEFINE_MERGE_LANES(8)
DEFINE_MERGE_LANES(16)

/* Batcher's odd-even merge sort, on all columns at once. */
LKS_INLINE void sort_columns(vector *v, int levels)
{
    UNROLL
    for (int level = 0; level < levels; level++) {
        UNROLL
        for (int step = 0; step < levels; step++) {
            const int half = 1 << level, distance = half >> step;
            UNROLL
            for (int i = 0; i < 1 << levels; i++)
                if (distance > 0 && (i ^ (i + distance)) < 2 * half &&
                    ((i & distance) != 0) == (step > 0))
                    order_rows(&v[i], &v[i + distance]);
        }
    }
}

/* Makes each group of columns sorted, given that its halves are. */
LKS_INLINE void merge_columns(vector *v, int levels, int group)
{
    const int rows = 1 << levels;
    UNROLL
    for (int i = 0; i < rows / 2; i++) {
        switch (group) {
        case 2: merge_lanes_2(&v[i], &v[rows - 1 - i]); break;
        case 4: merge_lanes_4(&v[i], &v[rows - 1 - i]); break;
        case 8: merge_lanes_8(&v[i], &v[rows - 1 - i]); break;
        default: merge_lanes_16(&v[i], &v[rows - 1 - i]); break;
        }
    }
    UNROLL
    for (int step = 1; step <= levels; step++) {
        UNROLL
        for (int i = 0; i < rows; i++)
            if (!(i & rows >> step))
                order_rows(&v[i], &v[i + (rows >> step)]);
    }
}

/* Sorts the words of v[0..2^levels). */
LKS_INLINE void sort_vectors(vector *v, int levels)
{
    const int rows = 1 << levels;
    sort_columns(v, levels);
    UNROLL
    for (int level = 1; level <= __builtin_ctz(LANES); level++)
        merge_columns(v, levels, 1 << level);
    UNROLL
    for (int step = 1; step <= levels; step++) {
        UNROLL
        for (int i = 0; i < rows; i++)
            if (!(i & rows >> step))
                SHUFFLE_PAIR(&v[i], &v[i + (rows >> step)], LANE_ZIPPED, LANES);
    }
}

#endif
