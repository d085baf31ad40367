/* Counts keys by their digit, and moves one array to the buckets of its keys.
 *
 * Writing to many buckets at once defeats the cache and the prefetchers. So a buffered move gathers
 * each bucket's elements in a buffer that mirrors an aligned piece of the output, and streams it
 * out when it is full. */
#include "cpu/memory.h"
#include "cpu/template.h"

enum { STEP = 16 }; /* keys between prefetches */

struct digits {
    const elem *keys;
    int shift;
    int64_t buckets;
};

LKS_INLINE struct digits digits_of(const struct split_task *task)
{
    return (struct digits){task->keys, task->first_bit, (int64_t)1 << task->bits};
}

LKS_INLINE int64_t digit(struct digits digits, int64_t i)
{
    return (int64_t)(digits.keys[i] >> digits.shift) & (digits.buckets - 1);
}

static void KERNEL(split_count)(const struct split_task *task, int64_t begin, int64_t end,
                                int64_t *counts)
{
    const struct digits digits = digits_of(task);
    if (digits.buckets == 2) { /* increments of so few counters would wait for each other */
        int64_t ones = 0;
        for (int64_t i = begin; i < end; i++)
            ones += digit(digits, i);
        counts[0] += end - begin - ones;
        counts[1] += ones;
        return;
    }
    int64_t i = begin;
    for (; i + STEP <= end; i += STEP) {
        lks_prefetch(digits.keys + i, PREFETCH_BYTES, STEP * sizeof(elem));
        UNROLL
        for (int j = 0; j < STEP; j++)
            counts[digit(digits, i + j)]++;
    }
    for (; i < end; i++)
        counts[digit(digits, i)]++;
}

/* Writes element i of `in`, or without one the position i. */
LKS_INLINE void put(char *to, const char *in, int64_t i, int64_t width)
{
    const uint32_t narrow = (uint32_t)i;
    if (in)
        memcpy(to, in + i * width, (size_t)width);
    else if (width == sizeof narrow)
        memcpy(to, &narrow, sizeof narrow);
    else if (width == sizeof i)
        memcpy(to, &i, sizeof i);
}

/* Where the byte at `offset` in the output lies in its bucket's buffer. */
LKS_INLINE int64_t place_in_buffer(const struct split_move *move, int64_t offset)
{
    return (int64_t)(((uintptr_t)move->out + (uintptr_t)offset) % SPLIT_BUFFER);
}

/* Writes out a bucket's buffer, which holds the `filled` bytes before the offset `end`. The first
 * of them may belong to another bucket or thread. */
LKS_INLINE void flush(const struct split_move *move, int64_t bucket, int64_t end, int64_t filled)
{
    const int64_t bytes = lks_min(filled, end - move->starts[bucket] * move->width);
    const char *from = move->buffers + bucket * SPLIT_BUFFER + filled - bytes;
    char *to = (char *)move->out + end - bytes;
    if (bytes == SPLIT_BUFFER)
        lks_stream(to, from, SPLIT_BUFFER);
    else
        memcpy(to, from, (size_t)bytes);
}

LKS_INLINE void scatter(struct digits digits, const struct split_move move, const char *in,
                        int64_t width)
{
    if (digits.buckets == 2) { /* both cursors stay in registers */
        int64_t zeros = move.starts[0], ones = move.starts[1];
        for (int64_t i = move.begin; i < move.end; i++) {
            const int64_t bit = digit(digits, i);
            put((char *)move.out + (zeros ^ ((zeros ^ ones) & -bit)) * width, in, i, width);
            zeros += 1 - bit;
            ones += bit;
        }
        return;
    }
    if (!move.buffers) {
        for (int64_t i = move.begin; i < move.end; i++)
            put((char *)move.out + move.cursors[digit(digits, i)]++ * width, in, i, width);
        return;
    }
    for (int64_t i = move.begin; i < move.end; i++) {
        const int64_t bucket = digit(digits, i), offset = move.cursors[bucket]++ * width;
        const int64_t place = place_in_buffer(&move, offset);
        put(move.buffers + bucket * SPLIT_BUFFER + place, in, i, width);
        if (__builtin_expect(place + width == SPLIT_BUFFER, 0))
            flush(&move, bucket, offset + width, SPLIT_BUFFER);
    }
}

static void KERNEL(split_move)(const struct split_task *task, const struct split_move *move)
{
    const struct digits digits = digits_of(task);
    memcpy(move->cursors, move->starts, (size_t)digits.buckets * sizeof(int64_t));
    if (!move->in && move->width == 4)
        scatter(digits, *move, NULL, 4);
    else if (!move->in)
        scatter(digits, *move, NULL, 8);
    else if (move->width == 1)
        scatter(digits, *move, move->in, 1);
    else if (move->width == 2)
        scatter(digits, *move, move->in, 2);
    else if (move->width == 4)
        scatter(digits, *move, move->in, 4);
    else
        scatter(digits, *move, move->in, 8);

    if (move->buffers) {
        for (int64_t bucket = 0; bucket < digits.buckets; bucket++) {
            const int64_t end = move->cursors[bucket] * move->width;
            flush(move, bucket, end, place_in_buffer(move, end));
        }
        lks_stream_end();
    }
}

const struct split_kernels KERNEL(split) = {KERNEL(split_count), KERNEL(split_move)};
