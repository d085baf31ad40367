/* lockstep reduce and lockstep scan, which share their operators and their rule for types. */
#include "command.h"
#include "message.h"

static const struct choice operators[] = {
    {"sum", LKS_SUM},     {"prod", LKS_PROD}, {"min", LKS_MIN},     {"max", LKS_MAX},
    {"and", LKS_BIT_AND}, {"or", LKS_BIT_OR}, {"xor", LKS_BIT_XOR}, {NULL, 0},
};

static struct option op_option = {
    .name = "op",
    .takes = CHOICE,
    .placeholder = "OP",
    .help = "sum (the default), prod, min, max, and, or, xor",
    .choices = operators,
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

static lks_op chosen_op(void)
{
    return (lks_op)op_option.integer;
}

static const struct dtype *result_dtype(const struct dtype *input)
{
    if (chosen_op() != LKS_SUM && chosen_op() != LKS_PROD)
        return input;
    if (input->kind == FLOATING)
        return widen_option.given ? dtype_of(LKS_F64) : input;
    return dtype_of(input->kind == UNSIGNED ? LKS_U64 : LKS_I64);
}

/* Makes the result: a scalar for rank 0, and for rank 1 a vector as long as the input. */
static bool prepare(struct job *job, int rank)
{
    const struct array *in = &job->inputs[0];
    const lks_op op = chosen_op();
    if (in->dtype->kind == FLOATING && (op == LKS_BIT_AND || op == LKS_BIT_OR || op == LKS_BIT_XOR))
        return FAIL("--op %s needs integers, but %s holds %s", op_option.text, job->names[0],
                    in->dtype->name);
    return array_create(&job->results[0].array, result_dtype(in->dtype), rank, &in->count);
}

static bool reduce(struct job *job)
{
    return prepare(job, 0) && succeeded(lks_reduce(job->context, chosen_op(), job->inputs[0].view,
                                                   job->results[0].array.view));
}

static bool scan(struct job *job)
{
    const lks_scan_kind kind = exclusive_option.given ? LKS_EXCLUSIVE : LKS_INCLUSIVE;
    return prepare(job, 1) && succeeded(lks_scan(job->context, chosen_op(), kind,
                                                 job->inputs[0].view, job->results[0].array.view));
}

const struct command reduce_command = {
    .name = "reduce",
    .operands = "FILE.npy",
    .files = 1,
    .summary = "Combine all elements of an array into one value",
    .details = "Prints the value alone, in the fewest digits that read back to the same bits.\n"
               "Sums and products of integers have 64 bits, as in NumPy.",
    .options = OPTIONS(&op_option, &widen_option, &output_option),
    .compute = reduce,
};

const struct command scan_command = {
    .name = "scan",
    .operands = "FILE.npy",
    .files = 1,
    .summary = "Compute running sums, products or extremes",
    .details = "The result is a vector, in the input's row-major order. Each entry has the bits\n"
               "that reduce gives for the elements so far.",
    .options = OPTIONS(&op_option, &exclusive_option, &widen_option, &output_option),
    .compute = scan,
};
