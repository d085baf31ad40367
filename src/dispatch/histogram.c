#include "dispatch/check.h"

enum { IN, WEIGHTS, OUT };

/* The arguments are a struct even_bins with its range filled in, or NULL in a bincount. */
static lks_status check(struct call *call)
{
    struct even_bins *even = call->arguments;
    const struct operand *out = &call->operands[OUT];
    if (lks_is_given(&call->operands[WEIGHTS]))
        return LKS_REFUSE("weights must be LKS_NONE: this version only counts");
    LKS_TRY(lks_check_type(out, LKS_I64, "it holds counts"));
    if (out->view->rank != 1)
        return LKS_REFUSE("out has rank %d, and needs rank 1: a count for each bin",
                          out->view->rank);
    if (out->size == 0)
        return LKS_REFUSE("out has 0 elements, and needs one bin at least");
    return even ? lks_even_bins(even->lo, even->hi, out->size, even)
                : lks_check_integer(&call->operands[IN]);
}

static lks_status launch(struct engine *engine, const struct call *call,
                         const lks_array *const *views)
{
    const struct histogram_task task = {
        .type = views[IN]->type,
        .n = call->operands[IN].size,
        .bins = call->operands[OUT].size,
        .even = call->arguments,
        .in = views[IN]->data,
        .counts = views[OUT]->data,
    };
    return engine->backend->histogram(engine, &task);
}

static lks_status run(lks_context *context, const char *name, struct even_bins *even,
                      const lks_array *in, const lks_array *weights, const lks_array *out)
{
    struct call call = {
        .primitive = &(struct primitive){.name = name, .check = check, .launch = launch},
        .arguments = even,
        .operands = {{"in", in, .use = READ},
                     {"weights", weights, .use = READ | OPTIONAL},
                     {"out", out, .use = WRITE}},
    };
    return lks_run(context, &call);
}

lks_status lks_bincount(lks_context *context, lks_array in, lks_array weights, lks_array out)
{
    return run(context, __func__, NULL, &in, &weights, &out);
}

lks_status lks_histogram(lks_context *context, lks_array in, lks_array weights, double lo,
                         double hi, lks_array out)
{
    return run(context, __func__, &(struct even_bins){.lo = lo, .hi = hi}, &in, &weights, &out);
}
