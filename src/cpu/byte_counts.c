/* Counting is bound by its stores, so a long array is counted two bytes at a time, in a table of
 * all pairs whose counters are single bytes. Where one pair is hot, each addition would wait for
 * the one before. There the bytes are counted singly, in several tables that they take in turn. */
#include "cpu/histogram.h"
#include "cpu/memory.h"

enum {
    COPIES = 4,
    COPY_SIZE = BYTE_VALUES + 16,
    GRAIN = 16 << 10,
    BLOCK = 1 << 30,          /* which 32-bit counters hold */
    STRETCH = 2 << 10,        /* is counted in one way */
    REPAYS_PAIRS = 256 << 10, /* the bytes that a part needs for a table of them */
};

struct counters {
    _Alignas(CACHE_LINE) int64_t totals[BYTE_VALUES];
    uint32_t singles[COPIES][COPY_SIZE];
};

typedef uint8_t pair_counters[BYTE_VALUES * BYTE_VALUES];

struct bytes_job {
    const uint8_t *in;
    int64_t n;
    struct counters *counters; /* for each part */
    pair_counters *pairs;      /* likewise, or NULL */
};

static void count_singly(const uint8_t *in, int64_t n, struct counters *counters)
{
    int64_t i = 0;
    for (; i + CACHE_LINE <= n; i += CACHE_LINE) {
        lks_prefetch(in + i, PREFETCH_BYTES, 1);
        UNROLL
        for (int j = 0; j < CACHE_LINE; j++)
            counters->singles[j % COPIES][in[i + j]]++;
    }
    for (; i < n; i++)
        counters->singles[0][in[i]]++;
}

static unsigned pair_at(const uint8_t *in)
{
    uint16_t pair;
    memcpy(&pair, in, sizeof pair);
    return pair;
}

static bool starts_hot(const uint8_t *stretch)
{
    enum { PAIRS = 32 };
    uint16_t repeats = 0;
    for (int j = 0; j < 2 * PAIRS; j += 2)
        repeats += pair_at(stretch + j) == pair_at(stretch + j + 2);
    return repeats >= PAIRS / 2;
}

static void count_pairs(const uint8_t *stretch, uint8_t *pairs, int64_t *totals)
{
    for (const uint8_t *in = stretch; in < stretch + STRETCH; in += CACHE_LINE) {
        lks_prefetch(in, PREFETCH_BYTES, 1);
        UNROLL
        for (int j = 0; j < CACHE_LINE; j += 2) {
            if (__builtin_expect(++pairs[pair_at(in + j)] == 0, 0)) {
                totals[in[j]] += UINT8_MAX + 1;
                totals[in[j + 1]] += UINT8_MAX + 1;
            }
        }
    }
}

static void add_pairs(const uint8_t *pairs, int64_t *totals)
{
    uint16_t columns[BYTE_VALUES] = {0};
    for (int value = 0; value < BYTE_VALUES; value++, pairs += BYTE_VALUES) {
        uint16_t row = 0;
        for (int other = 0; other < BYTE_VALUES; other++) {
            row += pairs[other];
            columns[other] += pairs[other];
        }
        totals[value] += row;
    }
    for (int value = 0; value < BYTE_VALUES; value++)
        totals[value] += columns[value];
}

static void count_block(const uint8_t *in, int64_t n, struct counters *counters, uint8_t *pairs)
{
    memset(counters->singles, 0, sizeof counters->singles);
    if (pairs) {
        memset(pairs, 0, sizeof(pair_counters));
        for (; n >= STRETCH; in += STRETCH, n -= STRETCH)
            if (!starts_hot(in))
                count_pairs(in, pairs, counters->totals);
            else if (memcmp(in, in + 1, STRETCH - 1) != 0)
                count_singly(in, STRETCH, counters);
            else
                counters->totals[*in] += STRETCH;
        add_pairs(pairs, counters->totals);
    }
    count_singly(in, n, counters);
    for (int copy = 0; copy < COPIES; copy++)
        for (int value = 0; value < BYTE_VALUES; value++)
            counters->totals[value] += counters->singles[copy][value];
}

static void count_part(void *data, int part, int parts)
{
    const struct bytes_job *job = data;
    const struct range share = lks_share(job->n, part, parts);
    struct counters *counters = &job->counters[part];
    memset(counters->totals, 0, sizeof counters->totals);
    for (int64_t i = share.begin; i < share.end; i += BLOCK)
        count_block(job->in + i, lks_min(BLOCK, share.end - i), counters,
                    job->pairs ? job->pairs[part] : NULL);
}

lks_status lks_count_bytes(struct cpu_engine *cpu, const uint8_t *in, int64_t n,
                           int64_t counts[BYTE_VALUES])
{
    const int parts = lks_team_parts(&cpu->team, n, GRAIN);
    const size_t pair_bytes = n / parts >= REPAYS_PAIRS ? sizeof(pair_counters) : 0;
    void *scratch = NULL;
    LKS_TRY(
        lks_scratch_take(&cpu->scratch, parts * (sizeof(struct counters) + pair_bytes), &scratch));
    struct bytes_job job = {.in = in, .n = n, .counters = scratch};
    job.pairs = pair_bytes ? (pair_counters *)(job.counters + parts) : NULL;
    lks_team_run(&cpu->team, parts, count_part, &job);
    memset(counts, 0, sizeof job.counters->totals);
    for (int part = 0; part < parts; part++)
        for (int value = 0; value < BYTE_VALUES; value++)
            counts[value] += job.counters[part].totals[value];
    return LKS_OK;
}
