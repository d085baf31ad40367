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
    [INDEX_OUTSIDE] = {"indices", "outside the ", " entries of in"},
};

lks_status lks_report_fault(const struct data_fault *fault)
{
    if (fault->kind == NO_FAULT)
        return LKS_OK;
    /* Parentheses show that a subscript counts from 1. */
    const char *brackets = fault->origin ? "()" : "[]";
    const int64_t at = fault->at + fault->origin;
    if (fault->kind == EDGE_FALLS)
        return LKS_FAIL(LKS_ERROR_DATA,
                        "edges%c%" PRId64 "%c is %.17g, which does not rise from the %.17g in "
                        "front of it",
                        brackets[0], at, brackets[1], lks_double_of((uint64_t)fault->value),
                        lks_double_of((uint64_t)fault->bound));
    const uint64_t origin = (uint64_t)fault->origin, value = (uint64_t)fault->value + origin;
    const bool negative = (int64_t)value < 0 && fault->type != LKS_U64;
    const bool falls = fault->kind == OFFSET_FALLS || fault->kind == PARENT_FALLS;
    return LKS_FAIL(LKS_ERROR_DATA, "%s%c%" PRId64 "%c is %s%" PRIu64 ", %s%" PRId64 "%s",
                    wording[fault->kind].name, brackets[0], at, brackets[1], negative ? "-" : "",
                    negative ? -value : value, wording[fault->kind].before_bound,
                    (int64_t)((uint64_t)fault->bound + (falls ? origin : 0)),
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
