#include "core/fault.h"

#include "core/error.h"

#include <inttypes.h>

static const struct {
    const char *name, *before_bound, *after_bound;
} wording[] = {
    [OFFSET_OUTSIDE] = {"offsets", "outside the ", " elements of in"},
    [OFFSET_FALLS] = {"offsets", "which falls from the ", " in front of it"},
    [PARENT_OUTSIDE] = {"parents", "outside the ", " segments of out"},
    [PARENT_FALLS] = {"parents", "which falls from the ", " in front of it"},
    [INDEX_OUTSIDE] = {"indices", "outside the ", " entries of in's first axis"},
};

lks_status lks_report_fault(const struct data_fault *fault)
{
    if (fault->kind == NO_FAULT)
        return LKS_OK;
    if (fault->kind == EDGE_FALLS)
        return LKS_FAIL(LKS_ERROR_DATA,
                        "edges[%" PRId64 "] is %.17g, which does not rise from the %.17g in front "
                        "of it",
                        fault->at, lks_double_of((uint64_t)fault->value),
                        lks_double_of((uint64_t)fault->bound));
    const bool negative = fault->value < 0 && fault->type != LKS_U64;
    return LKS_FAIL(LKS_ERROR_DATA, "%s[%" PRId64 "] is %s%" PRIu64 ", %s%" PRId64 "%s",
                    wording[fault->kind].name, fault->at, negative ? "-" : "",
                    negative ? -(uint64_t)fault->value : (uint64_t)fault->value,
                    wording[fault->kind].before_bound, fault->bound,
                    wording[fault->kind].after_bound);
}
