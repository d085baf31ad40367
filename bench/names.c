#include "names.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static const char *const kind_names[] = {
    [SUM] = "sum",
    [EXACT] = "exact",
    [MAX] = "max",
    [ARGMAX] = "argmax",
    [DOT] = "dot",
    [SCAN] = "scan",
    [SELECT] = "select",
    [NONZERO] = "nonzero",
    [GATHER] = "gather",
    [SPLIT] = "split",
    [BINCOUNT] = "bincount",
    [HISTOGRAM] = "histogram",
    [MATMUL] = "matmul",
    [DIGEST] = "digest",
    [COMPARE] = "compare",
    [SORT] = "sort",
    [TOP_K] = "topk",
    [AXPY] = "kernel-axpy",
    [SQUARES] = "kernel-squares",
    [STENCIL] = "kernel-jacobi",
    [LOOK_UP] = "kernel-lookup",
};

static const char *const form_names[] = {
    [FLAT] = "",
    [SPREAD] = "-spread",
    [SEGMENTS] = "-segments",
    [PARENTS] = "-parents",
    [HALO] = "-halo",
    [ROWS] = "-rows",
    [COLUMNS] = "-columns",
    [AXES_01] = "-axes01",
    [AXES_02] = "-axes02",
    [AXES_12] = "-axes12",
    [ONE_BIN] = "-onebin",
    [SORTED] = "-sorted",
    [ZIPF] = "-zipf",
    [EDGES] = "-edges",
    [LOG_EDGES] = "-logedges",
    [REVERSED] = "-reversed",
    [EQUAL] = "-equal",
    [FEW] = "-few",
    [NARROW] = "-narrow",
    [NORMAL] = "-normal",
    [TN] = "-tn",
    [NT] = "-nt",
    [TT] = "-tt",
    [SHARED] = "-shared",
    [IDS] = "-ids",
};

static const char *const payload_names[] = {[KEYS_ALONE] = "",
                                            [PAIRS] = "-pairs",
                                            [POSITIONS] = "-positions",
                                            [POSITIONS_ALONE] = "-positions-alone"};

__attribute__((format(printf, 2, 3))) static void append(struct row *row, const char *format, ...)
{
    const size_t length = strlen(row->name);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(row->name + length, sizeof row->name - length, format, arguments);
    va_end(arguments);
}

static void append_number(struct row *row, char separator, int64_t number)
{
    if (number >= 1 << 16 && (number & (number - 1)) == 0)
        append(row, "%c2^%d", separator, __builtin_ctzll((uint64_t)number));
    else
        append(row, "%c%" PRId64, separator, number);
}

static void append_type(struct row *row, char separator, int32_t type)
{
    const char *name = lks_type_name(type);
    append(row, "%c%c%s", separator, tolower(name[0]), name + 1);
}

void name_row(struct row *row)
{
    append(row, "%s/%s%s%s%s", row->side == GPU ? "gpu" : "cpu", kind_names[row->kind],
           row->weight_type ? "-weighted" : "", payload_names[row->payload], form_names[row->form]);
    append_type(row, '/', row->type);
    if (row->weight_type)
        append_type(row, '-', row->weight_type);
    if (row->payload != KEYS_ALONE)
        append_type(row, '-', row->payload_type);
    for (int axis = 0; axis < row->rank; axis++)
        append_number(row, axis == 0 ? '/' : 'x', row->shape[axis]);
    if (row->detail == SKEWED)
        append(row, "/skewed");
    else if (row->detail > 0)
        append_number(row, '/', row->detail);
}
