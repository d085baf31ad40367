/* Each part counts its keys by bucket. A scan of those counts, by bucket and then by part, tells
 * each part where its share of a bucket starts, which makes the order stable. Each part then moves
 * its keys and values, a block at a time. */
#include "cpu/scatter.h"

#include "cpu/memory.h"
#include "cpu/outlet.h"

enum {
    BLOCK = DIGITS_AT_ONCE,
    STEP = 8, /* elements between prefetches */
    FEW_BUCKETS = 8,
    LARGEST_BUFFER = 1024,
    ALL_BUFFERS = 576 << 10, /* should stay in the second-level cache */
    MOST_BUFFERS = 2 << 20,
    BUFFERED_BYTES = 2 << 20, /* of output */
};

static int64_t table_bytes(int64_t buckets, int arrays, bool buffered)
{
    return lks_whole_lines(buckets * (int64_t)sizeof(int64_t) * (1 + arrays * (1 + buffered)));
}

static int64_t room_with(int64_t buckets, int arrays, int64_t buffer_bytes)
{
    return table_bytes(buckets, arrays, buffer_bytes > 0) + arrays * (buckets + 1) * buffer_bytes;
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
                     buffer_for(buckets, arrays, n * (widths.key + widths.value) / 8));
}

static int64_t *starts_of(const struct scatter *scatter, int part)
{
    return (int64_t *)(scatter->rooms + part * scatter->stride);
}

/* The digits of some keys. Updates of one counter or cursor wait for each other, so the keys of a
 * common digit are set apart, and handled together. */
struct block {
    int64_t n, others; /* how many keys there are, and how many lack the common digit */
    uint16_t common;
    const uint16_t *digits;                 /* of those others */
    uint64_t marks[BLOCK / MARKS_PER_WORD]; /* likewise, unless they are all or none */
    _Alignas(CACHE_LINE) uint16_t all_digits[BLOCK], other_digits[BLOCK];
    _Alignas(CACHE_LINE) char sifted[BLOCK * sizeof(uint64_t)];
};

/* A digit that two of a few keys share, or -1. */
static int guess_common(const uint16_t *digits, int64_t n)
{
    enum { PROBES = 6 };
    int guess = -1;
    UNROLL
    for (int i = 1; i < PROBES; i++) {
        UNROLL
        for (int j = 0; j < i; j++)
            guess =
                digits[i * n / PROBES] == digits[j * n / PROBES] ? digits[j * n / PROBES] : guess;
    }
    return guess;
}

static const char *sift(const struct scatter *scatter, const char *keys, struct block *block)
{
    const struct select_kernels *const *select = scatter->kernels->select;
    const int64_t width = scatter->widths.key;
    lks_prefetch(keys, DEAL_AHEAD * width, block->n * width);
    scatter->sieve(scatter->sieve_rule, keys, block->n, block->all_digits);
    select[sizeof(uint16_t)]->mark(block->all_digits, block->n, false, block->marks);
    block->n = select[width]->keep(block->marks, block->n, keys, 0, block->sifted);
    return block->sifted;
}

/* Returns the block's keys, or NULL if the sieve leaves none. */
static const char *read_block(const struct scatter *scatter, int64_t first, int64_t end,
                              struct block *block)
{
    const char *keys = scatter->from.keys + first * scatter->widths.key;
    block->n = lks_min(BLOCK, end - first);
    if (scatter->sieve)
        keys = sift(scatter, keys, block);
    const int64_t n = block->others = block->n;
    if (n == 0)
        return NULL;
    const uint16_t *digits = block->digits = block->all_digits;
    scatter->digits(scatter->rule, keys, n, block->all_digits);
    const int common = scatter->buckets <= 2 ? 0 : guess_common(digits, n);
    if (common < 0)
        return keys;

    const struct select_kernels *select = scatter->kernels->select[sizeof *digits];
    for (int64_t i = 0; common != 0 && i < n; i++)
        block->other_digits[i] = (uint16_t)(digits[i] ^ common);
    const int64_t others =
        select->mark(common ? block->other_digits : digits, n, false, block->marks);
    if (scatter->buckets > 2 && others > n - n / 3)
        return keys;
    block->common = (uint16_t)common;
    block->others = others;
    if (scatter->buckets > 2 && others > 0) {
        select->keep(block->marks, n, digits, 0, block->other_digits);
        block->digits = block->other_digits;
    }
    return keys;
}

static void count_digits(const uint16_t *digits, int64_t n, int64_t *counts, const char *keys,
                         int64_t width)
{
    int64_t i = 0;
    for (; i + STEP <= n; i += STEP) {
        lks_prefetch(keys, (DEAL_AHEAD + i) * width, 1);
        UNROLL
        for (int j = 0; j < STEP; j++)
            counts[digits[i + j]]++;
    }
    for (; i < n; i++)
        counts[digits[i]]++;
}

/* Few counters are each hit too often, so every one gets copies. */
static void count_few_digits(const uint16_t *digits, int64_t n, int64_t *counts, int64_t buckets)
{
    uint32_t copies[FEW_BUCKETS][STEP] = {{0}};
    int64_t i = 0;
    for (; i + STEP <= n; i += STEP) {
        UNROLL
        for (int j = 0; j < STEP; j++)
            copies[digits[i + j]][j]++;
    }
    for (; i < n; i++)
        counts[digits[i]]++;
    for (int64_t bucket = 0; bucket < buckets; bucket++)
        for (int j = 0; j < STEP; j++)
            counts[bucket] += copies[bucket][j];
}

