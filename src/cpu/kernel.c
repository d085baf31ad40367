/* Loads a user's kernel, and runs it if it reduces nothing. */
#include "cpu/kernel_feed.h"
#include "jit/modules.h"

#include <dlfcn.h>

enum {
    GRAIN = 1 << 16,          /* in the units of a kernel's cost */
    UNCACHED_SHARE = 1 << 18, /* elements that are unlikely to lie in a core's own cache */
};

_Static_assert(sizeof(struct lks_loops) <= MAX_ENTRIES * sizeof(void *), "a module holds them");

static lks_status load(const struct text *binary, bool reduces, void **entries)
{
    (void)reduces;
    void *library;
    LKS_TRY(lks_open_shared_object(binary, &library));
    const struct lks_loops *loops = dlsym(library, "lks_loops");
    if (!loops)
        return LKS_FAIL(LKS_ERROR_UNAVAILABLE, "the compiler made no kernel: %.300s", dlerror());
    memcpy(entries, loops, sizeof *loops);
    return LKS_OK;
}

/* Shares keep the alignment of the arrays' start, and write no cache line together. */
static struct range share_of(int64_t length, int part, int parts)
{
    const int64_t unit = length >= 16 * CACHE_LINE * parts ? CACHE_LINE : 1;
    const struct range share = lks_share(lks_divide_up(length, unit), part, parts);
    return (struct range){share.begin * unit, lks_min(share.end * unit, length)};
}

/* Contiguous arrays need no feed. All that a worker must fetch is then a few cache lines. */
struct flat_job {
    lks_loop *map;
    const struct kernel_task *task;
    const struct program *program;
    int64_t length;
};

static void map_flat_share(void *data, int part, int parts)
{
    const struct flat_job *flat = data;
    const struct program *program = flat->program;
    const struct lks_call *call = &flat->task->call;
    const struct range share = share_of(flat->length, part, parts);
    void *slots[LKS_MAX_SLOTS];
    for (int i = 0; i < program->slot_count; i++)
        if (lks_is_stream(program->slots[i].role))
            slots[i] =
                (char *)call->slots[i].data + share.begin * lks_width(program->slots[i].type);
    flat->map(call, share.end - share.begin, NULL, slots);
}

struct map_job {
    const struct kernel_job *job;
    const struct kernel_task *task;
    char *memory;
    int64_t block, bytes; /* for each part */
};

static void map_share(void *data, int part, int parts)
{
    const struct map_job *map = data;
    const struct kernel_task *task = map->task;
    lks_prefetch_job(map->job, task);
    struct feed feed;
    lks_feed_start(&feed, task, BY_ROWS, map->block, map->memory + part * map->bytes);
    const struct range share = share_of(task->length, part, parts);
    for (int64_t at = share.begin, n; at < share.end; at += n) {
        n = lks_feed_open(&feed, at, share.end - at);
        map->job->loops.map(&task->call, n, NULL, feed.slots);
        lks_feed_close(&feed);
    }
}

/* A grain repays starting the team. Smaller parts then do, unless they must be merged. */
static int count_parts(const struct team *team, const struct kernel_task *task)
{
    const struct program *program = task->program;
    const int64_t grain = lks_divide_up(GRAIN, program->kernel->cost + program->slot_count);
    const int64_t work = task->lines * task->length;
    const bool finer = !program->kernel->reduces && lks_team_parts(team, work, grain) > 1;
    return lks_team_parts(team, work, finer ? lks_divide_up(grain, 4) : grain);
}

lks_status lks_cpu_kernel(struct engine *engine, struct kernel_task *task)
{
    struct cpu_engine *cpu = lks_cpu_of(engine);
    const struct program *program = task->program;
    const struct module *module;
    const enum target target = lks_target_of(engine->name + strlen("cpu:"));
    LKS_TRY(lks_get_module(task->program, target, 0, load, &module));
    task->call.stop = lks_stop_kernel_part;

    struct kernel_job job = {cpu, task, .target = target, .parts = count_parts(&cpu->team, task)};
    memcpy(&job.loops, module->entries, sizeof job.loops);
    if (task->lines * task->length >= job.parts * UNCACHED_SHARE)
        task->call.lookahead = cpu->kernels->lookahead();
    if (program->kernel->reduces)
        return lks_reduce_kernel(&job);
    if (lks_has_direct_lines(task))
        return lks_run_kernel_parts(&job, job.parts, map_flat_share,
                                    &(struct flat_job){job.loops.map, task, program, task->length});

    const int64_t block = lks_choose_block(task, BY_ROWS),
                  bytes = lks_feed_bytes(task, BY_ROWS, block);
    void *memory;
    LKS_TRY(lks_scratch_take(&cpu->scratch, (size_t)(job.parts * bytes), &memory));
    return lks_run_kernel_parts(&job, job.parts, map_share,
                                &(struct map_job){&job, task, memory, block, bytes});
}
