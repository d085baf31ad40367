/* lockstep sort and lockstep top-k, which share their choice of the lines to order. */
#include "message.h"
#include "ordering.h"
#include "parts.h"

#include <inttypes.h>
#include <string.h>

static struct option along_option = {
    .name = "axis",
    .takes = INTEGERS,
    .placeholder = "A",
    .help = "order each line along this axis; the last by default",
    .least = -LKS_MAX_RANK,
    .most = LKS_MAX_RANK - 1,
    .longest = 1,
};
static struct option flat_option = {
    .name = "flat",
    .help = "order all elements as one line",
    .excludes = &along_option,
};
static struct option descending_option = {
    .name = "descending",
    .letter = 'r',
    .help = "put the largest first",
};
static struct option k_option = {
    .name = "k",
    .letter = 'k',
    .takes = INTEGER,
    .placeholder = "N",
    .help = "how many to take from each line; required",
    .most = INT64_MAX,
    .required = true,
};
static struct option smallest_option = {
    .name = "smallest",
    .help = "take the smallest, in rising order",
};
static struct option largest_option = {
    .name = "largest",
    .help = "take the largest, in falling order; the default",
    .excludes = &smallest_option,
};

static int line_axis; /* of the keys, the values and the results */

/* Makes an input a vector in its logical order, which takes a copy if it is column-major. */
static bool flatten(lks_context *context, struct array *input)
{
    const lks_array view = lks_reshape(input->view, 1, &input->count);
    if (view.type > 0) {
        input->view = view;
        return true;
    }
    struct array flat = {0};
    const bool ok = array_create_vector(&flat, input->dtype, input->count) &&
                    succeeded(lks_copy(context, input->view, flat.view));
    array_free(input);
    *input = flat;
    return ok;
}

static bool choose_lines(struct job *job)
{
    const int rank = job->inputs[KEYS].view.rank;
    if (flat_option.given)
        return flatten(job->context, &job->inputs[KEYS]) &&
               (!values_option.given || flatten(job->context, &job->inputs[VALUES]));
    uint32_t axes;
    if (!find_axes(job, &along_option, &axes))
        return false;
    line_axis = axes ? __builtin_ctz(axes) : rank - 1;
    return rank > 0 ||
           FAIL("%s has shape (), and so no axis to order along; --flat takes it as one element",
                job->names[KEYS]);
}

/* The library orders along the last axis. */
static lks_array in_lines(lks_array view)
{
    return view.type ? lks_transpose(view, line_axis, view.rank - 1) : view;
}

/* With --flat, a vector goes with any shape. */
static bool check_values(const struct job *job)
{
    const lks_array *keys = &job->inputs[KEYS].view, *values = &job->inputs[VALUES].view;
    if (!values_option.given || (flat_option.given && (keys->rank < 2 || values->rank < 2)))
        return true;
    const struct tuple_text wanted = format_shape(keys), got = format_shape(values);
    return strcmp(wanted.text, got.text) == 0 ||
           FAIL("%s has shape %s, but the values in %s have shape %s", job->names[KEYS],
                wanted.text, job->names[VALUES], got.text);
}

static lks_status sort_into(const struct job *job, lks_array keys_out, lks_array values_out)
{
    return lks_sort(job->context, descending_option.given ? LKS_DESCENDING : LKS_ASCENDING,
                    in_lines(job->inputs[KEYS].view), in_lines(job->inputs[VALUES].view),
                    in_lines(keys_out), in_lines(values_out));
}

static bool sort(struct job *job)
{
    const lks_array *keys = &job->inputs[KEYS].view;
    return load_values(job) && check_values(job) && choose_lines(job) &&
           order_keys(job, keys->rank, keys->shape, sort_into);
}

static lks_status top_k_into(const struct job *job, lks_array out, lks_array positions)
{
    return lks_top_k(job->context, smallest_option.given ? LKS_ASCENDING : LKS_DESCENDING,
                     in_lines(job->inputs[KEYS].view), in_lines(out), in_lines(positions));
}

static bool top_k(struct job *job)
{
    if (!choose_lines(job))
        return false;
    lks_array result = job->inputs[KEYS].view;
    const int64_t k = k_option.integer, length = result.shape[line_axis];
    if (k > length && result.rank == 1)
        return FAIL("k is %" PRId64 ", but %s holds only %" PRId64, k, job->names[KEYS], length);
    if (k > length)
        return FAIL("k is %" PRId64 ", but %s has only %" PRId64 " along axis %d: its shape is %s",
                    k, job->names[KEYS], length, line_axis, format_shape(&result).text);
    result.shape[line_axis] = k;
    return order_keys(job, result.rank, result.shape, top_k_into);
}

const struct command sort_command = {
    .name = "sort",
    .operands = "KEYS.npy",
    .files = 1,
    .summary = "Sort along an axis, keeping ties in order",
    .details = "The result, in the shape of the input, is the sorted keys or what --values\n"
               "or --positions asks for. Positions count along the axis, as in numpy.argsort.\n"
               "In either direction ties keep their order, -0 ties with 0, and NaN comes last.",
    .options = OPTIONS(&descending_option, &along_option, &flat_option, &values_option,
                       &positions_option, &output_option, &keys_out_option),
    .compute = sort,
};

const struct command top_k_command = {
    .name = "top-k",
    .operands = "KEYS.npy",
    .files = 1,
    .summary = "Take the k largest or smallest along an axis, in order",
    .details = "The result is the first k entries of each line that sort gives. So a tie at the\n"
               "cut goes to the earlier position, and NaN is taken last.",
    .options = OPTIONS(&k_option, &largest_option, &smallest_option, &along_option, &flat_option,
                       &positions_option, &output_option, &keys_out_option),
    .compute = top_k,
};
