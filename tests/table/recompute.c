/* Every digest in tools/table/digests.txt is what the serial reference gives. */
#include "../reference_compare.h"
#include "../support/arena.h"
#include "../support/harness.h"
#include "../support/reference.h"
#include "elementary.h"
#include "table/row.h"

#include <math.h>

/* On floats, a sum, product, quotient or root that goes through a double is rounded correctly. */
static double rounded(const lks_array *like, double x)
{
    return like->type == LKS_F32 ? (float)x : x;
}

static void write_real(const lks_array *out, int64_t i, double x)
{
    set_real(out, i, isnan(x) ? NAN : x);
}

/* The contract's tree of subtractions. Its last block is as large as the lowest digit of n. */
static double chain(const lks_array *x, int64_t start, int64_t n)
{
    if (n == 1)
        return get_real(x, start);
    const int64_t right = (n & -n) == n ? n / 2 : n & -n;
    return rounded(x, chain(x, start, n - right) - chain(x, start + n - right, right));
}

/* The kernels of tools/table/solve.c, an operation at a time. */
static void kernel_map(const lks_array *a)
{
    for (int64_t i = 0; i < size_of(a); i++)
        write_real(&a[2], i,
                   rounded(a, get_real(&a[0], i) * get_real(&a[1], i)) + get_real(&a[0], i));
}

static void kernel(const lks_array *a)
{
    const int64_t n = size_of(a), length = a->shape[a->rank - 1];
    const lks_array terms = new_unmirrored(a->type, n);
    kernel_map(a);
    for (int64_t i = 0; i < n; i++) {
        const double x = get_real(&a[0], i), y = get_real(&a[1], i);
        const double root = rounded(a, sqrt(fabs(x))), tenth = rounded(a, 0.1 * y);
        const double ratio = rounded(a, x / y);
        write_real(&a[3], i, rounded(a, rounded(a, rounded(a, x + y) - y) / 3) + 0);
        write_real(&a[4], i,
                   a->type == LKS_F32 ? fmaf((float)root, (float)tenth, (float)ratio)
                                      : fma(root, tenth, ratio));
        write_real(&terms, i, x * y);
    }
    for (int64_t line = 0; line * length < n; line++) {
        reference_reduce(LKS_SUM, part_of(&terms, line * length, length), part_of(&a[5], line, 1));
        write_real(&a[6], line, chain(a, line * length, length));
    }
}

static void kernel_math(const lks_array *a)
{
    for (int64_t i = 0; i < size_of(a); i++) {
        const double x = get_real(&a[0], i), y = get_real(&a[1], i);
        const struct elementary results =
            a->type == LKS_F32 ? elementary_f32((float)x, (float)y) : elementary_f64(x, y);
        for (int function = 0; function < COUNT_OF(results.values); function++)
            write_real(&a[2 + function], i, results.values[function]);
    }
}

