/* lockstep reduce and lockstep scan, which share their operators and their rule for types. */
#include "message.h"
#include "parts.h"

#include <inttypes.h>
#include <string.h>

enum { REDUCE_ONLY = 7 }; /* a scan takes the operators after so many */
static const struct choice operators[] = {
    {"exact", LKS_SUM_EXACT},
    {"partial", LKS_SUM_PARTIAL},
    {"argmin", LKS_ARGMIN},
    {"argmax", LKS_ARGMAX},
    {"count", LKS_COUNT_NONZERO},
    {"any", LKS_ANY},
    {"all", LKS_ALL},
    [REDUCE_ONLY] = {"sum", LKS_SUM},
    {"prod", LKS_PROD},
    {"min", LKS_MIN},
    {"max", LKS_MAX},
    {"and", LKS_BIT_AND},
    {"or", LKS_BIT_OR},
    {"xor", LKS_BIT_XOR},
    {NULL, 0},
};

static struct option reduce_op_option = {
    .name = "op",
    .takes = CHOICE,
    .placeholder = "OP",
    .help = "one of the operators above; sum by default",
    .choices = operators,
    .integer = LKS_SUM,
};
static struct option scan_op_option = {
    .name = "op",
    .takes = CHOICE,
    .placeholder = "OP",
    .help = "sum (the default), prod, min, max, and, or, xor",
    .choices = &operators[REDUCE_ONLY],
    .integer = LKS_SUM,
};
static struct option widen_option = {
    .name = "widen",
    .help = "compute a float32 sum or product in float64",
};
static struct option exclusive_option = {
    .name = "exclusive",
    .help = "leave each element out of its own entry",
};

static const struct dtype *result_dtype(lks_op op, const struct dtype *input)
{
    switch (op) {
    case LKS_SUM:
    case LKS_SUM_EXACT:
    case LKS_PROD: return dtype_of_sum(input, widen_option.given);
    case LKS_SUM_PARTIAL:
    case LKS_ARGMIN:
    case LKS_ARGMAX:
    case LKS_COUNT_NONZERO: return dtype_of(LKS_I64);
    case LKS_ANY:
    case LKS_ALL: return dtype_find("bool");
    default: return input;
    }
}

/* Makes room for results of this shape, if the operator suits the input. */
static bool prepare(struct job *job, const struct option *op_option, int rank, const int64_t *shape)
{
    const struct dtype *dtype = job->inputs[0].dtype;
    const lks_op op = (lks_op)op_option->integer;
    const bool floats = dtype->kind == FLOATING;
    if (floats ? op == LKS_BIT_AND || op == LKS_BIT_OR || op == LKS_BIT_XOR : op == LKS_SUM_PARTIAL)
        return FAIL("--op %s needs %s, but %s holds %s", op_option->text,
                    floats ? "integers" : "floats", job->names[0], dtype->name);

    int64_t extents[LKS_MAX_RANK];
    for (int axis = 0; axis < rank; axis++)
        extents[axis] = shape[axis];
    if (op == LKS_SUM_PARTIAL) /* it reduces an axis at least, so there is room for this one */
        extents[rank++] = LKS_PARTIAL_WORDS;
    return array_create(&job->results[0].array, result_dtype(op, dtype), rank, extents);
}

static bool reduce_axes(struct job *job, lks_op op)
{
    const lks_array in = job->inputs[0].view, *out = &job->results[0].array.view;
    uint32_t axes;
    if (!find_axes(job, &axes_option, &axes))
        return false;
    int rank = 0;
    int64_t kept[LKS_MAX_RANK];
    for (int axis = 0; axis < in.rank; axis++)
        if (!(axes >> axis & 1))
            kept[rank++] = in.shape[axis];
    return prepare(job, &reduce_op_option, rank, kept) &&
           succeeded(lks_reduce_axes(job->context, op, in, axes, *out));
}