static void count_part(void *data, int part, int parts)
{
    const struct scatter *scatter = data;
    const struct range share = lks_share(scatter->n, part, parts);
    const int64_t width = scatter->widths.key;
    int64_t *counts = starts_of(scatter, part);
    memset(counts, 0, (size_t)scatter->buckets * sizeof *counts);
    for (int64_t first = share.begin; first < share.end; first += BLOCK) {
        struct block block;
        const char *keys = read_block(scatter, first, share.end, &block);
        if (!keys)
            continue;
        if (block.others < block.n || scatter->buckets <= FEW_BUCKETS)
            lks_prefetch(keys, DEAL_AHEAD * width, block.n * width);
        if (block.others < block.n)
            counts[block.common] += block.n - block.others;
        if (scatter->buckets == 2)
            counts[1] += block.others;
        else if (scatter->buckets <= FEW_BUCKETS)
            count_few_digits(block.digits, block.others, counts, scatter->buckets);
        else
            count_digits(block.digits, block.others, counts, keys, width);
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

static void move_block(const struct scatter *scatter, const struct outlet *outlet,
                       const struct block *block, struct source source)
{
    const int64_t n = block->n;
    const char *in = source.in;
    _Alignas(CACHE_LINE) char kept[BLOCK * sizeof(uint64_t)];
    for (int i = 0; block->others < n && i <= (outlet->second_out != NULL); i++)
        lks_prefetch(source.inputs[i], DEAL_AHEAD * source.input_width, n * source.input_width);
    if (block->others == 0) {
        lks_outlet_append(outlet, block->common, in, n);
        return;
    }
    if (block->others < n) {
        const struct select_kernels *select = scatter->kernels->select[outlet->width];
        uint64_t common[BLOCK / MARKS_PER_WORD];
        for (int64_t i = 0; i < n; i += MARKS_PER_WORD)
            common[i / MARKS_PER_WORD] =
                block->marks[i / MARKS_PER_WORD] ^ UINT64_MAX >> lks_max(i + MARKS_PER_WORD - n, 0);
        lks_outlet_append(outlet, block->common, kept, select->keep(common, n, in, 0, kept));
        select->keep(block->marks, n, in, 0, kept);
        source.in = kept;
    }
    if (scatter->buckets == 2)
        lks_outlet_append(outlet, 1, source.in, block->others);
    else
        lks_outlet_deal(outlet, block->digits, source, block->others);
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
        buffers += -(uintptr_t)buffers & (uintptr_t)(arrays * buffer_bytes - 1);
    const bool zipped = arrays == 2 && buffer_bytes && buckets > FEW_BUCKETS && widths[0] == 4 &&
                        widths[1] == 4 &&
                        ((uintptr_t)outs[0] ^ (uintptr_t)outs[1]) % CACHE_LINE == 0;
    for (int i = 0; i < 2; i++) {
        outlets[i] = (struct outlet){0};
        if (!outs[i] || (zipped && i > 0))
            continue;
        outlets[i] = (struct outlet){
            .out = outs[i],
            .second_out = zipped ? outs[1] : NULL,
            .width = zipped ? 2 * widths[i] : widths[i],
            .buckets = buckets,
            .starts = starts,
            .cursors = (char **)table,
            .windows = table + buckets,
            .buffers = buffers,
            .buffer_bytes = zipped ? 2 * buffer_bytes : buffer_bytes,
        };
        lks_outlet_open(&outlets[i]);
        table += buffer_bytes ? 2 * buckets : buckets;
        buffers += buckets * buffer_bytes;
    }
}

static void move_part(void *data, int part, int parts)
{
    const struct scatter *scatter = data;
    const struct range share = lks_share(scatter->n, part, parts);
    const struct widths widths = scatter->widths;
    struct outlet outlets[2];
    plan_outlets(scatter, part, outlets);
    for (int64_t first = share.begin; first < share.end; first += BLOCK) {
        struct block block;
        const char *keys = read_block(scatter, first, share.end, &block);
        if (!keys)
            continue;
        const char *values = lks_pairs_from(scatter->from, widths, first).values;
        _Alignas(CACHE_LINE) char made[BLOCK * sizeof(int64_t)];
        _Alignas(CACHE_LINE) char zipped[BLOCK * sizeof(uint64_t)];
        if (!values && scatter->to.values) {
            lks_put_positions(made, widths.value, first, block.n);
            values = made;
        }
        if (outlets[0].second_out) {
            lks_zip(keys, values, block.n, zipped);
            move_block(scatter, &outlets[0], &block,
                       (struct source){zipped, {keys, values}, widths.key});
        } else if (outlets[0].out) {
            move_block(scatter, &outlets[0], &block,
                       (struct source){keys, {keys, keys}, widths.key});
        } else {
            lks_prefetch(keys, DEAL_AHEAD * widths.key, block.n * widths.key);
        }
        if (outlets[1].out)
            move_block(scatter, &outlets[1], &block,
                       (struct source){values, {values, values}, widths.value});
    }
    lks_outlet_close(&outlets[0]);
    lks_outlet_close(&outlets[1]);
}

void lks_scatter_move(struct scatter *scatter)
{
    if (scatter->n > 0 && (scatter->to.keys || scatter->to.values))
        lks_team_run(scatter->team, scatter->parts, move_part, scatter);
}
