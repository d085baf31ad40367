#include "rows.h"

#include "names.h"

#include <stdlib.h>

#define POW2(k) ((int64_t)1 << (k))
#define SHAPE(...) ((const int64_t[3]){__VA_ARGS__})
#define COUNT_OF(array) ((int)(sizeof(array) / sizeof *(array)))

struct list {
    struct rows *rows;
    enum side side;
    int32_t weight_type;
    enum payload payload;
    int32_t payload_type;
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
                        .payload = list.payload,
                        .payload_type = list.payload_type,
                        .n = 1,
                        .detail = detail};
    for (; row->rank < 3 && shape[row->rank] > 0; row->rank++) {
        row->shape[row->rank] = shape[row->rank];
        row->n *= shape[row->rank];
    }
    name_row(row);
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

static struct list carrying(struct list list, enum payload payload, lks_type type)
{
    list.payload = payload;
    list.payload_type = type;
    return list;
}

/* Sorts of n 32-bit keys: alone, with a payload, and skewed. */
static void add_sorts(struct list list, int64_t n)
{
    add_flat(list, SORT, LKS_U32, n);
    add_flat(list, SORT, LKS_F32, n);
    add_flat(carrying(list, PAIRS, LKS_U32), SORT, LKS_U32, n);
    add_flat(carrying(list, POSITIONS, LKS_I32), SORT, LKS_F32, n);
    static const enum form skews[] = {SORTED, REVERSED, EQUAL, FEW, NARROW};
    for (int i = 0; i < COUNT_OF(skews); i++)
        add(list, SORT, skews[i], LKS_U32, SHAPE(n), 0);
    add(list, SORT, NORMAL, LKS_F32, SHAPE(n), 0);
}

static void add_batched_sorts(struct list list, int64_t lines, int64_t length)
{
    add(list, SORT, ROWS, LKS_F32, SHAPE(lines, length), 0);
    add(carrying(list, POSITIONS, LKS_I32), SORT, ROWS, LKS_F32, SHAPE(lines, length), 0);
}

static void add_top_k_and_skews(struct list list, int64_t n, int k)
{
    static const enum form forms[] = {FLAT, SORTED, REVERSED, EQUAL};
    for (int i = 0; i < COUNT_OF(forms); i++)
        add(list, TOP_K, forms[i], LKS_F32, SHAPE(n), k);
}

static void add_gpu_orderings(struct list list)
{
    static const int digits[] = {1, 4, 8, 16};
    for (int i = 0; i < COUNT_OF(digits); i++)
        add(list, SPLIT, FLAT, LKS_U32, SHAPE(POW2(28)), digits[i]);
    add(carrying(list, PAIRS, LKS_U32), SPLIT, FLAT, LKS_U32, SHAPE(POW2(28)), 8);

    for (int bits = 16; bits <= 24; bits += 4)
        add_flat(list, SORT, LKS_U32, POW2(bits));
    add_sorts(list, POW2(28));
    add_flat(list, SORT, LKS_U8, POW2(28));
    add_flat(list, SORT, LKS_U16, POW2(28));
    add_flat(list, SORT, LKS_U64, POW2(27));
    add_flat(list, SORT, LKS_F64, POW2(27));
    add_flat(carrying(list, POSITIONS_ALONE, LKS_I32), SORT, LKS_F32, POW2(28));
    add_flat(carrying(list, POSITIONS_ALONE, LKS_I32), SORT, LKS_F64, POW2(20));
    add_flat(carrying(list, POSITIONS_ALONE, LKS_I32), SORT, LKS_F64, POW2(27));
    add_flat(carrying(list, PAIRS, LKS_U64), SORT, LKS_U32, POW2(27));
    add_flat(carrying(list, PAIRS, LKS_U64), SORT, LKS_U64, POW2(27));
    static const int64_t batches[][2] = {{POW2(24), 4},    {POW2(20), 32}, {POW2(18), 100},
                                         {POW2(16), 1000}, {8192, 8192},   {4096, 10000},
                                         {64, POW2(20)}};
    for (int i = 0; i < COUNT_OF(batches); i++)
        add_batched_sorts(list, batches[i][0], batches[i][1]);

    add(list, TOP_K, FLAT, LKS_F32, SHAPE(POW2(20)), 100);
    add(list, TOP_K, FLAT, LKS_F32, SHAPE(POW2(28)), 1);
    add_top_k_and_skews(list, POW2(28), 1024);
    add(list, TOP_K, FLAT, LKS_F32, SHAPE(POW2(28)), POW2(20));
    add(list, TOP_K, FLAT, LKS_F32, SHAPE(POW2(28)), POW2(26));
    add(list, TOP_K, ROWS, LKS_F32, SHAPE(POW2(20), 32), 4);
    add(list, TOP_K, ROWS, LKS_F32, SHAPE(POW2(16), 1000), 8);
    add(list, TOP_K, ROWS, LKS_F32, SHAPE(1024, POW2(17)), 64);
}

