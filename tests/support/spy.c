#include "spy.h"

#include "core/error.h"
#include "cpu/scratch.h"

struct spy spy = {.takes_left = -1};
static struct backend real;

static lks_status observe(lks_status status, const void *const data[OPERANDS])
{
    spy.kernels++;
    memcpy(spy.data, data, sizeof spy.data);
    if (spy.victim)
        ((char *)spy.data[spy.victim])[spy.byte] ^= 1;
    return status;
}

#define WATCH(slot, kind, ...)                                                                     \
    static lks_status watch_##slot(struct engine *engine, const struct kind##_task *task)          \
    {                                                                                              \
        return observe(real.slot(engine, task), (const void *[OPERANDS]){__VA_ARGS__});            \
    }

WATCH(reduce, reduce, task->in, [OUT] = task->out)
WATCH(reduce_axes, axes, task->in.across.data, [OUT] = task->out.across.data)
WATCH(reduce_segments, segments, task->in, task->cuts.data, [OUT] = task->out)
WATCH(dot, dot, task->x.data, task->y.data, [OUT] = task->out)
WATCH(round_partial, round, task->words, [OUT] = task->out)
WATCH(scan, scan, task->in, [OUT] = task->out)
WATCH(scan_axis, axes, task->in.across.data, [OUT] = task->out.across.data)
WATCH(scan_segments, segments, task->in, task->cuts.data, [OUT] = task->out)
WATCH(select, select, task->positions ? task->mask.data : task->in.data,
      task->positions ? NULL : task->mask.data, [OUT] = task->out, task->found)
WATCH(gather, gather, task->entry.data, task->indices.data, [OUT] = task->out)
WATCH(histogram, histogram, task->in, task->weights, task->edges.data, task->out)
WATCH(split, split, task->keys, task->values, [OUT] = task->keys_out, task->values_out,
      task->offsets)
WATCH(sort, sort, task->keys, task->values, [OUT] = task->keys_out, task->values_out)
WATCH(top_k, top_k, task->in, [OUT] = task->out, task->indices)
WATCH(matmul, matmul, task->a.data, task->b.data, [OUT] = task->c.data)
WATCH(digest, digest, task->in, task->ids.data, [OUT] = task->out)

static lks_status copy(struct engine *engine, const lks_array *in, const lks_array *out)
{
    spy.copies++;
    return real.copy(engine, in, out);
}

static lks_status count_take(void)
{
    if (spy.takes_left == 0)
        return LKS_FAIL(LKS_ERROR_MEMORY, "the spy has no memory");
    if (spy.takes_left > 0)
        spy.takes_left--;
    return LKS_OK;
}

static lks_status take_on_device(struct engine *engine, size_t bytes, void **scratch)
{
    LKS_TRY(count_take());
    return real.take(engine, bytes, scratch);
}

/* The CPU's kernels go straight to their pool, so the linker diverts those calls. */
lks_status take_from_pool(struct scratch_pool *pool, size_t bytes,
                          void **memory) __asm__("__real_lks_scratch_take");
lks_status take_on_host(struct scratch_pool *pool, size_t bytes,
                        void **memory) __asm__("__wrap_lks_scratch_take");

lks_status take_on_host(struct scratch_pool *pool, size_t bytes, void **memory)
{
    LKS_TRY(count_take());
    return take_from_pool(pool, bytes, memory);
}

void spy_on(struct engine *engine)
{
    static struct backend watched;
    watched = real = *engine->backend;
    if (real.on_device)
        watched.take = take_on_device;
    watched.copy = copy;
    watched.reduce = watch_reduce;
    watched.reduce_axes = watch_reduce_axes;
    watched.reduce_segments = watch_reduce_segments;
    watched.dot = watch_dot;
    watched.round_partial = watch_round_partial;
    watched.scan = watch_scan;
    watched.scan_axis = watch_scan_axis;
    watched.scan_segments = watch_scan_segments;
    watched.select = watch_select;
    watched.gather = watch_gather;
    watched.histogram = watch_histogram;
    watched.split = watch_split;
    watched.sort = watch_sort;
    watched.top_k = watch_top_k;
    watched.matmul = watch_matmul;
    watched.digest = watch_digest;
    engine->backend = &watched;
    spy = (struct spy){.takes_left = -1};
}
