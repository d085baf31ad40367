/* A radix sort of each row's ranks and positions, least digit first, and then a gather. */
#include "cpu/engine.h"

struct entry {
    uint64_t rank;
    int64_t position;
};

static uint64_t rank_of(const struct sort_task *task, const char *key)
{
    const int width = lks_width(task->key_type);
    const uint64_t sign = (uint64_t)1 << (8 * width - 1), all = 2 * sign - 1;
    const uint64_t flip = task->descending ? all : 0;
    uint64_t bits = 0;
    memcpy(&bits, key, (size_t)width);
    if (!lks_is_float(task->key_type))
        return bits ^ flip ^ (lks_is_unsigned(task->key_type) ? 0 : sign);
    if ((bits & ~sign) > (width == 4 ? 0x7f800000 : 0x7ff0000000000000))
        return all;
    return (bits > sign ? bits ^ all : bits | sign) ^ flip;
}

static void gather(const struct entry *entries, int64_t k, const char *in, int64_t width,
                   char *spare, char *out)
{
    for (int64_t i = 0; i < k; i++)
        memcpy(spare + i * width,
               in ? in + entries[i].position * width : (const char *)&entries[i].position,
               (size_t)width);
    memcpy(out, spare, (size_t)(k * width));
}

static lks_status sort_first(struct engine *engine, const struct sort_task *task, int64_t k)
{
    const int64_t n = task->length, width = lks_width(task->key_type);
    void *scratch = NULL;
    LKS_TRY(lks_scratch_take(&lks_cpu_of(engine)->scratch, 2 * (size_t)n * sizeof(struct entry),
                             &scratch));
    for (int64_t row = 0; row < task->rows; row++) {
        struct entry *from = scratch, *to = from + n;
        const char *keys = (const char *)task->keys + row * n * width;
        for (int64_t i = 0; i < n; i++)
            from[i] = (struct entry){rank_of(task, keys + i * width), i};
        for (int shift = 0; shift < 8 * width; shift += 8) {
            int64_t starts[257] = {0};
            for (int64_t i = 0; i < n; i++)
                starts[(from[i].rank >> shift & 255) + 1]++;
            for (int i = 0; i < 256; i++)
                starts[i + 1] += starts[i];
            for (int64_t i = 0; i < n; i++)
                to[starts[from[i].rank >> shift & 255]++] = from[i];
            struct entry *const sorted = to;
            to = from;
            from = sorted;
        }
        if (task->keys_out)
            gather(from, k, keys, width, (char *)to, (char *)task->keys_out + row * k * width);
        if (task->values_out)
            gather(from, k,
                   task->values ? (const char *)task->values + row * n * task->value_width : NULL,
                   task->value_width, (char *)to,
                   (char *)task->values_out + row * k * task->value_width);
    }
    return LKS_OK;
}

lks_status lks_cpu_sort(struct engine *engine, const struct sort_task *task)
{
    return sort_first(engine, task, task->length);
}

lks_status lks_cpu_top_k(struct engine *engine, const struct top_k_task *task)
{
    const struct sort_task sort = {
        task->type, task->descending, task->index_width, task->rows, task->length, task->in,
        NULL,       task->out,        task->indices,
    };
    return sort_first(engine, &sort, task->k);
}
