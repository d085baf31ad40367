#include "parts.h"

#include "message.h"
#include "npy.h"

#include <inttypes.h>

struct option axes_option = {
    .name = "axis",
    .takes = INTEGERS,
    .placeholder = "A,B,...",
    .help = "reduce over these axes alone; -1 is the last",
    .least = -LKS_MAX_RANK,
    .most = LKS_MAX_RANK - 1,
    .longest = LKS_MAX_RANK,
    .excludes = &offsets_option,
};
struct option axis_option = {
    .name = "axis",
    .takes = INTEGERS,
    .placeholder = "A",
    .help = "scan each line along this axis; -1 is the last",
    .least = -LKS_MAX_RANK,
    .most = LKS_MAX_RANK - 1,
    .longest = 1,
    .excludes = &offsets_option,
};
struct option offsets_option = {
    .name = "offsets",
    .takes = TEXT,
    .placeholder = "FILE",
    .help = "take each segment, from one offset up to the next",
};

bool find_axes(const struct job *job, const struct option *option, uint32_t *axes)
{
    const lks_array *in = &job->inputs[0].view;
    *axes = 0;
    for (int i = 0; i < option->length; i++) {
        const int64_t given = option->integers[i], axis = given < 0 ? given + in->rank : given;
        if (axis < 0 || axis >= in->rank)
            return FAIL("%s has no axis %" PRId64 ": its shape is %s", job->names[0], given,
                        format_shape(in).text);
        if (*axes >> axis & 1)
            return FAIL("--axis names axis %" PRId64 " of %s twice", axis, job->names[0]);
        *axes |= 1U << axis;
    }
    return true;
}

static bool widen(struct array *integers)
{
    struct array wide = {0};
    if (!array_create_vector(&wide, dtype_of(LKS_I32), integers->count))
        return false;
    for (int64_t i = 0; i < wide.count; i++)
        ((int32_t *)wide.view.data)[i] = (int32_t)array_float_at(integers, i);
    array_free(integers);
    *integers = wide;
    return true;
}

bool load_offsets(struct job *job)
{
    struct array *offsets = &job->inputs[1];
    const char *name = job->names[1] = npy_name(offsets_option.text);
    if (!npy_load(offsets_option.text, offsets))
        return false;
    if (offsets->dtype->kind != SIGNED && offsets->dtype->kind != UNSIGNED)
        return FAIL("offsets must be integers, but %s holds %s", name, offsets->dtype->name);
    if (offsets->view.rank != 1 || offsets->count == 0)
        return FAIL("offsets must be a vector with one entry more than there are segments, but %s "
                    "has shape %s",
                    name, format_shape(&offsets->view).text);
    return lks_type_size(offsets->view.type) >= sizeof(int32_t) || widen(offsets);
}

bool succeeded_on_segments(const struct job *job, lks_status status)
{
    if (status != LKS_ERROR_DATA)
        return succeeded(status);
    return FAIL("%s does not cut %s into segments: %s", job->names[1], job->names[0],
                library_error());
}