static void add_cpu_orderings(struct list list)
{
    static const int digits[] = {1, 8, 16};
    for (int i = 0; i < COUNT_OF(digits); i++)
        add(list, SPLIT, FLAT, LKS_U32, SHAPE(POW2(24)), digits[i]);

    add_flat(list, SORT, LKS_U32, POW2(16));
    add_flat(list, SORT, LKS_U32, POW2(20));
    add_sorts(list, POW2(24));
    add_flat(list, SORT, LKS_U64, POW2(24));
    add_batched_sorts(list, POW2(19), 32);
    add_batched_sorts(list, 16384, 1000);

    add_top_k_and_skews(list, POW2(24), 1024);
    add(list, TOP_K, FLAT, LKS_F32, SHAPE(POW2(24)), POW2(20));
    add(list, TOP_K, ROWS, LKS_F32, SHAPE(POW2(19), 32), 4);
    add(list, TOP_K, ROWS, LKS_F32, SHAPE(16384, 1000), 8);
    add(list, TOP_K, ROWS, LKS_F32, SHAPE(128, POW2(17)), 64);
}

struct matmul_row {
    enum form form;
    int batch;
    int64_t shape[3];
};

static void add_matmuls(struct list list, const struct matmul_row *rows, int count)
{
    for (lks_type type = LKS_F32; type <= LKS_F64; type++)
        for (int i = 0; i < count; i++)
            add(list, MATMUL, rows[i].form, type, rows[i].shape, rows[i].batch);
}

static const struct matmul_row gpu_matmuls[] = {
    {FLAT, 0, {256, 256, 256}},    {FLAT, 0, {1024, 1024, 1024}}, {FLAT, 0, {2048, 2048, 2048}},
    {FLAT, 0, {4096, 4096, 4096}}, {TN, 0, {4096, 4096, 4096}},   {NT, 0, {4096, 4096, 4096}},
    {TT, 0, {4096, 4096, 4096}},   {FLAT, 0, {8192, 8192, 8192}}, {FLAT, 0, {4097, 4095, 4099}},
    {FLAT, 0, {8192, 8192, 128}},  {FLAT, 0, {65536, 32, 1024}},  {FLAT, 0, {32, 65536, 1024}},
    {FLAT, 0, {64, 64, POW2(20)}}, {TN, 0, {64, 64, POW2(20)}},   {FLAT, 0, {16384, 1, 16384}},
    {TN, 0, {16384, 1, 16384}},    {FLAT, 10000, {32, 32, 32}},   {SHARED, 10000, {32, 32, 32}},
    {FLAT, 100000, {8, 8, 8}},
};

static const struct matmul_row cpu_matmuls[] = {
    {FLAT, 0, {8, 8, 8}},          {FLAT, 0, {32, 32, 32}},       {FLAT, 0, {256, 256, 256}},
    {FLAT, 0, {2048, 2048, 2048}}, {TN, 0, {2048, 2048, 2048}},   {NT, 0, {2048, 2048, 2048}},
    {TT, 0, {2048, 2048, 2048}},   {FLAT, 0, {1025, 1023, 1027}}, {FLAT, 0, {8192, 16, 1024}},
    {TN, 0, {64, 64, POW2(18)}},   {FLAT, 0, {4096, 1, 4096}},    {TN, 0, {4096, 1, 4096}},
    {FLAT, 10000, {32, 32, 32}},
};

/* Of n F32, and of as many bytes of F64. */
static void add_cross_checks(struct list list, int64_t n)
{
    for (lks_type type = LKS_F32; type <= LKS_F64; type++, n /= 2) {
        add_flat(list, DIGEST, type, n);
        add(list, DIGEST, IDS, type, SHAPE(n), 0);
        add(list, COMPARE, EQUAL, type, SHAPE(n), 0);
        add_flat(list, COMPARE, type, n);
    }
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
    add_gpu_orderings(list);
    add_matmuls(list, gpu_matmuls, COUNT_OF(gpu_matmuls));
    add_cross_checks(list, POW2(28));
}

/* bench/race_cupy.py has those of the GPU. */
static void add_users_kernels(struct list list)
{
    for (enum kind kind = AXPY; kind <= SQUARES; kind++)
        for (lks_type type = LKS_F32; type <= LKS_F64; type++) {
            add_flat(list, kind, type, POW2(16));
            add_flat(list, kind, type, POW2(20));
            add_flat(list, kind, type, POW2(26));
        }
    for (enum form form = ROWS; form <= COLUMNS; form++) {
        add(list, SQUARES, form, LKS_F32, SHAPE(8192, 8192), 0);
        add(list, SQUARES, form, LKS_F32, SHAPE(POW2(20) / 100, 100), 0);
        add(list, SQUARES, form, LKS_F32, SHAPE(POW2(26) / 100, 100), 0);
        add(list, SQUARES, form, LKS_F32, SHAPE(POW2(24), 4), 0);
    }
    add(list, STENCIL, HALO, LKS_F64, SHAPE(500, 500), 0);
    add(list, STENCIL, HALO, LKS_F64, SHAPE(6000, 6000), 0);
    add(list, LOOK_UP, FLAT, LKS_F32, SHAPE(POW2(20)), 1024);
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
    add_cpu_orderings(list);
    add_matmuls(list, cpu_matmuls, COUNT_OF(cpu_matmuls));
    add_cross_checks(list, POW2(26));
    add_users_kernels(list);
}

void list_rows(struct rows *rows)
{
    rows->count = 0;
    add_gpu_rows((struct list){.rows = rows, .side = GPU});
    add_cpu_rows((struct list){.rows = rows, .side = CPU});
}
