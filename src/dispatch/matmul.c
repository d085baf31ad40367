#include "dispatch/check.h"
#include "trace/fields.h"

#include <inttypes.h>

enum { A, B, C };

struct factors {
    double alpha, beta;
};

static int64_t rows(const lks_array *view)
{
    return view->shape[view->rank - 2];
}

static int64_t columns(const lks_array *view)
{
    return view->shape[view->rank - 1];
}

static int64_t batch(const lks_array *view)
{
    return view->rank == 3 ? view->shape[0] : 1;
}

static lks_status check_shapes(const lks_array *a, const lks_array *b, const lks_array *c)
{
    if ((a->rank != 2 && a->rank != 3) || b->rank != a->rank || c->rank != a->rank)
        return LKS_REFUSE("a, b and c have ranks %d, %d and %d: all need rank 2, or 3 for a batch",
                          a->rank, b->rank, c->rank);
    if (batch(b) != batch(a) || batch(c) != batch(a))
        return LKS_REFUSE("a, b and c have batches of %" PRId64 ", %" PRId64 " and %" PRId64
                          ": to share an operand, give it the batch's extent and a stride of 0",
                          batch(a), batch(b), batch(c));
    if (columns(a) != rows(b))
        return LKS_REFUSE("a has %" PRId64 " columns, and b has %" PRId64 " rows", columns(a),
                          rows(b));
    if (rows(c) != rows(a) || columns(c) != columns(b))
        return LKS_REFUSE("c is %" PRId64 " x %" PRId64 ", and the product of a and b is %" PRId64
                          " x %" PRId64,
                          rows(c), columns(c), rows(a), columns(b));
    return LKS_OK;
}

static lks_status check(struct call *call)
{
    struct factors *factors = call->arguments;
    struct operand *a = &call->operands[A], *b = &call->operands[B], *c = &call->operands[C];
    const int32_t type = a->view->type;
    if (!lks_is_float(type))
        return LKS_REFUSE("a has type %s, and needs F32 or F64", lks_type_name(type));
    LKS_TRY(lks_check_type(b, type, "that of a"));
    LKS_TRY(lks_check_type(c, type, "that of a"));
    LKS_TRY(check_shapes(a->view, b->view, c->view));

    if (type == LKS_F32)
        *factors = (struct factors){(float)factors->alpha, (float)factors->beta};
    if (factors->alpha == 0)
        a->use = b->use = 0;
    if (factors->beta == 0)
        c->use &= ~READ;
    return LKS_OK;
}

/* An axis of extent 1 may be said to have any stride, and 1 suits the kernels. */
static struct matrix matrix_of(const lks_array *view)
{
    return (struct matrix){
        .data = view->data,
        .batch_stride = batch(view) > 1 ? view->stride[0] : 0,
        .row_stride = rows(view) > 1 ? view->stride[view->rank - 2] : 1,
        .column_stride = columns(view) > 1 ? view->stride[view->rank - 1] : 1,
    };
}

static struct matrix transposed(struct matrix matrix)
{
    return (struct matrix){matrix.data, matrix.batch_stride, matrix.column_stride,
                           matrix.row_stride};
}

/* C' = B' A' has the same bits, since fma does not mind the factors' order. */
static void flip(struct matmul_task *task)
{
    const struct matmul_task given = *task;
    task->m = given.n;
    task->n = given.m;
    task->a = transposed(given.b);
    task->b = transposed(given.a);
    task->c = transposed(given.c);
}

static bool has_unit_stride(struct matrix matrix)
{
    return matrix.row_stride == 1 || matrix.column_stride == 1;
}

static bool takes(const lks_array *view)
{
    return has_unit_stride(matrix_of(view));
}

/* Makes one tall matrix of a batch. Returns whether the strides allow that. */
static bool stack(struct matrix *matrix, int64_t rows_of_each)
{
    if (rows_of_each == 1)
        matrix->row_stride = matrix->batch_stride;
    const bool evenly = matrix->batch_stride == rows_of_each * matrix->row_stride;
    matrix->batch_stride = 0;
    return evenly && has_unit_stride(*matrix);
}

/* A batch that shares a factor may be one product, which reads that factor far less often. */
static void merge_batch(struct matmul_task *task)
{
    for (int side = 0; side < 2 && task->batch > 1; side++) {
        struct matmul_task tall = *task;
        if (side == 1)
            flip(&tall);
        if (tall.b.batch_stride == 0 && stack(&tall.a, tall.m) && stack(&tall.c, tall.m)) {
            tall.m *= tall.batch;
            tall.batch = 1;
            *task = tall;
        }
    }
}

static lks_status launch(struct engine *engine, const struct call *call,
                         const lks_array *const *views)
{
    const struct factors *factors = call->arguments;
    const struct matrix unread = {.row_stride = 1, .column_stride = 1};
    const int64_t k = call->operands[A].use ? columns(views[A]) : 0;
    struct matmul_task task = {
        .type = views[C]->type,
        .batch = batch(views[C]),
        .m = rows(views[C]),
        .n = columns(views[C]),
        .k = k,
        .alpha = factors->alpha,
        .beta = factors->beta,
        .a = k > 0 ? matrix_of(views[A]) : unread,
        .b = k > 0 ? matrix_of(views[B]) : unread,
        .c = matrix_of(views[C]),
    };
    merge_batch(&task);
    if (task.c.column_stride != 1)
        flip(&task);
    return engine->backend->matmul(engine, &task);
}

static void note(const struct call *call, struct text *line)
{
    const struct factors *factors = call->arguments;
    lks_note_real(line, "alpha", factors->alpha);
    lks_note_real(line, "beta", factors->beta);
}

static const struct primitive matmul = {"lks_matmul", check, takes, launch, .note = note};

lks_status lks_matmul(lks_context *context, double alpha, lks_array a, lks_array b, double beta,
                      lks_array c)
{
    struct call call = {
        .primitive = &matmul,
        .arguments = &(struct factors){alpha, beta},
        OPERANDS({"a", &a, .use = READ}, {"b", &b, .use = READ},
                 {"c", &c, .use = READ | WRITE | APART}),
    };
    return lks_run(context, &call);
}
