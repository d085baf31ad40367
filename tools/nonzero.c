/* lockstep nonzero */
#include "command.h"
#include "message.h"

static bool nonzero(struct job *job)
{
    const lks_array in = job->inputs[0].view;
    struct array *positions = &job->results[0].array;
    int64_t count;
    return succeeded(lks_reduce(job->context, LKS_COUNT_NONZERO, in, LKS_SCALAR(&count))) &&
           array_create_vector(positions, dtype_of(LKS_I64), count) &&
           succeeded(lks_nonzero(job->context, in, positions->view, LKS_NONE));
}

const struct command nonzero_command = {
    .name = "nonzero",
    .operands = "FILE.npy",
    .files = 1,
    .summary = "List the positions of the nonzero elements",
    .details = "Positions count from 0 in row-major order, as in numpy.flatnonzero. NaN is\n"
               "nonzero, and -0 is zero.",
    .options = OPTIONS(&output_option),
    .compute = nonzero,
};
