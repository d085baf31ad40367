/* Users' kernels. Their operands are the arguments, under the names of the parameters. */
#include "core/layout.h"
#include "dispatch/check.h"
#include "dispatch/kernel_axes.h"
#include "dispatch/lines.h"
#include "dispatch/operators.h"
#include "dispatch/view.h"
#include "jit/program.h"
#include "trace/fields.h"

struct arguments {
    const lks_kernel *kernel;
    const lks_array *views;
    uint32_t axes;

    /* What the check finds out: */
    struct program *program;
    lks_array whole; /* only its shape counts: that to which the arguments broadcast */
    int64_t size;
};

/* NOLINTBEGIN(bugprone-macro-parentheses): `p` is being declared */
#define FOR_EACH_PARAMETER(p, kernel)                                                              \
    for (const struct parameter *p = (kernel)->parameters.at;                                      \
         p < (kernel)->parameters.at + (kernel)->parameters.count; p++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* Shapes line up at their last axes. */
static lks_status broadcast(const struct call *call, struct arguments *arguments)
{
    lks_array *whole = &arguments->whole;
    const struct operand *giver[LKS_MAX_RANK] = {0}; /* of each extent that is not 1 */
    FOR_EACH_PARAMETER(p, arguments->kernel)
        if (lks_is_stream(p->role))
            whole->rank = (int32_t)lks_max(whole->rank, call->operands[p->argument].view->rank);
    for (int axis = 0; axis < whole->rank; axis++)
        whole->shape[axis] = 1;

    FOR_EACH_PARAMETER(p, arguments->kernel) {
        if (!lks_is_stream(p->role))
            continue;
        const struct operand *operand = &call->operands[p->argument];
        for (int own = 0, axis = whole->rank - operand->view->rank; axis < whole->rank;
             own++, axis++) {
            const int64_t extent = operand->view->shape[own];
            if (extent == 1 || extent == whole->shape[axis])
                continue;
            if (giver[axis])
                return LKS_REFUSE(
                    "%s has shape (%s), which does not broadcast with the (%s) of %s",
                    operand->name, lks_show_shape(operand->view->rank, operand->view->shape).chars,
                    lks_show_shape(giver[axis]->view->rank, giver[axis]->view->shape).chars,
                    giver[axis]->name);
            giver[axis] = operand;
            whole->shape[axis] = extent;
        }
    }
    arguments->size = lks_count_elements(whole->rank, whole->shape);
    if (arguments->size > LKS_MAX_BYTES)
        return LKS_REFUSE("the arguments broadcast to the shape (%s), whose size overflows 2^60",
                          lks_show_shape(whole->rank, whole->shape).chars);
    return LKS_OK;
}

static lks_status check_axes(const struct arguments *arguments)
{
    const lks_kernel *kernel = arguments->kernel;
    const int rank = arguments->whole.rank;
    const uint32_t axes = arguments->axes, named = kernel->indices | kernel->extents;
    if (axes && !kernel->reduces)
        return LKS_REFUSE("axes is 0x%" PRIx32 ", and the kernel has no reduced output", axes);
    if (axes >> rank)
        return LKS_REFUSE("axes is 0x%" PRIx32
                          ", which names axis %d, and the arguments broadcast to rank %d",
                          axes, 63 - lks_leading_zeros(axes), rank);
    if (named >> rank)
        return LKS_REFUSE("the kernel uses %s(%d), and the arguments broadcast to rank %d",
                          kernel->indices >> rank ? "lks_index" : "lks_extent",
                          63 - lks_leading_zeros(kernel->indices >> rank ? kernel->indices : named),
                          rank);
    return LKS_OK;
}

static lks_status check_operand(const struct arguments *arguments,
                                const struct parameter *parameter, struct operand *operand)
{
    const lks_array *whole = &arguments->whole;
    if (lks_is_stream(parameter->role) && operand->size == arguments->size)
        operand->use |= IN_STEP;
    else if (lks_is_written(parameter->role))
        return LKS_REFUSE("%s has shape (%s), and needs (%s): an output does not broadcast",
                          operand->name,
                          lks_show_shape(operand->view->rank, operand->view->shape).chars,
                          lks_show_shape(whole->rank, whole->shape).chars);
    if (!lks_is_reduced(parameter->role))
        return LKS_OK;

    const lks_array kept = lks_pick_axes(whole, ~arguments->axes);
    LKS_TRY(lks_check_shape(operand, &kept, lks_result_size(parameter->op),
                            parameter->op == LKS_SUM_PARTIAL
                                ? "the axes that are not reduced, and the words of a partial"
                                : "the axes that are not reduced"));
    char *const *parts = arguments->kernel->original;
    if (arguments->size == 0 && operand->size > 0 && parts[REDUCE] && !parts[IDENTITY])
        return LKS_REFUSE("%s is reduced over no elements, and the kernel has no identity",
                          operand->name);
    return LKS_OK;
}

static lks_status check(struct call *call)
{
    struct arguments *arguments = call->arguments;
    LKS_TRY(lks_find_program(arguments->kernel, arguments->views, &arguments->program));
    LKS_TRY(broadcast(call, arguments));
    LKS_TRY(check_axes(arguments));
    FOR_EACH_PARAMETER(p, arguments->kernel)
        if (p->argument >= 0)
            LKS_TRY(check_operand(arguments, p, &call->operands[p->argument]));
    return LKS_OK;
}

static void spread_stream(const struct arguments *arguments, const lks_array *view,
                          struct lks_slot *slot)
{
    /* Nobody has checked the strides of an empty view. */
    for (int own = 0; own < view->rank && arguments->size > 0; own++)
        if (view->shape[own] > 1)
            slot->stride[arguments->whole.rank - view->rank + own] = view->stride[own];
}

static void spread_results(const struct arguments *arguments, lks_op op, lks_array view,
                           struct lks_slot *slot)
{
    if (op == LKS_SUM_PARTIAL) {
        view = lks_vector(view.data, LKS_I64, lks_size(&view) / LKS_PARTIAL_WORDS);
        view.stride[0] = LKS_PARTIAL_WORDS;
    }
    const lks_array kept = lks_pick_axes(&arguments->whole, ~arguments->axes);
    view = lks_conform(&view, &kept);
    for (int axis = 0, own = 0; axis < arguments->whole.rank; axis++)
        if (!(arguments->axes >> axis & 1))
            slot->stride[axis] = view.stride[own++];
}

static void spread_index(const struct arguments *arguments, int index_axis, struct lks_slot *slot)
{
    int64_t stride = 1;
    for (int axis = arguments->whole.rank - 1; axis >= 0 && arguments->size > 0; axis--)
        if (index_axis < 0 ? arguments->axes >> axis & 1 : axis == index_axis) {
            slot->stride[axis] = stride;
            stride *= arguments->whole.shape[axis];
        }
}

static void fill_slot(const struct engine *engine, const struct call *call, const struct slot *plan,
                      const struct operand *operand, const lks_array *view, struct lks_slot *slot)
{
    slot->data = view->data;
    if (plan->role == ROLE_SCALAR) {
        if (engine->backend->on_device && !lks_travels_by_value(operand))
            return;
        memcpy(&slot->value, view->data, (size_t)lks_width(view->type));
        slot->data = NULL;
    } else if (plan->role == ROLE_RAW) {
        slot->value = (uint64_t)operand->size;
        slot->rank_and_shape[0] = view->rank;
        memcpy(slot->rank_and_shape + 1, view->shape, (size_t)view->rank * sizeof *view->shape);
    } else if (lks_is_stream(plan->role)) {
        spread_stream(call->arguments, view, slot);
    } else {
        spread_results(call->arguments, plan->op, *view, slot);
    }
}

static lks_status launch(struct engine *engine, const struct call *call,
                         const lks_array *const *views)
{
    const struct arguments *arguments = call->arguments;
    const struct program *program = arguments->program;
    struct kernel_task task; /* it is large, and most of its slots stay unused */
    task.program = arguments->program;
    memset(&task.call, 0,
           offsetof(struct lks_call, slots) +
               (size_t)program->slot_count * sizeof *task.call.slots);
    memcpy(task.call.extent, arguments->whole.shape, sizeof task.call.extent);

    for (int i = 0; i < program->slot_count; i++) {
        const struct slot *plan = &program->slots[i];
        if (plan->role == ROLE_INDEX) {
            spread_index(arguments, plan->axis, &task.call.slots[i]);
        } else if (plan->role != ROLE_ACC) {
            const int argument = program->kernel->parameters.at[i].argument;
            fill_slot(engine, call, plan, &call->operands[argument], views[argument],
                      &task.call.slots[i]);
        }
    }
    lks_cut_kernel_lines(&task, &arguments->whole, arguments->axes);
    return engine->backend->kernel(engine, &task);
}

static void note(const struct call *call, struct text *line)
{
    const struct arguments *arguments = call->arguments;
    lks_note_source(line, "kernel", arguments->kernel->original, PARTS);
    lks_note_integer(line, "axes", arguments->axes);
}

static uint16_t use_of(const struct parameter *parameter, const lks_array *view)
{
    switch (parameter->role) {
    case ROLE_IN: return READ | ANY_STRIDES | (view->rank == 0 ? BY_VALUE : 0);
    case ROLE_INOUT: return READ | WRITE | ANY_STRIDES;
    case ROLE_RAW: return READ | SPARSE;
    default:
        return WRITE | (parameter->op == LKS_SUM_PARTIAL ? 0 : ANY_STRIDES) |
               (lks_is_locating(parameter->op) ? FROM_ZERO : 0);
    }
}

lks_status lks_kernel_run(lks_context *context, const lks_kernel *kernel, uint32_t axes, int count,
                          const lks_array *arguments)
{
    static const struct primitive primitive = {__func__, check, .launch = launch, .note = note};
    LKS_TRY(lks_report(__func__, lks_check_argument_count(kernel, count, arguments)));
    struct operand operands[MAX_OPERANDS];
    FOR_EACH_PARAMETER(p, kernel)
        if (p->argument >= 0)
            operands[p->argument] = (struct operand){p->name, &arguments[p->argument],
                                                     .use = use_of(p, &arguments[p->argument])};
    struct call call = {
        .primitive = &primitive,
        .arguments = &(struct arguments){.kernel = kernel, .views = arguments, .axes = axes},
        .operands = operands,
        .count = count,
    };
    return lks_run(context, &call);
}
