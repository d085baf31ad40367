/* Exact sums as folds. The state is each line's partial. */
#include "core/exact.h"
#include "cpu/tree_tmpl.h"

enum { PARTIAL_BYTES = LKS_PARTIAL_WORDS * sizeof(int64_t) };

extern const struct exact_kernels KERNEL_NAME(exact, f32), KERNEL_NAME(exact, f64);

static void whole(lks_op op, const void *in, int64_t n, lks_type out_type, void *out)
{
    (void)op;
    KERNEL(exact).sum(in, n, out_type, out);
}

static void merge(lks_op op, void *left, const void *right, int64_t lines, int64_t shift)
{
    (void)op, (void)shift;
    int64_t *words = left;
    for (int64_t i = 0; i < lines * LKS_PARTIAL_WORDS; i++)
        words[i] += ((const int64_t *)right)[i];
    for (int64_t line = 0; line < lines; line++)
        lks_exact_carry(words + line * LKS_PARTIAL_WORDS, 1, 0, LKS_DIGITS - 1);
}

static void finish(lks_op op, const void *subtotals, int64_t lines, lks_type out_type, void *out)
{
    const struct exact_kernels *of_out =
        out_type == LKS_F64 ? &KERNEL_NAME(exact, f64) : &KERNEL_NAME(exact, f32);
    if (op == LKS_SUM_PARTIAL)
        memcpy(out, subtotals, (size_t)lines * PARTIAL_BYTES);
    else
        of_out->round(subtotals, lines, out);
}

/* Adds a tile that is not a whole stretch to the state. */
static void add_tile(const struct fold_tile *tile, bool by_columns)
{
    if (tile->position == 0)
        memset(tile->state, 0, (size_t)tile->lines * PARTIAL_BYTES);
    if (by_columns)
        KERNEL(exact).add_columns(tile->in, tile->n, tile->in_stride, tile->lines, tile->state);
    else
        KERNEL(exact).add(tile->in, tile->n, tile->state);
    if (tile->results)
        finish(tile->op, tile->state, tile->lines, tile->out_type, tile->results);
}

static void rows(const struct fold_tile *tile)
{
    if (tile->state) {
        add_tile(tile, false);
        return;
    }
    const int64_t bytes = tile->op == LKS_SUM_PARTIAL ? PARTIAL_BYTES : lks_width(tile->out_type);
    for (int64_t line = 0; line < tile->lines; line++) {
        const struct range row = row_of(tile, line);
        KERNEL(exact).sum((const elem *)tile->in + row.begin, row.end - row.begin, tile->out_type,
                          (char *)tile->results + line * bytes);
    }
}

static void columns(const struct fold_tile *tile)
{
    if (tile->position == 0 && tile->results)
        KERNEL(exact).sum_columns(tile->in, tile->n, tile->in_stride, tile->lines, tile->out_type,
                                  tile->results);
    else
        add_tile(tile, true);
}

const struct fold_kernels KERNEL(exact_fold) = {1, rows, columns, whole, merge, finish, NULL};
