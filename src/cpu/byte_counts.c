#include "cpu/histogram.h"
#include "cpu/memory.h"

enum { COPIES = 4, COPY_SIZE = BYTE_VALUES + 16, GRAIN = 16 << 10, BLOCK = 1 << 30 };

struct bytes_job {
    const uint8_t *in;
    int64_t n;
    int64_t (*counts)[BYTE_VALUES]; /* for each part */
};

static void count_singly(const uint8_t *in, int64_t n, int64_t *counts)
{
    uint32_t counters[COPIES][COPY_SIZE] = {{0}};
    int64_t i = 0;
    for (; i + CACHE_LINE <= n; i += CACHE_LINE) {
        lks_prefetch(in + i, PREFETCH_BYTES, 1);
        UNROLL
        for (int j = 0; j < CACHE_LINE; j++)
            counters[j % COPIES][in[i + j]]++;
    }
    for (; i < n; i++)
        counters[0][in[i]]++;
    for (int copy = 0; copy < COPIES; copy++)
        for (int value = 0; value < BYTE_VALUES; value++)
            counts[value] += counters[copy][value];
}

static void count_part(void *data, int part, int parts)
{
    const struct bytes_job *job = data;
    const struct range share = lks_share(job->n, part, parts);
    memset(job->counts[part], 0, sizeof *job->counts);
    for (int64_t i = share.begin; i < share.end; i += BLOCK)
        count_singly(job->in + i, lks_min(BLOCK, share.end - i), job->counts[part]);
}

lks_status lks_count_bytes(struct cpu_engine *cpu, const uint8_t *in, int64_t n,
                           int64_t counts[BYTE_VALUES])
{
    const int parts = lks_team_parts(&cpu->team, n, GRAIN);
    void *scratch = NULL;
    LKS_TRY(lks_scratch_take(&cpu->scratch, parts * sizeof(int64_t[BYTE_VALUES]), &scratch));
    struct bytes_job job = {in, n, scratch};
    lks_team_run(&cpu->team, parts, count_part, &job);
    memset(counts, 0, sizeof *job.counts);
    for (int part = 0; part < parts; part++)
        for (int value = 0; value < BYTE_VALUES; value++)
            counts[value] += job.counts[part][value];
    return LKS_OK;
}
