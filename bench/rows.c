#include "rows.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define POW2(k) ((int64_t)1 << (k))
#define SHAPE(...) ((const int64_t[3]){__VA_ARGS__})
#define COUNT_OF(array) ((int)(sizeof(array) / sizeof *(array)))

static const char *const kind_names[] = {
    [SUM] = "sum",       [EXACT] = "exact", [MAX] = "max",           [ARGMAX] = "argmax",
    [DOT] = "dot",       [SCAN] = "scan",   [SELECT] = "select",     [NONZERO] = "nonzero",
    [GATHER] = "gather", [SPLIT] = "split", [BINCOUNT] = "bincount", [HISTOGRAM] = "histogram",
    [MATMUL] = "matmul",
};

static const char *const form_names[] = {
    [FLAT] = "",           [SPREAD] = "-spread",  [SEGMENTS] = "-segments",  [PARENTS] = "-parents",
    [HALO] = "-halo",      [ROWS] = "-rows",      [COLUMNS] = "-columns",    [AXES_01] = "-axes01",
    [AXES_02] = "-axes02", [AXES_12] = "-axes12", [ONE_BIN] = "-onebin",     [SORTED] = "-sorted",
    [ZIPF] = "-zipf",      [EDGES] = "-edges",    [LOG_EDGES] = "-logedges",
};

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
    if (number >= POW2(16) && (number & (number - 1)) == 0)
        append(row, "%c2^%d", separator, __builtin_ctzll((uint64_t)number));
    else
        append(row, "%c%" PRId64, separator, number);
}

static void append_type(struct row *row, char separator, int32_t type)
{
    const char *name = lks_type_name(type);
    append(row, "%c%c%s", separator, tolower(name[0]), name + 1);
}

/* Such as "gpu/sum-segments/f32/2^26/64", "cpu/scan-rows/f32/2^24x4" and
 * "gpu/bincount-weighted-zipf/u32-f64/2^27/1024". */
static void name(struct row *row)
{
    append(row, "%s/%s%s%s", row->side == GPU ? "gpu" : "cpu", kind_names[row->kind],
           row->weight_type ? "-weighted" : "", form_names[row->form]);
    append_type(row, '/', row->type);
    if (row->weight_type)
        append_type(row, '-', row->weight_type);
    for (int axis = 0; axis < row->rank; axis++)
        append_number(row, axis == 0 ? '/' : 'x', row->shape[axis]);
    if (row->detail == SKEWED)
        append(row, "/skewed");
    else if (row->detail > 0)
        append_number(row, '/', row->detail);
}

struct list {
    struct rows *rows;
    enum side side;
    int32_t weight_type;
};

static void add(struct list list, enum kind kind, enum form form, lks_type type,
                const int64_t shape[3], int detail)
{
    if (list.rows->count == COUNT_OF(list.rows->at))
        abort();
    struct row *row = &list.rows->at[list.rows->count++];
    *row = (struct row){.side = list.side,
                        .kind = kind,
                        .form = form,
                        .type = type,
                        .weight_type = list.weight_type,
                        .n = 1,
                        .detail = detail};
    for (; row->rank < 3 && shape[row->rank] > 0; row->rank++) {
        row->shape[row->rank] = shape[row->rank];
        row->n *= shape[row->rank];
    }
    name(row);
}

static void add_flat(struct list list, enum kind kind, lks_type type, int64_t n)
{
    add(list, kind, FLAT, type, SHAPE(n), 0);
}

static void add_segments(struct list list)
{
    static const int lengths[] = {4, 64, 4096, POW2(24), SKEWED};
    for (int i = 0; i < COUNT_OF(lengths); i++)
        add(list, SUM, SEGMENTS, LKS_F32, SHAPE(POW2(26)), lengths[i]);
    for (int i = 0; i < COUNT_OF(lengths); i++)
        add(list, SCAN, SEGMENTS, LKS_F32, SHAPE(POW2(26)), lengths[i]);
    for (int i = 0; i < COUNT_OF(lengths); i++)
        add(list, SUM, PARENTS, LKS_F32, SHAPE(POW2(26)), lengths[i]);
}