static void solve(const struct row *row)
{
    const lks_array *a = row->arrays;
    const lks_op op = row->op;
    const int *n = row->integers;
    const double *x = row->reals;
    switch (row->function) {
    case CALL_copy: copy_elements(&a[0], &a[1]); break;
    case CALL_reduce: reference_reduce(op, a[0], a[1]); break;
    case CALL_reduce_axes: reference_reduce_axes(op, a[0], n[0], a[1]); break;
    case CALL_reduce_segments: reference_reduce_segments(op, a[0], a[1], a[2]); break;
    case CALL_reduce_parents: reference_reduce_parents(op, a[0], a[1], a[2]); break;
    case CALL_dot: reference_dot(op, a[0], a[1], a[2]); break;
    case CALL_round_partial: reference_round_partial(a[0], a[1]); break;
    case CALL_scan: reference_scan(op, row->kind, a[0], a[1]); break;
    case CALL_scan_axis: reference_scan_axis(op, row->kind, a[0], n[0], a[1]); break;
    case CALL_scan_segments: reference_scan_segments(op, row->kind, a[0], a[1], a[2]); break;
    case CALL_nonzero: reference_nonzero(a[0], a[1], a[2]); break;
    case CALL_select: reference_select(a[0], a[1], a[2], a[3]); break;
    case CALL_gather: reference_gather(a[0], a[1], a[2]); break;
    case CALL_bincount: reference_bincount(a[0], a[1], a[2]); break;
    case CALL_histogram: reference_histogram(a[0], a[1], x[0], x[1], a[2]); break;
    case CALL_histogram_edges: reference_histogram_edges(a[0], a[1], a[2], a[3]); break;
    case CALL_split: reference_split(n[0], n[1], a[0], a[1], a[2], a[3], a[4]); break;
    case CALL_sort: reference_sort(row->order, a[0], a[1], a[2], a[3]); break;
    case CALL_top_k: reference_sort(row->order, a[0], LKS_NONE, a[1], a[2]); break;
    case CALL_matmul: reference_matmul(x[0], a[0], a[1], x[1], a[2]); break;
    case CALL_digest: set_bits(&a[2], 0, reference_digest(a[0], a[1])); break;
    case CALL_compare: *(lks_difference *)a[2].data = reference_compare(&a[0], &a[1]); break;
    case CALL_kernel: kernel(a); break;
    case CALL_kernel_map: kernel_map(a); break;
    case CALL_kernel_math: kernel_math(a); break;
    }
}

/* The outputs lie end to end, and count as integers, so that NaNs keep their bits. */
static uint64_t digest_of_outputs(const struct row *row)
{
    int64_t n = 0;
    for (int i = 0; i < row->array_count; i++)
        n += row->uses[i].written ? size_of(&row->arrays[i]) : 0;
    const lks_array all = new_unmirrored(LKS_U64, n);
    n = 0;
    for (int i = 0; i < row->array_count; i++)
        for (int64_t j = 0; row->uses[i].written && j < size_of(&row->arrays[i]); j++)
            set_bits(&all, n++, get_bits(&row->arrays[i], j));
    return reference_digest(all, LKS_NONE);
}

Test(table, has_the_digests_of_the_reference)
{
    bool used[CALL_kernel_math + 1] = {false};
    for (int line = 0; table_lines[line]; line++) {
        if (!table_lines[line][0])
            continue;
        struct row row;
        const char *fault = row_create(&row, table_lines[line]);
        cr_assert(!fault, "line %d: %s", line + 1, fault);
        solve(&row);
        const uint64_t digest = digest_of_outputs(&row);
        cr_expect(digest == row.digest, "line %d: the reference gives %016" PRIx64 "%s", line + 1,
                  digest, table_lines[line] + DIGEST_DIGITS);
        used[row.function] = true;
        row_free(&row);
        clear_arena();
    }
    for (int function = 0; function < COUNT_OF(used); function++)
        cr_expect(used[function], "no row calls function %d", function);
}

Test(table, refuses_a_row_with_a_slip)
{
    static const char *const slips[] = {
        "123 reduce sum f32[3]=1 f32",
        "0000000000000000 reduc sum f32[3]=1 f32",
        "0000000000000000 reduce total f32[3]=1 f32",
        "0000000000000000 reduce sum f16[3]=1 f32",
        "0000000000000000 reduce sum f32[3=1 f32",
        "0000000000000000 reduce sum f32[3] f32",
        "0000000000000000 reduce sum f32[3]=mixd f32",
        "0000000000000000 reduce sum f32[3]=mixed2 f32",
        "0000000000000000 reduce sum f32[3]=g: f32",
        "0000000000000000 reduce sum i32[3]=1.5 i32",
        "0000000000000000 reduce sum f32[3]=1",
        "0000000000000000 reduce sum f32[3]=1 f32 f32",
        "0000000000000000 reduce_axes sum f32[3]=1 one f32",
    };
    FOR_EACH(slip, slips) {
        struct row row;
        cr_expect(row_create(&row, *slip) != NULL, "%s", *slip);
        row_free(&row);
    }
}
