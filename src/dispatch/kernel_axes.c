#include "dispatch/kernel_axes.h"

#include "jit/program.h"

#include <stdlib.h>

struct cutter {
    struct kernel_task *task;
    const lks_array *whole;
    int64_t reach[LKS_MAX_RANK]; /* what a step along each axis costs */
    int origin[LKS_KERNEL_AXES]; /* of each axis of the task, the innermost that it has; or -1 */
};

static bool has_strides(const struct slot *slot)
{
    return lks_is_stream(slot->role) || lks_is_reduced(slot->role);
}

/* The bytes of cache lines that a step touches anew, over all arrays, and to break ties the sum of
 * the strides. Stepping on the spot counts as one element: a vector can do it, but not by itself.
 */
static int64_t reach_of(const struct kernel_task *task, int axis)
{
    enum { LINE = 128, FAR = 1 << 30 };
    const struct program *program = task->program;
    int64_t reach = 0;
    for (int i = 0; i < program->kernel->parameters.count; i++) {
        const struct slot *slot = &program->slots[i];
        if (!lks_is_stream(slot->role))
            continue;
        const int64_t bytes =
            lks_max(llabs(task->call.slots[i].stride[axis]), 1) * lks_width(slot->type);
        reach += lks_min(bytes, LINE) * FAR * LKS_MAX_PARAMETERS + lks_min(bytes, FAR - 1);
    }
    return reach;
}

static bool continues(const struct cutter *cutter, int axis)
{
    const struct kernel_task *task = cutter->task;
    const int last = task->rank - 1;
    for (int i = 0; i < task->program->slot_count; i++) {
        const int64_t *stride = task->call.slots[i].stride;
        if (has_strides(&task->program->slots[i]) &&
            stride[axis] != stride[cutter->origin[last]] * task->shape[last])
            return false;
    }
    return true;
}

/* Appends some axes, the last or else the cheapest first. Returns the product of their extents. */
static int64_t append_axes(struct cutter *cutter, uint32_t axes, bool in_order)
{
    struct kernel_task *task = cutter->task;
    const int first = task->rank;
    int64_t size = 1;
    while (axes) {
        int axis = 63 - lks_leading_zeros(axes);
        for (int other = axis - 1; other >= 0 && !in_order; other--)
            if (axes >> other & 1 && cutter->reach[other] < cutter->reach[axis])
                axis = other;
        axes &= ~(1U << axis);
        const int64_t extent = cutter->whole->shape[axis];
        if (extent == 1)
            continue;
        if (task->rank == first || !continues(cutter, axis)) {
            cutter->origin[task->rank] = axis;
            task->shape[task->rank++] = 1;
        }
        task->shape[task->rank - 1] *= extent;
        size *= extent;
    }
    if (task->rank == first) {
        cutter->origin[task->rank] = -1;
        task->shape[task->rank++] = 1;
    }
    return size;
}

void lks_cut_kernel_lines(struct kernel_task *task, const lks_array *whole, uint32_t axes)
{
    const struct program *program = task->program;
    struct cutter cutter = {.task = task, .whole = whole};
    const uint32_t all = (1U << whole->rank) - 1, along = program->kernel->reduces ? axes : all;
    bool empty = false;
    for (int axis = 0; axis < whole->rank; axis++) {
        cutter.reach[axis] = reach_of(task, axis);
        empty |= whole->shape[axis] == 0;
    }

    task->rank = 0;
    task->length = append_axes(&cutter, empty ? 0 : along, program->ordered) * !empty;
    task->along = task->rank;
    task->lines = append_axes(&cutter, all & ~along, false);
    const int inner = cutter.origin[0], outer = cutter.origin[task->along];
    task->side_by_side = outer >= 0 && (inner < 0 || cutter.reach[outer] < cutter.reach[inner]);

    for (int i = 0; i < program->slot_count; i++) {
        if (!has_strides(&program->slots[i]))
            continue;
        int64_t *stride = task->call.slots[i].stride, old[LKS_MAX_RANK];
        memcpy(old, stride, sizeof old);
        for (int axis = 0; axis < task->rank; axis++)
            stride[axis] = cutter.origin[axis] < 0 ? 0 : old[cutter.origin[axis]];
    }
}
