/* A split is one scatter. An array that is split in place is first copied to scratch. */
#include "cpu/engine.h"
#include "cpu/scatter.h"

enum {
    GRAIN = 16 << 10,
    KEYS_PER_BUCKET = 16,   /* in a part, at least, or its tables would cost more than its keys */
    FREE_SCRATCH = 3 << 20, /* for the parts, beyond 1/8 of the pairs */
    STACK_BYTES = 6 << 10,
};

/* Makes `*from` a place for its copy, if it is also the output. */
static lks_status move_aside(struct cpu_engine *cpu, char **from, const char *to, int64_t bytes)
{
    void *copy = *from;
    if (*from == to && bytes > 0)
        LKS_TRY(lks_scratch_take(&cpu->scratch, (size_t)bytes, &copy));
    *from = copy;
    return LKS_OK;
}

lks_status lks_cpu_split(struct engine *engine, const struct split_task *task)
{
    struct cpu_engine *cpu = lks_cpu_of(engine);
    const int64_t n = task->n, buckets = (int64_t)1 << task->bits;
    const struct widths widths = {task->key_width, task->value_width};
    const int64_t allowed = FREE_SCRATCH + n * (widths.key + widths.value) / 8;
    const int parts =
        (int)lks_min(lks_team_parts(&cpu->team, n, lks_max(GRAIN, KEYS_PER_BUCKET * buckets)),
                     allowed / lks_scatter_room(buckets, widths, 0));
    const int64_t room_bytes = lks_scatter_room(buckets, widths, n / parts);

    _Alignas(CACHE_LINE) char on_stack[STACK_BYTES];
    void *rooms = on_stack;
    if (parts * room_bytes > STACK_BYTES)
        LKS_TRY(lks_scratch_take(&cpu->scratch, (size_t)(parts * room_bytes), &rooms));
    const struct pairs in = lks_pairs(task->keys, task->values);
    struct scatter scatter = {
        .team = &cpu->team,
        .kernels = cpu->kernels,
        .digits = cpu->kernels->split[widths.key],
        .rule = task,
        .n = n,
        .buckets = buckets,
        .widths = widths,
        .from = in,
        .to = lks_pairs(task->keys_out, task->values_out),
        .parts = parts,
        .rooms = rooms,
        .room_bytes = room_bytes,
        .stride = room_bytes,
    };
    LKS_TRY(move_aside(cpu, &scatter.from.keys, scatter.to.keys, n * widths.key));
    LKS_TRY(move_aside(cpu, &scatter.from.values, scatter.to.values, n * widths.value));
    lks_copy_pairs(&cpu->team, parts, widths, in, scatter.from, n);

    const int64_t *starts = lks_scatter_count(&scatter);
    for (int64_t bucket = 0; task->offsets && bucket <= buckets; bucket++)
        lks_put_position(task->offsets, task->offset_width, bucket,
                         bucket < buckets ? starts[bucket] : n);
    lks_scatter_move(&scatter);
    return LKS_OK;
}
