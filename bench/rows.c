#include "rows.h"

#define POW2(k) ((int64_t)1 << (k))

const struct row rows[] = {
    {"gpu/sum/f32/2^16", GPU, SUM, LKS_F32, POW2(16), 0},
    {"gpu/sum/f32/2^20", GPU, SUM, LKS_F32, POW2(20), 0},
    {"gpu/sum/f32/2^28", GPU, SUM, LKS_F32, POW2(28), 0},
    {"gpu/sum/i32/2^28", GPU, SUM, LKS_I32, POW2(28), 0},
    {"gpu/sum/f64/2^27", GPU, SUM, LKS_F64, POW2(27), 0},
    {"gpu/max/f32/2^28", GPU, MAX, LKS_F32, POW2(28), 0},
    {"gpu/scan/f32/2^16", GPU, SCAN, LKS_F32, POW2(16), 0},
    {"gpu/scan/f32/2^20", GPU, SCAN, LKS_F32, POW2(20), 0},
    {"gpu/scan/f32/2^24", GPU, SCAN, LKS_F32, POW2(24), 0},
    {"gpu/scan/f32/2^28", GPU, SCAN, LKS_F32, POW2(28), 0},
    {"gpu/scan/u32/2^28", GPU, SCAN, LKS_U32, POW2(28), 0},
    {"gpu/scan/f64/2^27", GPU, SCAN, LKS_F64, POW2(27), 0},
    {"gpu/bincount/u8/2^30/256", GPU, BINCOUNT, LKS_U8, POW2(30), 256},
    {"gpu/bincount/u32/2^28/2^20", GPU, BINCOUNT, LKS_U32, POW2(28), POW2(20)},
    {"gpu/histogram/f32/2^28/1024", GPU, HISTOGRAM, LKS_F32, POW2(28), 1024},
    {"gpu/histogram/f32/2^28/16384", GPU, HISTOGRAM, LKS_F32, POW2(28), 16384},
    {"gpu/split/u32/2^28/1", GPU, SPLIT, LKS_U32, POW2(28), 1},
    {"gpu/split/u32/2^28/8", GPU, SPLIT, LKS_U32, POW2(28), 8},
    {"gpu/matmul/f32/1024", GPU, MATMUL, LKS_F32, 1024, 0},
    {"gpu/matmul/f32/4096", GPU, MATMUL, LKS_F32, 4096, 0},
    {"gpu/matmul/f32/4097", GPU, MATMUL, LKS_F32, 4097, 0},
    {"gpu/matmul/f32/8192", GPU, MATMUL, LKS_F32, 8192, 0},
    {"gpu/matmul/f64/1024", GPU, MATMUL, LKS_F64, 1024, 0},
    {"gpu/matmul/f64/4096", GPU, MATMUL, LKS_F64, 4096, 0},
    {"gpu/matmul/f64/4097", GPU, MATMUL, LKS_F64, 4097, 0},
    {"gpu/matmul/f64/8192", GPU, MATMUL, LKS_F64, 8192, 0},

    {"cpu/sum/f32/2^16", CPU, SUM, LKS_F32, POW2(16), 0},
    {"cpu/sum/f32/2^20", CPU, SUM, LKS_F32, POW2(20), 0},
    {"cpu/sum/f32/2^26", CPU, SUM, LKS_F32, POW2(26), 0},
    {"cpu/sum/f64/2^16", CPU, SUM, LKS_F64, POW2(16), 0},
    {"cpu/sum/f64/2^20", CPU, SUM, LKS_F64, POW2(20), 0},
    {"cpu/sum/f64/2^26", CPU, SUM, LKS_F64, POW2(26), 0},
    {"cpu/scan/f32/2^16", CPU, SCAN, LKS_F32, POW2(16), 0},
    {"cpu/scan/f32/2^20", CPU, SCAN, LKS_F32, POW2(20), 0},
    {"cpu/scan/f32/2^26", CPU, SCAN, LKS_F32, POW2(26), 0},
    {"cpu/scan/f64/2^16", CPU, SCAN, LKS_F64, POW2(16), 0},
    {"cpu/scan/f64/2^20", CPU, SCAN, LKS_F64, POW2(20), 0},
    {"cpu/scan/f64/2^26", CPU, SCAN, LKS_F64, POW2(26), 0},
    {"cpu/bincount/u8/2^26/256", CPU, BINCOUNT, LKS_U8, POW2(26), 256},
    {"cpu/histogram/f32/2^26/1024", CPU, HISTOGRAM, LKS_F32, POW2(26), 1024},
    {"cpu/split/u32/2^24/1", CPU, SPLIT, LKS_U32, POW2(24), 1},
    {"cpu/split/u32/2^24/8", CPU, SPLIT, LKS_U32, POW2(24), 8},
    {"cpu/matmul/f32/2048", CPU, MATMUL, LKS_F32, 2048, 0},
    {"cpu/matmul/f64/2048", CPU, MATMUL, LKS_F64, 2048, 0},
};
const int row_count = sizeof rows / sizeof rows[0];

