#include "cpu/outlet.h"

#include "cpu/kernels.h"
#include "cpu/memory.h"

enum { STEP = 8 }; /* elements between prefetches */

typedef uint32_t half __attribute__((may_alias));

void lks_zip(const void *first, const void *second, int64_t n, void *zipped)
{
    const half *firsts = first, *seconds = second;
    half *restrict halves = zipped;
    for (int64_t i = 0; i < n; i++) {
        halves[2 * i] = firsts[i];
        halves[2 * i + 1] = seconds[i];
    }
}

void lks_outlet_open(const struct outlet *outlet)
{
    for (int64_t bucket = 0; bucket < outlet->buckets; bucket++) {
        const int64_t offset = outlet->starts[bucket] * outlet->width;
        if (!outlet->buffer_bytes) {
            outlet->cursors[bucket] = outlet->out + offset;
        } else {
            const uintptr_t address = (uintptr_t)outlet->out * (outlet->second_out ? 2 : 1);
            const int64_t place =
                (int64_t)((address + (uintptr_t)offset) & (uintptr_t)(outlet->buffer_bytes - 1));
            outlet->cursors[bucket] = outlet->buffers + bucket * outlet->buffer_bytes + place;
            outlet->windows[bucket] = offset - place;
        }
    }
}

LKS_INLINE void unzip(const half *restrict zipped, int64_t n, half *restrict first,
                      half *restrict second)
{
    for (int64_t i = 0; i < n; i++) {
        first[i] = zipped[2 * i];
        second[i] = zipped[2 * i + 1];
    }
}

/* Writes SMALLEST_BUFFER bytes, which are whole lines of the output. */
LKS_INLINE void stream_out(const struct outlet *outlet, const char *from, int64_t offset)
{
    if (!outlet->second_out) {
        lks_stream(outlet->out + offset, from, SMALLEST_BUFFER);
        return;
    }
    half lines[2][CACHE_LINE / sizeof(half)];
    unzip((const half *)from, LKS_COUNT_OF(lines[0]), lines[0], lines[1]);
    lks_stream(outlet->out + offset / 2, lines[0], CACHE_LINE);
    lks_stream(outlet->second_out + offset / 2, lines[1], CACHE_LINE);
}

/* Writes out the first `filled` bytes of a bucket's buffer, and returns the buffer. The start of
 * its first window belongs to another bucket or part. */
LKS_INLINE char *flush(const struct outlet *outlet, int64_t bucket, int64_t filled)
{
    char *buffer = outlet->buffers + bucket * outlet->buffer_bytes;
    const int64_t window = outlet->windows[bucket];
    const int64_t skipped = lks_max(outlet->starts[bucket] * outlet->width - window, 0);
    outlet->windows[bucket] += outlet->buffer_bytes;
    if (filled - skipped == outlet->buffer_bytes) {
        for (int64_t i = 0; i < filled; i += SMALLEST_BUFFER)
            stream_out(outlet, buffer + i, window + i);
    } else if (outlet->second_out) {
        unzip((const half *)(buffer + skipped), (filled - skipped) / outlet->width,
              (half *)(outlet->out + (window + skipped) / 2),
              (half *)(outlet->second_out + (window + skipped) / 2));
    } else {
        memcpy(outlet->out + (window + skipped), buffer + skipped, (size_t)(filled - skipped));
    }
    return buffer;
}

static __attribute__((noinline)) char *flush_full(const struct outlet *outlet, int64_t bucket)
{
    return flush(outlet, bucket, outlet->buffer_bytes);
}

static int64_t filled_of(const struct outlet *outlet, int64_t bucket)
{
    return outlet->cursors[bucket] - (outlet->buffers + bucket * outlet->buffer_bytes);
}

void lks_outlet_close(const struct outlet *outlet)
{
    if (!outlet->buffer_bytes)
        return;
    for (int64_t bucket = 0; bucket < outlet->buckets; bucket++)
        flush(outlet, bucket, filled_of(outlet, bucket));
    lks_stream_end();
}

void lks_outlet_append(const struct outlet *outlet, int64_t bucket, const char *in, int64_t n)
{
    for (int64_t left = n * outlet->width; left > 0;) {
        const int64_t space =
            outlet->buffer_bytes ? outlet->buffer_bytes - filled_of(outlet, bucket) : INT64_MAX;
        const int64_t bytes = lks_min(left, space);
        memcpy(outlet->cursors[bucket], in, (size_t)bytes);
        outlet->cursors[bucket] =
            bytes == space ? flush_full(outlet, bucket) : outlet->cursors[bucket] + bytes;
        in += bytes;
        left -= bytes;
    }
}

/* `within` is buffer_bytes - 1, in a register. Stores take their lines one by one, in order, so a
 * prefetch helps even for the line that is stored to at once. */
LKS_INLINE void put(const struct outlet *outlet, char **cursors, uintptr_t within, int64_t bucket,
                    const char *in, int64_t width, bool buffered)
{
    char *cursor = cursors[bucket];
    lks_prefetch(cursor, buffered ? 0 : CACHE_LINE, 1);
    memcpy(cursor, in, (size_t)width);
    cursor += width;
    if (buffered && __builtin_expect(((uintptr_t)cursor & within) == 0, 0))
        cursor = flush_full(outlet, bucket);
    cursors[bucket] = cursor;
}

LKS_INLINE void deal_as(const struct outlet *outlet, const uint16_t *digits, struct source source,
                        int64_t n, int64_t width, bool buffered)
{
    char **cursors = outlet->cursors;
    const char *in = source.in;
    const uintptr_t within = (uintptr_t)outlet->buffer_bytes - 1;
    int64_t i = 0;
    for (; i + STEP <= n; i += STEP) {
        lks_prefetch(source.inputs[0], (DEAL_AHEAD + i) * source.input_width, 1);
        lks_prefetch(source.inputs[1], (DEAL_AHEAD + i) * source.input_width, 1);
        UNROLL
        for (int j = 0; j < STEP; j++)
            put(outlet, cursors, within, digits[i + j], in + (i + j) * width, width, buffered);
    }
    for (; i < n; i++)
        put(outlet, cursors, within, digits[i], in + i * width, width, buffered);
}

LKS_INLINE void deal_of_width(const struct outlet *outlet, const uint16_t *digits,
                              struct source source, int64_t n, int64_t width)
{
    if (outlet->buffer_bytes)
        deal_as(outlet, digits, source, n, width, true);
    else
        deal_as(outlet, digits, source, n, width, false);
}

void lks_outlet_deal(const struct outlet *outlet, const uint16_t *digits, struct source source,
                     int64_t n)
{
    switch (outlet->width) {
    case 1: deal_of_width(outlet, digits, source, n, 1); break;
    case 2: deal_of_width(outlet, digits, source, n, 2); break;
    case 4: deal_of_width(outlet, digits, source, n, 4); break;
    default: deal_of_width(outlet, digits, source, n, 8); break;
    }
}
