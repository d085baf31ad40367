/* What a failure says about its trial. */
#include "trial.h"

#include "reference.h"

#include <stdarg.h>
#include <stdio.h>

static const struct {
    const char *function, *operands[OPERANDS];
} names[PRIMITIVES] = {
    [COPY] = {"lks_copy", {"in", [OUT] = "out"}},
    [REDUCE] = {"lks_reduce", {"in", [OUT] = "out"}},
    [REDUCE_AXES] = {"lks_reduce_axes", {"in", [OUT] = "out"}},
    [REDUCE_SEGMENTS] = {"lks_reduce_segments", {"in", "offsets", [OUT] = "out"}},
    [REDUCE_PARENTS] = {"lks_reduce_parents", {"in", "parents", [OUT] = "out"}},
    [DOT] = {"lks_dot", {"x", "y", [OUT] = "out"}},
    [ROUND_PARTIAL] = {"lks_round_partial", {"words", [OUT] = "out"}},
    [SCAN] = {"lks_scan", {"in", [OUT] = "out"}},
    [SCAN_AXIS] = {"lks_scan_axis", {"in", [OUT] = "out"}},
    [SCAN_SEGMENTS] = {"lks_scan_segments", {"in", "offsets", [OUT] = "out"}},
    [NONZERO] = {"lks_nonzero", {"in", [OUT] = "indices", "count"}},
    [SELECT] = {"lks_select", {"in", "mask", [OUT] = "out", "count"}},
    [GATHER] = {"lks_gather", {"in", "indices", [OUT] = "out"}},
    [BINCOUNT] = {"lks_bincount", {"in", "weights", [OUT] = "out"}},
    [HISTOGRAM] = {"lks_histogram", {"in", "weights", [OUT] = "out"}},
    [HISTOGRAM_EDGES] = {"lks_histogram_edges", {"in", "weights", "edges", "out"}},
    [SPLIT] = {"lks_split", {"keys", "values", [OUT] = "keys_out", "values_out", "offsets"}},
    [SORT] = {"lks_sort", {"keys", "values", [OUT] = "keys_out", "values_out"}},
    [TOP_K] = {"lks_top_k", {"in", [OUT] = "out", "indices"}},
    [MATMUL] = {"lks_matmul", {"a", "b", [OUT] = "c"}},
    [DIGEST] = {"lks_digest", {"in", "ids", [OUT] = "out"}},
};

const char *function_name(enum primitive_id primitive)
{
    return names[primitive].function;
}

const char *operand_name(enum primitive_id primitive, int operand)
{
    return names[primitive].operands[operand];
}

static char description[2048];

__attribute__((format(printf, 1, 2))) static void append(const char *format, ...)
{
    const size_t length = strlen(description);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(description + length, sizeof description - length, format, arguments);
    va_end(arguments);
}

static void append_operand(const struct trial *trial, int operand)
{
    static const char *const memories[] = {"native", "host", "device", "managed", "pinned"};
    const lks_array *view = &trial->operands[operand];
    append("\n  %s: %s at byte %" PRId64 " in %s memory; extent (stride)",
           operand_name(trial->primitive, operand), lks_type_name(view->type), place_of(view),
           memories[memory_of(trial, operand)]);
    for (int axis = 0; axis < view->rank && axis < LKS_MAX_RANK; axis++)
        append(" %" PRId64 " (%" PRId64 ")", view->shape[axis], view->stride[axis]);
}

static void append_operator(lks_op op)
{
    static const char *const ops[] = {
        "SUM",    "SUM_EXACT", "SUM_PARTIAL", "PROD",    "MIN",           "MAX", "ARGMIN",
        "ARGMAX", "BIT_AND",   "BIT_OR",      "BIT_XOR", "COUNT_NONZERO", "ANY", "ALL"};
    if (op >= LKS_SUM && op <= LKS_ALL)
        append(", LKS_%s", ops[op - LKS_SUM]);
}

const char *describe_trial(const struct trial *trial)
{
    description[0] = '\0';
    lks_context_info info = {.size = sizeof info};
    lks_context_describe(trial->context, &info);
    append("\n%s on %s, seed %" PRIu64 ", %d threads", function_name(trial->primitive),
           info.backend, test_seed(), info.threads);
    append_operator(trial->op);
    if (trial->kind)
        append(trial->kind == LKS_INCLUSIVE ? ", inclusive" : ", exclusive");
    if (trial->order)
        append(trial->order == LKS_ASCENDING ? ", ascending" : ", descending");
    switch (trial->primitive) {
    case REDUCE_AXES: append(", axes %#x", trial->axes); break;
    case SCAN_AXIS: append(", axis %d", trial->axis); break;
    case HISTOGRAM: append(", lo %.17g, hi %.17g", trial->lo, trial->hi); break;
    case SPLIT: append(", first_bit %d, bits %d", trial->first_bit, trial->bits); break;
    case MATMUL:
        append(", alpha %g, beta %g, method %d", trial->alpha, trial->beta, trial->method);
        break;
    default: break;
    }
    for (int i = 0; i < OPERANDS; i++)
        if (lks_type_name(trial->operands[i].type))
            append_operand(trial, i);
    return description;
}

static int64_t position_at(const lks_array *positions, int64_t i)
{
    return get_index(positions, offset_of(positions, i));
}

static int64_t count_below(const lks_array *positions, int64_t limit)
{
    int64_t count = 0;
    while (count < size_of(positions) && position_at(positions, count) < limit)
        count++;
    return count;
}

static void append_segment(int64_t segment, int64_t begin, int64_t end)
{
    append("\n  It is of segment %" PRId64 ", the %" PRId64 " elements from %" PRId64, segment,
           end - begin, begin);
}

static void append_coordinates(const lks_array *view, uint32_t axes, int64_t position)
{
    append("\n  It is of in");
    for (int axis = 0; axis < view->rank; axis++)
        if (axes >> axis & 1)
            append("[%" PRId64 "]",
                   position / size_along(view, axes & ~1U << axis) % view->shape[axis]);
        else
            append("[:]");
}

const char *describe_result(const struct trial *trial, int64_t element)
{
    describe_trial(trial);
    const lks_array *in = &trial->operands[IN], *positions = &trial->operands[POSITIONS];
    int64_t i = element / result_size(trial->op);
    if (trial->primitive == SCAN_SEGMENTS)
        i = count_below(positions, element + 1) - 1;
    switch (trial->primitive) {
    case REDUCE_AXES: append_coordinates(in, ~trial->axes, i); break;
    case SCAN_AXIS: append_coordinates(in, ~0U, i); break;
    case REDUCE_SEGMENTS:
    case SCAN_SEGMENTS:
        if (i >= 0 && i + 1 < size_of(positions))
            append_segment(i, position_at(positions, i), position_at(positions, i + 1));
        else
            append("\n  No segment covers it");
        break;
    case REDUCE_PARENTS:
        append_segment(i, count_below(positions, i), count_below(positions, i + 1));
        break;
    case GATHER:
        append("\n  It is of entry %" PRId64, position_at(positions, i / size_along(in, ~1U)));
        break;
    default: break;
    }
    if (trial->op == LKS_SUM_PARTIAL)
        append("\n  It is word %" PRId64, element % LKS_PARTIAL_WORDS);
    return description;
}
