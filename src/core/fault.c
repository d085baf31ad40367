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

lks_status lks_report_stray(const struct lks_stray *stray)
{
    if (stray->kind == LKS_STRAY_RANK)
        return LKS_FAIL(LKS_ERROR_DATA,
                        "%s has rank %" PRId64 ", and is read with %" PRId64 " subscripts",
                        stray->name, stray->bound, stray->value);
    if (stray->kind == LKS_STRAY_AXIS)
        return LKS_FAIL(LKS_ERROR_DATA,
                        "%s has rank %" PRId64 ", and lks_shape asks for axis %" PRId64,
                        stray->name, stray->bound, stray->value);
    if (stray->axis < 0)
        return LKS_FAIL(LKS_ERROR_DATA, "%s[%" PRId64 "] is outside the %" PRId64 " elements of %s",
                        stray->name, stray->value, stray->bound, stray->name);
    return LKS_FAIL(LKS_ERROR_DATA,
                    "the subscript %" PRId64 " is outside the %" PRId64 " entries of axis %d of %s",
                    stray->value, stray->bound, stray->axis, stray->name);
}