static bool reduce_segments(struct job *job, lks_op op)
{
    const lks_array in = job->inputs[0].view, *out = &job->results[0].array.view;
    const struct array *offsets = &job->inputs[1];
    return load_offsets(job) &&
           prepare(job, &reduce_op_option, 1, (int64_t[]){offsets->count - 1}) &&
           succeeded_on_segments(job,
                                 lks_reduce_segments(job->context, op, in, offsets->view, *out));
}

static bool reduce(struct job *job)
{
    const lks_op op = (lks_op)reduce_op_option.integer;
    if (axes_option.given)
        return reduce_axes(job, op);
    if (offsets_option.given)
        return reduce_segments(job, op);
    return prepare(job, &reduce_op_option, 0, NULL) &&
           succeeded(lks_reduce(job->context, op, job->inputs[0].view, job->results[0].array.view));
}

static bool scan_axis(struct job *job, lks_op op, lks_scan_kind kind)
{
    const lks_array in = job->inputs[0].view, *out = &job->results[0].array.view;
    uint32_t axes;
    return find_axes(job, &axis_option, &axes) &&
           prepare(job, &scan_op_option, in.rank, in.shape) &&
           succeeded(lks_scan_axis(job->context, op, kind, in, __builtin_ctz(axes), *out));
}

static bool scan_segments(struct job *job, lks_op op, lks_scan_kind kind)
{
    const struct array *in = &job->inputs[0], *offsets = &job->inputs[1];
    const struct array *out = &job->results[0].array;
    if (!load_offsets(job) || !prepare(job, &scan_op_option, 1, &in->count))
        return false;
    memset(out->view.data, 0, array_bytes(out));
    if (!succeeded_on_segments(
            job, lks_scan_segments(job->context, op, kind, in->view, offsets->view, out->view)))
        return false;

    const int64_t covered =
        (int64_t)(array_unsigned_at(offsets, offsets->count - 1) - array_unsigned_at(offsets, 0));
    if (covered < in->count)
        report("note: wrote 0 for the %" PRId64 " of %" PRId64 " elements that lie in no segment",
               in->count - covered, in->count);
    return true;
}

static bool scan(struct job *job)
{
    const lks_op op = (lks_op)scan_op_option.integer;
    const lks_scan_kind kind = exclusive_option.given ? LKS_EXCLUSIVE : LKS_INCLUSIVE;
    if (axis_option.given)
        return scan_axis(job, op, kind);
    if (offsets_option.given)
        return scan_segments(job, op, kind);
    const struct array *in = &job->inputs[0];
    return prepare(job, &scan_op_option, 1, &in->count) &&
           succeeded(lks_scan(job->context, op, kind, in->view, job->results[0].array.view));
}

const struct command reduce_command = {
    .name = "reduce",
    .operands = "FILE.npy",
    .files = 1,
    .summary = "Combine all elements, or those along axes or in segments",
    .details = "Prints each value in the fewest digits that read back to the same bits.\n\n"
               "Operators:\n"
               "  sum, prod       of integers they have 64 bits, as in NumPy\n"
               "  exact           the true sum, rounded once\n"
               "  partial         the true sum of floats, not rounded: 72 int64 words\n"
               "  min, max        nan if any element is\n"
               "  argmin, argmax  the first position among the elements reduced; -1 on none\n"
               "  and, or, xor    bitwise, on integers\n"
               "  count           how many elements are nonzero\n"
               "  any, all        whether some or every element is nonzero",
    .options =
        OPTIONS(&reduce_op_option, &axes_option, &offsets_option, &widen_option, &output_option),
    .compute = reduce,
};

const struct command scan_command = {
    .name = "scan",
    .operands = "FILE.npy",
    .files = 1,
    .summary = "Compute running sums, products or extremes",
    .details = "The result is a vector in the input's row-major order, or with --axis has the\n"
               "input's shape. Each entry has the bits that reduce gives for the elements so far.",
    .options = OPTIONS(&scan_op_option, &axis_option, &offsets_option, &exclusive_option,
                       &widen_option, &output_option),
    .compute = scan,
};
