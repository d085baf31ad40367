/* lockstep matmul. As in numpy.matmul, an operand is a vector, a matrix or a batch of matrices;
 * here each is seen as a batch. */
#include "command.h"
#include "message.h"

#include <inttypes.h>

enum { BATCH, ROWS, COLUMNS, AXES };

/* Sees `view` as a batch in which the axes that it lacks have one entry. */
static lks_array as_batch(const lks_array *view, const bool has[AXES])
{
    lks_array batch = {.data = view->data, .type = view->type, .rank = AXES};
    for (int axis = 0, own = 0; axis < AXES; own += has[axis++]) {
        batch.shape[axis] = has[axis] ? view->shape[own] : 1;
        batch.stride[axis] = has[axis] ? view->stride[own] : 1;
    }
    return batch;
}

/* Lets a single matrix serve a whole batch. */
static void share(lks_array *batch, int64_t count)
{
    if (batch->shape[BATCH] == 1) {
        batch->shape[BATCH] = count;
        batch->stride[BATCH] = 0;
    }
}

static bool check_operands(const struct job *job)
{
    for (int i = 0; i < 2; i++) {
        const struct array *operand = &job->inputs[i];
        if (operand->dtype->kind != FLOATING)
            return FAIL("matmul needs float32 or float64, but %s holds %s", job->names[i],
                        operand->dtype->name);
        if (operand->view.rank < 1 || operand->view.rank > AXES)
            return FAIL("matmul needs 1 to %d axes, but %s has shape %s", AXES, job->names[i],
                        format_shape(&operand->view).text);
    }
    return job->inputs[0].dtype == job->inputs[1].dtype ||
           FAIL("matmul needs one type, but %s holds %s and %s holds %s", job->names[0],
                job->inputs[0].dtype->name, job->names[1], job->inputs[1].dtype->name);
}

static bool check_extents(const struct job *job, const char *what, int64_t in_a, int64_t in_b)
{
    return in_a == in_b ||
           FAIL("cannot multiply %s of shape %s by %s of shape %s: the %s are %" PRId64
                " and %" PRId64,
                job->names[0], format_shape(&job->inputs[0].view).text, job->names[1],
                format_shape(&job->inputs[1].view).text, what, in_a, in_b);
}

static bool matmul(struct job *job)
{
    if (!check_operands(job))
        return false;

    const int rank_a = job->inputs[0].view.rank, rank_b = job->inputs[1].view.rank;
    lks_array a = as_batch(&job->inputs[0].view, (bool[]){rank_a == AXES, rank_a > 1, true});
    lks_array b = as_batch(&job->inputs[1].view, (bool[]){rank_b == AXES, true, rank_b > 1});
    share(&a, b.shape[BATCH]);
    share(&b, a.shape[BATCH]);
    if (!check_extents(job, "batch sizes", a.shape[BATCH], b.shape[BATCH]) ||
        !check_extents(job, "inner extents", a.shape[COLUMNS], b.shape[ROWS]))
        return false;

    const bool has[AXES] = {rank_a == AXES || rank_b == AXES, rank_a > 1, rank_b > 1};
    const int64_t extents[AXES] = {a.shape[BATCH], a.shape[ROWS], b.shape[COLUMNS]};
    int64_t shape[AXES] = {0};
    int rank = 0;
    for (int axis = 0; axis < AXES; axis++)
        if (has[axis])
            shape[rank++] = extents[axis];

    struct array *c = &job->results[0].array;
    return array_create(c, job->inputs[0].dtype, rank, shape) &&
           succeeded(lks_matmul(job->context, 1, a, b, 0, as_batch(&c->view, has)));
}

const struct command matmul_command = {
    .name = "matmul",
    .operands = "A.npy B.npy",
    .files = 2,
    .summary = "Multiply matrices, or batches of them",
    .details = "A and B are both float32 or both float64. Shapes follow numpy.matmul, for up to\n"
               "three axes: the first of three is a batch, and one matrix serves a whole batch.",
    .options = OPTIONS(&output_option),
    .compute = matmul,
};
