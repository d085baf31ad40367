#include "dispatch/check.h"
#include "dispatch/operators.h"
#include "trace/fields.h"

enum { IN, WEIGHTS, OUT, EDGES };

static lks_status check_out(const struct operand *weights, struct operand *out)
{
    const lks_array *view = out->view;
    const bool floats = lks_is_given(weights) && lks_is_float(weights->view->type);
    const bool partials = floats && view->type == LKS_I64;
    if (!lks_is_given(weights))
        LKS_TRY(lks_check_type(out, LKS_I64, "it holds counts"));
    else if (!partials)
        LKS_TRY(lks_check_operator(LKS_SUM_EXACT, weights, out));

    if (partials && (view->rank != 2 || view->shape[1] != LKS_PARTIAL_WORDS))
        return LKS_REFUSE("out has type I64, which for %s weights needs the shape (bins, %d): a "
                          "partial for each bin",
                          lks_type_name(weights->view->type), LKS_PARTIAL_WORDS);
    if (!partials && view->rank != 1)
        return LKS_REFUSE("out has rank %d, and needs rank 1: a %s for each bin", view->rank,
                          lks_is_given(weights) ? "sum" : "count");
    if (out->size == 0)
        return LKS_REFUSE("out has 0 elements, and needs one bin at least");
    if (view->shape[0] > INT32_MAX)
        return LKS_REFUSE("out has %" PRId64 " bins, and may have %d at most", view->shape[0],
                          INT32_MAX);
    return LKS_OK;
}

/* The arguments are a struct even_bins with its range filled in, or else NULL. */
static lks_status check(struct call *call)
{
    struct even_bins *even = call->arguments;
    struct operand *operands = call->operands;
    LKS_TRY(lks_check_size(&operands[WEIGHTS], operands[IN].size, "one for each element of in"));
    LKS_TRY(check_out(&operands[WEIGHTS], &operands[OUT]));
    const int64_t bins = operands[OUT].view->shape[0];
    if (even)
        return lks_even_bins(even->lo, even->hi, bins, even);
    return call->count > EDGES
               ? lks_check_size(&operands[EDGES], bins + 1, "one more than out has bins")
               : lks_check_integer(&operands[IN]);
}

static lks_status launch(struct engine *engine, const struct call *call,
                         const lks_array *const *views)
{
    const lks_array edges = call->count > EDGES ? *views[EDGES] : LKS_NONE;
    const struct histogram_task task = {
        .type = views[IN]->type,
        .weight_type = views[WEIGHTS]->type,
        .out_type = views[OUT]->type,
        .n = call->operands[IN].size,
        .bins = views[OUT]->shape[0],
        .origin = call->arguments || edges.type ? 0 : call->origin,
        .even = call->arguments,
        .edges = {edges.type, edges.data, call->origin},
        .in = views[IN]->data,
        .weights = views[WEIGHTS]->data,
        .out = views[OUT]->data,
    };
    return engine->backend->histogram(engine, &task);
}

static void note(const struct call *call, struct text *line)
{
    const struct even_bins *even = call->arguments;
    if (even) {
        lks_note_real(line, "lo", even->lo);
        lks_note_real(line, "hi", even->hi);
    }
}

/* `edges` is NULL unless the function takes them. */
static lks_status run(lks_context *context, const char *name, struct even_bins *even,
                      const lks_array *in, const lks_array *weights, const lks_array *edges,
                      const lks_array *out)
{
    struct call call = {
        .primitive = &(struct primitive){name, check, .launch = launch, .note = note},
        .arguments = even,
        OPERANDS({"in", in, .use = READ}, {"weights", weights, .use = READ | OPTIONAL},
                 {"out", out, .use = WRITE}, {"edges", edges, .use = READ}),
    };
    call.count -= !edges;
    return lks_run(context, &call);
}

lks_status lks_bincount(lks_context *context, lks_array in, lks_array weights, lks_array out)
{
    return run(context, __func__, NULL, &in, &weights, NULL, &out);
}

lks_status lks_histogram(lks_context *context, lks_array in, lks_array weights, double lo,
                         double hi, lks_array out)
{
    struct even_bins even = {.lo = lo, .hi = hi};
    return run(context, __func__, &even, &in, &weights, NULL, &out);
}

lks_status lks_histogram_edges(lks_context *context, lks_array in, lks_array weights,
                               lks_array edges, lks_array out)
{
    return run(context, __func__, NULL, &in, &weights, &edges, &out);
}
