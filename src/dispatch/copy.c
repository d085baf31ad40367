#include "dispatch/check.h"

static lks_status check(struct call *call)
{
    const struct operand *in = &call->operands[0], *out = &call->operands[1];
    LKS_TRY(lks_check_type(out, in->view->type, "that of in"));
    return lks_check_size(out, in->size, "as many as in");
}

static const struct primitive copy = {.name = "lks_copy", .check = check};

lks_status lks_copy(lks_context *context, lks_array in, lks_array out)
{
    struct call call = {
        .primitive = &copy,
        OPERANDS({"in", &in, .use = READ}, {"out", &out, .use = WRITE}),
    };
    return lks_run(context, &call);
}
