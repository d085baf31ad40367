/* A rank's own part becomes its packet, by a call whose output is the packet's words. Dispatch
 * routes, stages and verifies that like any other. */
#include "core/layout.h"
#include "core/nodes.h"
#include "dispatch/context.h"
#include "dispatch/lines.h"
#include "ranks/job.h"

#include <math.h>

enum { IN, FACTOR, OUT };

static lks_status launch_nodes(struct engine *engine, const struct call *call,
                               const lks_array *const *views)
{
    const struct job *job = call->arguments;
    const lks_array kept = lks_pick_axes(views[IN], ~job->axes);
    const lks_array first = lks_vector(views[OUT]->data, views[OUT]->type, job->results);
    const lks_array results = lks_conform(&first, &kept);
    struct nodes_task task = {
        .lines.op = job->packet->op,
        .position = job->position,
        .factor = views[FACTOR]->type ? lks_merge_axes(views[FACTOR]) : LKS_NONE,
    };
    lks_cut_lines(views[IN], job->axes, &results, &task.lines);
    return engine->backend->reduce_nodes(engine, &task);
}

/* The products of lks_dot's own partial are F64, whereas an exact dot rounds them to its type. */
static lks_status launch_exact_dot(struct engine *engine, const struct call *call,
                                   const lks_array *const *views)
{
    const struct job *job = call->arguments;
    const struct dot_task task = {
        .op = LKS_SUM_PARTIAL,
        .type = job->packet->type,
        .n = job->length,
        .x = lks_merge_axes(views[IN]),
        .y = lks_merge_axes(views[FACTOR]),
        .out = views[OUT]->data,
    };
    return engine->backend->dot(engine, &task);
}

static lks_status run(const struct job *job, const struct primitive *primitive, lks_array out)
{
    struct call call = {
        .primitive = primitive,
        .arguments = (void *)job,
        OPERANDS({"in", &job->call->in, .use = READ | ANY_STRIDES},
                 {"y", &job->call->second, .use = READ | ANY_STRIDES | OPTIONAL},
                 {"the packet", &out, .use = WRITE}),
    };
    return lks_run(job->context, &call);
}

/* A scan's part is reduced. */
static lks_status compute(const struct job *job, lks_op op, lks_array out)
{
    struct collective local = *job->call;
    local.kind = local.kind == ACROSS_SCAN ? ACROSS_REDUCE : local.kind;
    local.op = op;
    local.out = out;
    return lks_call_locally(job->context, &local);
}

/* The zeros tie, and no number has the key of NaN. */
static uint64_t key_of_float(double x, uint64_t flip)
{
    const uint64_t bits = lks_bits_of(x + 0.0), sign = (uint64_t)1 << 63;
    return isnan(x) ? 0 : (bits & sign ? ~bits : bits | sign) ^ flip;
}

static uint64_t key_of(lks_op op, lks_type type, const void *values, int64_t i)
{
    const uint64_t flip = op == LKS_ARGMAX ? UINT64_MAX : 0;
    const uint64_t sign = lks_is_unsigned(type) ? 0 : (uint64_t)1 << 63;
#define INTEGER(TYPE, suffix, T)                                                                   \
    case LKS_##TYPE:                                                                               \
        return (uint64_t)((const T *)values)[i] ^ sign ^ flip;
#define FLOAT(TYPE, suffix, T)                                                                     \
    case LKS_##TYPE: return key_of_float(((const T *)values)[i], flip);
    switch (type) {
        LKS_INTEGER_TYPES(INTEGER)
        LKS_FLOAT_TYPES(FLOAT)
    }
#undef INTEGER
#undef FLOAT
    __builtin_unreachable();
}

/* One extreme is fetched from where it lies. Many take a second pass. */
static lks_status find_extremes(const struct job *job, int64_t first_position, lks_array extremes)
{
    const lks_array *in = &job->call->in;
    if (job->results > 1)
        return compute(job, job->call->op == LKS_ARGMIN ? LKS_MIN : LKS_MAX, extremes);
    const char *element =
        (const char *)in->data + lks_offset_of(in, first_position) * lks_width(in->type);
    return lks_copy(job->context, lks_scalar(element, in->type), extremes);
}

static lks_status find_places(const struct job *job)
{
    const int64_t count = job->results;
    const lks_type type = job->call->in.type;
    uint64_t *keys = job->packet->words, *positions = keys + count;
    if (job->length == 0) {
        memset(keys, 0xff, 2 * (size_t)count * sizeof *keys);
        return LKS_OK;
    }
    LKS_TRY(compute(job, job->call->op, lks_vector(positions, LKS_I64, count)));
    const int origin = job->context->origin; /* a packet's positions count from 0 */
    LKS_TRY(find_extremes(job, (int64_t)positions[0] - origin, lks_vector(keys, type, count)));
    for (int64_t i = count - 1; i >= 0; i--) { /* a key covers only extremes that are done with */
        const uint64_t key = key_of(job->call->op, type, keys, i);
        memcpy(&keys[i], &key, sizeof key);
        positions[i] += (uint64_t)(job->position - origin);
    }
    return LKS_OK;
}

lks_status lks_contribute(const struct job *job)
{
    static const struct primitive nodes = {"reducing its part", lks_trust, .launch = launch_nodes};
    static const struct primitive exact_dot = {"lks_dot", lks_trust, .launch = launch_exact_dot};
    const struct packet *packet = job->packet;
    const int64_t count = packet->count;
    switch (packet->content) {
    case VALUES: return compute(job, job->call->op, lks_vector(packet->words, packet->type, count));
    case PARTIALS: {
        const lks_array partials = lks_matrix(packet->words, LKS_I64, count, LKS_PARTIAL_WORDS);
        return job->call->kind == ACROSS_DOT ? run(job, &exact_dot, partials)
                                             : compute(job, LKS_SUM_PARTIAL, partials);
    }
    case PLACES: return find_places(job);
    default:
        return run(job, &nodes,
                   lks_vector(packet->words, packet->type,
                              lks_count_nodes(packet->begin, packet->end) * count));
    }
}