lks_array input_of(const struct row *row, void *data)
{
    return lks_vector(data, row->type, row->kind == MATMUL ? 2 * row->n * row->n : row->n);
}

lks_array output_of(const struct row *row, void *data)
{
    switch (row->kind) {
    case SUM:
    case MAX: return lks_vector(data, row->type, 1);
    case BINCOUNT:
    case HISTOGRAM: return lks_vector(data, LKS_I64, row->detail);
    case MATMUL: return lks_vector(data, row->type, row->n * row->n);
    default: return lks_vector(data, row->type, row->n);
    }
}

void fill_input(const struct row *row, void *data)
{
    const int64_t n = input_of(row, data).shape[0];
#pragma omp parallel for
    for (int64_t i = 0; i < n; i++) {
        uint64_t bits = (uint64_t)(i + 1) * 0x9e3779b97f4a7c15;
        for (int round = 0; round < 2; round++)
            bits = (bits ^ bits >> 32) * 0xd6e8feb86659fd93;
        const uint32_t word = (uint32_t)(bits >> 32);
        switch (row->type) {
        case LKS_F32: ((float *)data)[i] = (float)((int64_t)bits >> 40) * 0x1p-23F; break;
        case LKS_F64: ((double *)data)[i] = (double)((int64_t)bits >> 11) * 0x1p-52; break;
        case LKS_U8: ((uint8_t *)data)[i] = (uint8_t)word; break;
        default: ((uint32_t *)data)[i] = row->kind == BINCOUNT ? word % row->detail : word;
        }
    }
}

lks_status run_lockstep(lks_context *context, const struct problem *problem)
{
    const struct row *row = problem->row;
    const lks_array in = input_of(row, problem->in), out = output_of(row, problem->out);
    const int64_t n = row->n;
    switch (row->kind) {
    case SUM: return lks_reduce(context, LKS_SUM, in, out);
    case MAX: return lks_reduce(context, LKS_MAX, in, out);
    case SCAN: return lks_scan(context, LKS_SUM, LKS_INCLUSIVE, in, out);
    case BINCOUNT: return lks_bincount(context, in, LKS_NONE, out);
    case HISTOGRAM: return lks_histogram(context, in, LKS_NONE, -1, 1, out);
    case SPLIT: return lks_split(context, 0, row->detail, in, LKS_NONE, out, LKS_NONE, LKS_NONE);
    default: {
        const lks_array both = lks_matrix(in.data, in.type, 2 * n, n);
        return lks_matmul(context, 1, lks_slice(both, 0, 0, n, 1), lks_slice(both, 0, n, 2 * n, 1),
                          0, lks_matrix(out.data, out.type, n, n));
    }
    }
}

double rate_of(const struct row *row, double seconds, const char **unit)
{
    const double n = (double)row->n, passes = row->kind == SCAN || row->kind == SPLIT ? 2 : 1;
    *unit = row->kind == MATMUL ? "GFLOP/s" : "GB/s";
    const double work =
        row->kind == MATMUL ? 2 * n * n * n : passes * n * (double)lks_type_size(row->type);
    return work / seconds / 1e9;
}
