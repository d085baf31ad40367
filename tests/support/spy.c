#include "spy.h"

#include "core/error.h"

struct spy spy;
static struct backend real;

static lks_status observe(lks_status status, const void *const data[OPERANDS])
{
    spy.kernels++;
    memcpy(spy.data, data, sizeof spy.data);
    if (spy.victim)
        ((char *)spy.data[spy.victim])[spy.byte] ^= 1;
    return status;
}

#define WATCH(slot, ...)                                                                           \
    static lks_status slot(struct engine *engine, const struct slot##_task *task)                  \
    {                                                                                              \
        return observe(real.slot(engine, task), (const void *[OPERANDS]){__VA_ARGS__});            \
    }

WATCH(reduce, task->in, NULL, task->out)
WATCH(scan, task->in, NULL, task->out)
WATCH(histogram, task->in, NULL, task->counts)
WATCH(split, task->keys, task->values, task->keys_out, task->values_out, task->offsets)
WATCH(matmul, task->a.data, task->b.data, task->c.data)
WATCH(digest, task->in, task->ids, task->out)

static lks_status copy(struct engine *engine, const lks_array *in, const lks_array *out)
{
    spy.copies++;
    return real.copy(engine, in, out);
}

static lks_status take(struct engine *engine, size_t bytes, void **scratch)
{
    if (spy.takes_left == 0)
        return LKS_FAIL(LKS_ERROR_MEMORY, "the spy has no memory");
    spy.takes_left -= spy.takes_left > 0;
    return real.take(engine, bytes, scratch);
}

void spy_on(struct engine *engine)
{
    static struct backend watched;
    watched = real = *engine->backend;
    watched.take = take;
    watched.copy = copy;
    watched.reduce = reduce;
    watched.scan = scan;
    watched.histogram = histogram;
    watched.split = split;
    watched.matmul = matmul;
    watched.digest = digest;
    engine->backend = &watched;
    spy = (struct spy){.takes_left = -1};
}
