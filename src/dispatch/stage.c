#include "dispatch/stage.h"

#include "core/layout.h"

static bool on_device(const struct engine *engine)
{
    return engine->backend->on_device;
}

static size_t bytes_in(const lks_array *view)
{
    return (size_t)(lks_size(view) * lks_width(view->type));
}

/* The engine that reaches an operand: `preferred`, if it can. */
static struct engine *reaching(const struct route *route, const struct operand *operand,
                               struct engine *preferred)
{
    if (operand->memory == MANAGED_MEMORY ||
        (operand->memory == DEVICE_MEMORY) == on_device(preferred))
        return preferred;
    return on_device(preferred) ? route->host : route->device;
}

static lks_status make_room_to_pack(struct end *end)
{
    end->packed = end->view.data;
    if (lks_is_contiguous(&end->view))
        return LKS_OK;
    return end->engine->backend->take(end->engine, bytes_in(&end->view), &end->packed);
}

/* Takes the scratch for moves between two ends, either way. */
static lks_status connect_ends(struct end *a, struct end *b)
{
    if (on_device(a->engine) == on_device(b->engine))
        return LKS_OK;
    LKS_TRY(make_room_to_pack(a));
    return make_room_to_pack(b);
}

static lks_status move(const struct end *from, const struct end *to)
{
    if (on_device(from->engine) == on_device(to->engine))
        return to->engine->backend->copy(to->engine, &from->view, &to->view);

    struct engine *gpu = on_device(from->engine) ? from->engine : to->engine;
    const lks_array sent = lks_contiguous_like(&from->view, from->packed);
    const lks_array received = lks_contiguous_like(&to->view, to->packed);
    if (sent.data != from->view.data)
        LKS_TRY(from->engine->backend->copy(from->engine, &from->view, &sent));
    LKS_TRY(gpu->backend->transfer(gpu, sent.data, received.data, bytes_in(&sent)));
    if (received.data == to->view.data)
        return LKS_OK;
    if (!on_device(to->engine))
        LKS_TRY(gpu->backend->wait(gpu));
    return to->engine->backend->copy(to->engine, &received, &to->view);
}

static lks_status make_room_to_copy(struct end *original, struct engine *engine, struct end *copy)
{
    void *data;
    LKS_TRY(engine->backend->take(engine, bytes_in(&original->view), &data));
    *copy = (struct end){engine, lks_contiguous_like(&original->view, data), NULL};
    return connect_ends(original, copy);
}

lks_status lks_duplicate(struct end *from, struct engine *engine, struct end *copy)
{
    LKS_TRY(make_room_to_copy(from, engine, copy));
    LKS_TRY(move(from, copy));
    const bool to_host = on_device(from->engine) && !on_device(engine);
    return to_host ? from->engine->backend->wait(from->engine) : LKS_OK;
}

static bool needs_increment(const struct call *call, const struct operand *operand)
{
    return call->origin && operand->use & FROM_ZERO;
}

static bool needs_copy(const struct route *route, struct engine *engine, const struct call *call,
                       const struct operand *operand)
{
    if (!operand->use || lks_travels_by_value(operand))
        return false;
    /* In "verify" no output is written before the end, so no input is at risk. */
    if (route->checker ? operand->use & WRITE : operand->aliased)
        return true;
    if (reaching(route, operand, engine) != engine)
        return true;
    const struct primitive *primitive = call->primitive;
    return (!(operand->use & ANY_STRIDES) || needs_increment(call, operand)) &&
           !(primitive->takes ? primitive->takes : lks_is_contiguous)(operand->view);
}

lks_status lks_compute(const struct route *route, struct engine *engine, const struct call *call,
                       struct staging *staging)
{
    for (int i = 0; i < call->count; i++) {
        const struct operand *operand = &call->operands[i];
        staging->views[i] = operand->view;
        if (!needs_copy(route, engine, call, operand))
            continue;
        struct end *original = &staging->original[i], *copy = &staging->copy[i];
        *original = (struct end){reaching(route, operand, engine), *operand->view, NULL};
        const bool filled = operand->use & (READ | IN_PART);
        const lks_status status =
            (filled ? lks_duplicate : make_room_to_copy)(original, engine, copy);
        if (status == LKS_ERROR_MEMORY)
            return LKS_FAIL(status, "a copy of %s for %s: %s", operand->name, engine->name,
                            lks_last_error());
        LKS_TRY(status);
        staging->views[i] = &copy->view;
    }
    LKS_TRY(call->primitive->launch(engine, call, staging->views));
    for (int i = 0; i < call->count; i++) {
        if (!needs_increment(call, &call->operands[i]))
            continue;
        const lks_array *view = staging->views[i];
        const struct increment_task task = {lks_width(view->type), lks_size(view), view->data};
        LKS_TRY(engine->backend->increment(engine, &task));
    }
    return LKS_OK;
}

lks_status lks_deliver(const struct call *call, const struct staging *staging)
{
    for (int i = 0; i < call->count; i++)
        if (call->operands[i].use & WRITE && staging->views[i] != call->operands[i].view)
            LKS_TRY(move(&staging->copy[i], &staging->original[i]));
    return LKS_OK;
}

lks_status lks_move_operand(const struct route *route, const struct operand *from,
                            const struct operand *to)
{
    struct end source = {reaching(route, from, route->engine), *from->view, NULL};
    struct end target = {reaching(route, to, route->engine), *to->view, NULL};
    if (from->aliased) {
        struct end original = source;
        LKS_TRY(lks_duplicate(&original, original.engine, &source));
    }
    LKS_TRY(connect_ends(&source, &target));
    return move(&source, &target);
}
