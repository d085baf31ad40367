/* Each part counts its keys by bucket. A scan of those counts, by bucket and then by part, tells
 * each part where its share of a bucket starts, which makes the order stable. Each part then moves
 * its keys and values, a block at a time.
 *
 * Writing to many buckets at once defeats the cache and the prefetchers. So a large move gathers
 * each bucket's elements in a buffer that mirrors an aligned window of the output, and writes that
 * out when it is full. */
#include "cpu/scatter.h"

#include "cpu/memory.h"

enum {
    BLOCK = DIGITS_AT_ONCE,
    STEP = 8, /* elements between prefetches */
    SMALLEST_BUFFER = 128,
    LARGEST_BUFFER = 1024,
    ALL_BUFFERS = 512 << 10, /* should stay in the second-level cache */
    MOST_BUFFERS = 2 << 20,
    BUFFERED_BYTES = 2 << 20, /* of output */
    STREAMED_BYTES = 8 << 20,
};

/* One array on its way to the buckets. */
struct outlet {
    char *out;
    int64_t width, buckets;
    const int64_t *starts; /* per bucket, the place in `out` of its first element from this part */
    char **cursors;        /* per bucket, in its buffer, or without one in `out` */
    int64_t *windows;      /* per bucket, the offset in `out` that its buffer mirrors */
    char *buffers;
    int64_t buffer_bytes; /* a power of two, to which the buffers are aligned; 0 for none */
    bool stream;
};

static int64_t table_bytes(int64_t buckets, int arrays, bool buffered)
{
    return lks_whole_lines(buckets * (int64_t)sizeof(int64_t) * (1 + arrays * (1 + buffered)));
}

static int64_t room_with(int64_t buckets, int arrays, int64_t buffer_bytes)
{
    return table_bytes(buckets, arrays, buffer_bytes > 0) + (arrays * buckets + 1) * buffer_bytes;
}

/* The size of buffer that serves best within `room`. */
static int64_t buffer_for(int64_t buckets, int arrays, int64_t room)
{
    int64_t bytes = LARGEST_BUFFER;
    while (bytes > SMALLEST_BUFFER &&
           (arrays * buckets * bytes > ALL_BUFFERS || room_with(buckets, arrays, bytes) > room))
        bytes /= 2;
    return room_with(buckets, arrays, bytes) <= lks_min(room, MOST_BUFFERS) ? bytes : 0;
}

int64_t lks_scatter_room(int64_t buckets, struct widths widths, int64_t n)
{
    const int arrays = 1 + (widths.value > 0);
    return room_with(buckets, arrays,
                     buffer_for(buckets, arrays, n * (widths.key + widths.value) / 6));
}

static int64_t *starts_of(const struct scatter *scatter, int part)
{
    return (int64_t *)(scatter->rooms + part * scatter->stride);
}

static const char *find_digits(const struct scatter *scatter, int64_t first, int64_t n,
                               uint16_t *digits)
{
    const char *keys = scatter->from.keys + first * scatter->widths.key;
    scatter->digits(scatter->rule, keys, n, digits);
    return keys;
}

/* Sorted or constant keys would otherwise wait for one counter. */
static bool all_alike(const uint16_t *digits, int64_t n)
{
    return digits[0] == digits[n - 1] &&
           memcmp(digits, digits + 1, (size_t)(n - 1) * sizeof *digits) == 0;
}

static int64_t mark_ones(const struct scatter *scatter, const uint16_t *digits, int64_t n,
                         uint64_t *marks)
{
    return scatter->kernels->select[sizeof *digits]->mark(digits, n, false, marks);
}

static void count_part(void *data, int part, int parts)
{
    const struct scatter *scatter = data;
    const struct range share = lks_share(scatter->n, part, parts);
    const int64_t width = scatter->widths.key, ahead = 2 * BLOCK * width;
    int64_t *counts =
        memset(starts_of(scatter, part), 0, (size_t)scatter->buckets * sizeof *counts);
    for (int64_t first = share.begin; first < share.end; first += BLOCK) {
        const int64_t n = lks_min(BLOCK, share.end - first);
        _Alignas(CACHE_LINE) uint16_t digits[BLOCK];
        const char *keys = find_digits(scatter, first, n, digits);
        if (all_alike(digits, n)) {
            lks_prefetch(keys, ahead, n * width);
            counts[digits[0]] += n;
        } else if (scatter->buckets == 2) {
            lks_prefetch(keys, ahead, n * width);
            uint64_t marks[BLOCK / MARKS_PER_WORD];
            const int64_t ones = mark_ones(scatter, digits, n, marks);
            counts[0] += n - ones;
            counts[1] += ones;
        } else {
            int64_t i = 0;
            for (; i + STEP <= n; i += STEP) {
                lks_prefetch(keys, ahead + i * width, 1);
                UNROLL
                for (int j = 0; j < STEP; j++)
                    counts[digits[i + j]]++;
            }
            for (; i < n; i++)
                counts[digits[i]]++;
        }
    }
}

