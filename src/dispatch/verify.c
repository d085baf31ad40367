#include "dispatch/verify.h"

#include "dispatch/stage.h"

#include <inttypes.h>
#include <stdio.h>

struct text {
    char chars[64];
};

/* Element i of a contiguous host array: its value, then its bits. */
static struct text show(const lks_array *view, int64_t i)
{
    const int width = lks_width(view->type), unused = 64 - 8 * width;
    const void *element = (const char *)view->data + i * width;
    uint64_t bits = 0;
    memcpy(&bits, element, (size_t)width);
    if (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)
        bits >>= unused;

    char value[32];
    if (view->type == LKS_F32)
        (void)snprintf(value, sizeof value, "%.9g", *(const float *)element);
    else if (view->type == LKS_F64)
        (void)snprintf(value, sizeof value, "%.17g", *(const double *)element);
    else if (lks_is_unsigned(view->type))
        (void)snprintf(value, sizeof value, "%" PRIu64, bits);
    else
        (void)snprintf(value, sizeof value, "%" PRId64, (int64_t)(bits << unused) >> unused);

    struct text text;
    (void)snprintf(text.chars, sizeof text.chars, "%s (0x%0*" PRIx64 ")", value, 2 * width, bits);
    return text;
}

static lks_status compare(const struct route *route, const struct operand *operand,
                          const lks_array *result, const lks_array *check)
{
    const size_t width = (size_t)lks_width(result->type);
    const char *a = result->data, *b = check->data;
    if (memcmp(a, b, (size_t)operand->size * width) == 0)
        return LKS_OK;

    int64_t first = -1, count = 0;
    for (int64_t i = 0; i < operand->size; i++, a += width, b += width)
        if (memcmp(a, b, width) != 0 && count++ == 0)
            first = i;
    return LKS_FAIL(LKS_ERROR_MISMATCH,
                    "%s differs in %" PRId64 " of %" PRId64 " elements, first at element %" PRId64
                    ": %s gives %s, and %s gives %s",
                    operand->name, count, operand->size, first, route->engine->name,
                    show(result, first).chars, route->checker->name, show(check, first).chars);
}

lks_status lks_verify(const struct route *route, const struct call *call)
{
    /* The checker goes first: it must not read managed memory while the GPU does. */
    struct staging checks, results;
    LKS_TRY(lks_compute(route, route->checker, call, &checks));
    LKS_TRY(lks_compute(route, route->engine, call, &results));
    for (int i = 0; i < call->count; i++) {
        if (!(call->operands[i].use & WRITE))
            continue;
        struct end result = results.copy[i];
        if (route->engine != route->host)
            LKS_TRY(lks_duplicate(&results.copy[i], route->host, &result));
        LKS_TRY(compare(route, &call->operands[i], &result.view, checks.views[i]));
    }
    return lks_deliver(call, &results);
}