/* A square, then tall and wide matrices of as many elements. `short_sides` ends with 0. */
static void add_matrices(struct list list, enum kind kind, int64_t square, const int *short_sides)
{
    for (enum form form = ROWS; form <= COLUMNS; form++) {
        add(list, kind, form, LKS_F32, SHAPE(square, square), 0);
        for (const int *side = short_sides; *side; side++) {
            add(list, kind, form, LKS_F32, SHAPE(square * square / *side, *side), 0);
            add(list, kind, form, LKS_F32, SHAPE(*side, square * square / *side), 0);
        }
    }
}

/* `square` and `cube` are the sides of arrays of about the same size. */
static void add_arrays(struct list list, int64_t square, int64_t cube)
{
    static const int short_sides[] = {4, 31, 100, 1000, 0};
    add_matrices(list, SUM, square, short_sides);
    add_matrices(list, SCAN, square, short_sides);
    add_matrices(list, EXACT, square, (const int[]){100, 0});
    add_matrices(list, ARGMAX, square, (const int[]){100, 0});
    for (enum form form = AXES_01; form <= AXES_12; form++)
        add(list, SUM, form, LKS_F32, SHAPE(cube, cube, cube), 0);

    static const enum kind kinds[] = {SUM, SCAN, EXACT, ARGMAX};
    for (int i = 0; i < COUNT_OF(kinds); i++) {
        add(list, kinds[i], HALO, LKS_F32, SHAPE(square, square), 0);
        add(list, kinds[i], HALO, LKS_F32, SHAPE(cube, cube, cube), 0);
    }
}

static struct list weighted(struct list list, lks_type type)
{
    list.weight_type = type;
    return list;
}

/* Integers go to a bincount, and floats to a histogram. Both sizes are given as powers of two. */
static void add_bins(struct list list, enum form form, lks_type type, int n_bits, int bin_bits)
{
    add(list, type >= LKS_F32 ? HISTOGRAM : BINCOUNT, form, type, SHAPE(POW2(n_bits)),
        1 << bin_bits);
}

static void add_bins_and_skews(struct list list, lks_type type, int n_bits, int bin_bits)
{
    add_bins(list, FLAT, type, n_bits, bin_bits);
    for (enum form form = ONE_BIN; form <= ZIPF; form++)
        add_bins(list, form, type, n_bits, bin_bits);
}

static void add_edges(struct list list, int n_bits)
{
    add_bins(list, EDGES, LKS_F32, n_bits, 10);
    add_bins(list, EDGES, LKS_F32, n_bits, 14);
    add_bins(list, LOG_EDGES, LKS_F32, n_bits, 10);
}

static void add_weights(struct list list, int n_bits, int bin_bits)
{
    add_bins_and_skews(weighted(list, LKS_F64), LKS_F64, n_bits, bin_bits);
    add_bins(weighted(list, LKS_F64), SPREAD, LKS_F64, n_bits, bin_bits);
    add_bins(weighted(list, LKS_F64), FLAT, LKS_U32, n_bits, bin_bits);
    add_bins(weighted(list, LKS_F32), FLAT, LKS_U32, n_bits, bin_bits);
    add_bins(weighted(list, LKS_I32), FLAT, LKS_U32, n_bits, bin_bits);
}

static void add_gpu_histograms(struct list list)
{
    add_bins_and_skews(list, LKS_U8, 30, 8);
    add_bins_and_skews(list, LKS_F32, 28, 10);
    add_bins_and_skews(list, LKS_F32, 28, 14);
    add_bins_and_skews(list, LKS_U32, 28, 20);
    add_bins(list, FLAT, LKS_U16, 28, 16);
    static const int bin_bits[] = {16, 18, 22, 24, 28};
    for (int i = 0; i < COUNT_OF(bin_bits); i++)
        add_bins(list, FLAT, LKS_U32, 28, bin_bits[i]);
    add_edges(list, 28);
    add_weights(list, 27, 10);
    add_weights(list, 27, 20);
    add_bins(weighted(list, LKS_F64), FLAT, LKS_U32, 27, 16);
    add_bins(weighted(list, LKS_F64), FLAT, LKS_U32, 27, 24);
    add_bins(weighted(list, LKS_F64), FLAT, LKS_F64, 16, 10);
}