const int64_t *lks_scatter_count(struct scatter *scatter)
{
    lks_team_run(scatter->team, scatter->parts, count_part, scatter);
    int64_t start = 0;
    for (int64_t bucket = 0; bucket < scatter->buckets; bucket++) {
        for (int part = 0; part < scatter->parts; part++) {
            const int64_t count = starts_of(scatter, part)[bucket];
            starts_of(scatter, part)[bucket] = start;
            start += count;
        }
    }
    return starts_of(scatter, 0);
}

static void open_outlet(const struct outlet *outlet)
{
    for (int64_t bucket = 0; bucket < outlet->buckets; bucket++) {
        const int64_t offset = outlet->starts[bucket] * outlet->width;
        outlet->cursors[bucket] = outlet->out + offset;
        if (outlet->buffer_bytes) {
            const int64_t place = (int64_t)((uintptr_t)(outlet->out + offset) &
                                            (uintptr_t)(outlet->buffer_bytes - 1));
            outlet->cursors[bucket] = outlet->buffers + bucket * outlet->buffer_bytes + place;
            outlet->windows[bucket] = offset - place;
        }
    }
}

/* Writes out the first `filled` bytes of a bucket's buffer, and returns the buffer. The start of
 * its first window belongs to another bucket or part. */
LKS_INLINE char *flush(const struct outlet *outlet, int64_t bucket, int64_t filled)
{
    char *buffer = outlet->buffers + bucket * outlet->buffer_bytes;
    const int64_t window = outlet->windows[bucket];
    const int64_t skipped = lks_max(outlet->starts[bucket] * outlet->width - window, 0);
    outlet->windows[bucket] += outlet->buffer_bytes;
    if (outlet->stream && filled - skipped == outlet->buffer_bytes) {
        char *to = outlet->out + window;
        for (int64_t i = 0; i < filled; i += SMALLEST_BUFFER)
            lks_stream(to + i, buffer + i, SMALLEST_BUFFER);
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

static void close_outlet(const struct outlet *outlet)
{
    for (int64_t bucket = 0; outlet->buffer_bytes && bucket < outlet->buckets; bucket++)
        flush(outlet, bucket, filled_of(outlet, bucket));
}

/* Adds n elements to one bucket. */
static void append(const struct outlet *outlet, int64_t bucket, const char *in, int64_t n)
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

/* `within` is buffer_bytes - 1, in a register. */
LKS_INLINE void put(const struct outlet *outlet, char **cursors, uintptr_t within, int64_t bucket,
                    const char *in, int64_t width, bool buffered)
{
    char *cursor = cursors[bucket];
    memcpy(cursor, in, (size_t)width);
    cursor += width;
    if (!buffered)
        lks_prefetch(cursor, CACHE_LINE, 1);
    else if (__builtin_expect(((uintptr_t)cursor & within) == 0, 0))
        cursor = flush_full(outlet, bucket);
    cursors[bucket] = cursor;
}

LKS_INLINE void deal_as(const struct outlet *outlet, const uint16_t *digits, const char *in,
                        int64_t n, int64_t width, bool buffered)
{
    char **cursors = outlet->cursors;
    const uintptr_t within = (uintptr_t)outlet->buffer_bytes - 1;
    int64_t i = 0;
    for (; i + STEP <= n; i += STEP) {
        lks_prefetch(in, (2 * BLOCK + i) * width, 1);
        UNROLL
        for (int j = 0; j < STEP; j++)
            put(outlet, cursors, within, digits[i + j], in + (i + j) * width, width, buffered);
    }
    for (; i < n; i++)
        put(outlet, cursors, within, digits[i], in + i * width, width, buffered);
}

LKS_INLINE void deal_of_width(const struct outlet *outlet, const uint16_t *digits, const char *in,
                              int64_t n, int64_t width)
{
    if (outlet->buffer_bytes)
        deal_as(outlet, digits, in, n, width, true);
    else
        deal_as(outlet, digits, in, n, width, false);
}

/* Adds each of n elements to its own bucket. */
static void deal(const struct outlet *outlet, const uint16_t *digits, const char *in, int64_t n)
{
    switch (outlet->width) {
    case 1: deal_of_width(outlet, digits, in, n, 1); break;
    case 2: deal_of_width(outlet, digits, in, n, 2); break;
    case 4: deal_of_width(outlet, digits, in, n, 4); break;
    default: deal_of_width(outlet, digits, in, n, 8); break;
    }
}

/* Two buckets are two selections, which vectors make. */
static void deal_in_two(const struct scatter *scatter, const struct outlet *outlet,
                        const uint16_t *digits, const char *in, int64_t n)
{
    uint64_t marks[BLOCK / MARKS_PER_WORD];
    _Alignas(CACHE_LINE) char kept[BLOCK * sizeof(uint64_t)];
    const struct select_kernels *select = scatter->kernels->select[outlet->width];
    mark_ones(scatter, digits, n, marks);
    append(outlet, 1, kept, select->keep(marks, n, in, 0, kept));
    for (int64_t i = 0; i < n; i += MARKS_PER_WORD)
        marks[i / MARKS_PER_WORD] ^= UINT64_MAX >> lks_max(i + MARKS_PER_WORD - n, 0);
    append(outlet, 0, kept, select->keep(marks, n, in, 0, kept));
}

static void move_block(const struct scatter *scatter, const struct outlet *outlet,
                       const uint16_t *digits, const char *in, int64_t n)
{
    if (all_alike(digits, n)) {
        lks_prefetch(in, 2 * BLOCK * outlet->width, n * outlet->width);
        append(outlet, digits[0], in, n);
    } else if (scatter->buckets == 2) {
        deal_in_two(scatter, outlet, digits, in, n);
    } else {
        deal(outlet, digits, in, n);
    }
}

/* Lays out a part's room for the keys, then the values. An outlet that is not needed has no `out`.
 */
static void plan_outlets(const struct scatter *scatter, int part, struct outlet *outlets)
{
    const int64_t buckets = scatter->buckets;
    char *const outs[] = {scatter->to.keys, scatter->to.values};
    const int64_t widths[] = {scatter->widths.key, scatter->widths.value};
    const int arrays = (outs[0] != NULL) + (outs[1] != NULL);
    const int64_t bytes = scatter->n * ((outs[0] ? widths[0] : 0) + (outs[1] ? widths[1] : 0));
    const int64_t buffer_bytes =
        bytes >= BUFFERED_BYTES ? buffer_for(buckets, arrays, scatter->room_bytes) : 0;

    int64_t *starts = starts_of(scatter, part), *table = starts + buckets;
    char *buffers = (char *)starts + table_bytes(buckets, arrays, buffer_bytes > 0);
    if (buffer_bytes)
        buffers += -(uintptr_t)buffers & (uintptr_t)(buffer_bytes - 1);
    for (int i = 0; i < 2; i++) {
        outlets[i] = (struct outlet){.out = outs[i]};
        if (!outs[i])
            continue;
        outlets[i] = (struct outlet){
            .out = outs[i],
            .width = widths[i],
            .buckets = buckets,
            .starts = starts,
            .cursors = (char **)table,
            .windows = table + buckets,
            .buffers = buffers,
            .buffer_bytes = buffer_bytes,
            .stream = bytes >= STREAMED_BYTES,
        };
        open_outlet(&outlets[i]);
        table += buffer_bytes ? 2 * buckets : buckets;
        buffers += buckets * buffer_bytes;
    }
}

static void move_part(void *data, int part, int parts)
{
    const struct scatter *scatter = data;
    const struct range share = lks_share(scatter->n, part, parts);
    struct outlet outlets[2];
    plan_outlets(scatter, part, outlets);
    for (int64_t first = share.begin; first < share.end; first += BLOCK) {
        const int64_t n = lks_min(BLOCK, share.end - first);
        _Alignas(CACHE_LINE) uint16_t digits[BLOCK];
        _Alignas(CACHE_LINE) char positions[BLOCK * sizeof(int64_t)];
        const char *keys = find_digits(scatter, first, n, digits);
        if (outlets[0].out)
            move_block(scatter, &outlets[0], digits, keys, n);
        else
            lks_prefetch(keys, 2 * BLOCK * scatter->widths.key, n * scatter->widths.key);
        if (!outlets[1].out)
            continue;
        const char *values = lks_pairs_from(scatter->from, scatter->widths, first).values;
        if (!values)
            lks_put_positions(positions, scatter->widths.value, first, n);
        move_block(scatter, &outlets[1], digits, values ? values : positions, n);
    }
    close_outlet(&outlets[0]);
    close_outlet(&outlets[1]);
    lks_stream_end();
}

void lks_scatter_move(struct scatter *scatter)
{
    if (scatter->n > 0 && (scatter->to.keys || scatter->to.values))
        lks_team_run(scatter->team, scatter->parts, move_part, scatter);
}
