/* Two elements meet if a sum of strides, each taken a bounded number of times, hits a small range.
 * A depth-first search from the largest stride down settles that. Where each stride exceeds the
 * reach of the smaller ones, as in any slice of an array, a level has at most two candidates. */
#include "dispatch/overlap.h"

#include "core/layout.h"

#include <stdlib.h>

enum { MAX_TERMS = 2 * LKS_MAX_RANK, MAX_STEPS = 1 << 20 };

struct term {
    int64_t stride, times;  /* the stride is positive, and is taken 0 to `times` times */
    int64_t reach, divisor; /* of the sums of this term and all smaller ones */
};

struct search {
    int count, steps;
    struct term terms[MAX_TERMS]; /* by rising stride */
};

static void add_term(struct search *search, int64_t stride, int64_t times)
{
    if (stride == 0 || times == 0)
        return;
    int at = 0;
    while (at < search->count && search->terms[at].stride < stride)
        at++;
    struct term *term = &search->terms[at];
    if (at == search->count || term->stride != stride) {
        memmove(term + 1, term, (size_t)(search->count++ - at) * sizeof *term);
        *term = (struct term){.stride = stride};
    }
    term->times += times;
}

static int64_t greatest_common_divisor(int64_t a, int64_t b)
{
    while (b != 0) {
        const int64_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

/* Whether the `count` smallest terms have a sum in [low, high]. */
/* NOLINTNEXTLINE(misc-no-recursion): at most MAX_TERMS deep */
static bool can_hit(struct search *search, int count, int64_t low, int64_t high)
{
    if (low <= 0 || count == 0)
        return low <= 0 && high >= 0;
    const struct term *term = &search->terms[count - 1];
    if (low > term->reach || high / term->divisor * term->divisor < low)
        return false;
    const int64_t smaller_reach = term->reach - term->stride * term->times;
    const int64_t fewest = lks_divide_up(lks_max(low - smaller_reach, 0), term->stride);
    for (int64_t times = lks_min(high / term->stride, term->times); times >= fewest; times--) {
        const int64_t taken = times * term->stride;
        if (++search->steps > MAX_STEPS || can_hit(search, count - 1, low - taken, high - taken))
            return true;
    }
    return false;
}

static bool solve(struct search *search, int64_t low, int64_t high)
{
    int64_t reach = 0, divisor = 0;
    for (struct term *term = search->terms; term < search->terms + search->count; term++) {
        term->reach = reach += term->stride * term->times;
        term->divisor = divisor = greatest_common_divisor(term->stride, divisor);
    }
    return can_hit(search, search->count, low, high);
}

/* The addresses of a view's lowest and highest byte. */
struct bounds {
    uintptr_t first, last;
};

static struct bounds bounds_of(const lks_array *view)
{
    const int width = lks_width(view->type);
    struct bounds bounds = {(uintptr_t)view->data, (uintptr_t)view->data + width - 1};
    for (int axis = 0; axis < view->rank; axis++) {
        const int64_t reach = (view->shape[axis] - 1) * view->stride[axis] * width;
        *(reach < 0 ? &bounds.first : &bounds.last) += (uintptr_t)reach;
    }
    return bounds;
}

static void add_axes(struct search *search, const lks_array *view)
{
    for (int axis = 0; axis < view->rank; axis++)
        if (view->shape[axis] > 1)
            add_term(search, llabs(view->stride[axis]) * lks_width(view->type),
                     view->shape[axis] - 1);
}

bool lks_overlap(const lks_array *a, const lks_array *b)
{
    const struct bounds in_a = bounds_of(a), in_b = bounds_of(b);
    if (in_a.last < in_b.first || in_b.last < in_a.first)
        return false;

    /* Walk up from a's first byte and down from b's last: can the walks cover the distance? */
    struct search search = {0};
    add_axes(&search, a);
    add_axes(&search, b);
    const int64_t distance = (int64_t)(in_b.last - in_a.first);
    return solve(&search, distance - (lks_width(a->type) - 1) - (lks_width(b->type) - 1), distance);
}

bool lks_overlaps_itself(const lks_array *view)
{
    if (lks_is_contiguous(view))
        return false;

    /* Two indices first differ on some axis, by 1 or more. On each later axis they differ by up to
     * extent - 1 either way, which is 0 to twice that, less the axis's reach. */
    const lks_array merged = lks_merge_axes(view);
    for (int first = 0; first < merged.rank; first++) {
        struct search search = {0};
        int64_t target = -llabs(merged.stride[first]);
        add_term(&search, -target, merged.shape[first] - 2);
        for (int axis = first + 1; axis < merged.rank; axis++) {
            add_term(&search, llabs(merged.stride[axis]), 2 * (merged.shape[axis] - 1));
            target += llabs(merged.stride[axis]) * (merged.shape[axis] - 1);
        }
        if (solve(&search, target, target))
            return true;
    }
    return false;
}