static void add_cpu_histograms(struct list list)
{
    add_bins_and_skews(list, LKS_U8, 26, 8);
    add_bins_and_skews(list, LKS_F32, 26, 10);
    add_bins_and_skews(list, LKS_U32, 26, 20);
    add_bins(list, FLAT, LKS_U32, 26, 24);
    add_edges(list, 24);
    add_weights(list, 24, 10);
    add_weights(list, 24, 20);
}

static void add_gpu_rows(struct list list)
{
    add_flat(list, SUM, LKS_F32, POW2(16));
    add_flat(list, SUM, LKS_F32, POW2(20));
    static const enum kind kinds[] = {SUM, MAX, ARGMAX};
    for (int i = 0; i < COUNT_OF(kinds); i++) {
        add_flat(list, kinds[i], LKS_F32, POW2(28));
        add_flat(list, kinds[i], LKS_I32, POW2(28));
        add_flat(list, kinds[i], LKS_F64, POW2(27));
    }
    for (enum form form = FLAT; form <= SPREAD; form++) {
        add(list, EXACT, form, LKS_F32, SHAPE(POW2(28)), 0);
        add(list, EXACT, form, LKS_F64, SHAPE(POW2(27)), 0);
    }
    add_flat(list, DOT, LKS_F32, POW2(27));
    add_flat(list, DOT, LKS_F64, POW2(26));
    for (int bits = 16; bits <= 28; bits += 4)
        add_flat(list, SCAN, LKS_F32, POW2(bits));
    add_flat(list, SCAN, LKS_U32, POW2(28));
    add_flat(list, SCAN, LKS_F64, POW2(27));
    add_segments(list);
    add_arrays(list, 16384, 645);
    add_flat(list, SELECT, LKS_F32, POW2(28));
    add_flat(list, NONZERO, LKS_U8, POW2(28));
    add_flat(list, GATHER, LKS_F32, POW2(26));
    add_gpu_histograms(list);
    add(list, SPLIT, FLAT, LKS_U32, SHAPE(POW2(28)), 1);
    add(list, SPLIT, FLAT, LKS_U32, SHAPE(POW2(28)), 8);
    static const int sides[] = {1024, 4096, 4097, 8192};
    for (lks_type type = LKS_F32; type <= LKS_F64; type++)
        for (int i = 0; i < COUNT_OF(sides); i++)
            add_flat(list, MATMUL, type, sides[i]);
}

static void add_cpu_rows(struct list list)
{
    static const enum kind kinds[] = {SUM, EXACT, ARGMAX, DOT, SCAN};
    static const int64_t sizes[] = {POW2(16), POW2(20), POW2(26)};
    for (int i = 0; i < COUNT_OF(kinds); i++)
        for (lks_type type = LKS_F32; type <= LKS_F64; type++)
            for (int j = 0; j < COUNT_OF(sizes); j++)
                add_flat(list, kinds[i], type, sizes[j]);
    add(list, EXACT, SPREAD, LKS_F32, SHAPE(POW2(26)), 0);
    add(list, EXACT, SPREAD, LKS_F64, SHAPE(POW2(26)), 0);
    add_segments(list);
    add_arrays(list, 8192, 406);
    add_flat(list, SELECT, LKS_F32, POW2(26));
    add_flat(list, NONZERO, LKS_U8, POW2(26));
    add_flat(list, GATHER, LKS_F32, POW2(24));
    add_cpu_histograms(list);
    add(list, SPLIT, FLAT, LKS_U32, SHAPE(POW2(24)), 1);
    add(list, SPLIT, FLAT, LKS_U32, SHAPE(POW2(24)), 8);
    add_flat(list, MATMUL, LKS_F32, 2048);
    add_flat(list, MATMUL, LKS_F64, 2048);
}

void list_rows(struct rows *rows)
{
    rows->count = 0;
    add_gpu_rows((struct list){.rows = rows, .side = GPU});
    add_cpu_rows((struct list){.rows = rows, .side = CPU});
}
