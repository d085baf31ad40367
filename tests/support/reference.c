#include "reference.h"

#include "arena.h"

#include <math.h>
#include <stdlib.h>

/* An integer modulo 2^64, or a float of either type: a double holds every F32 exactly. */
union value {
    uint64_t integer;
    double real;
};

static uint64_t canonical_nan(lks_type type)
{
    return type == LKS_F32 ? 0x7fc00000 : 0x7ff8000000000000;
}

static double round_to(lks_type type, double x)
{
    return type == LKS_F32 ? (float)x : x;
}

static union value load(const lks_array *in, int64_t i)
{
    if (is_float(in->type))
        return (union value){.real = get_real(in, i)};
    return (union value){.integer = get_integer(in, i)};
}

static void store(const lks_array *out, int64_t i, union value value)
{
    if (!is_float(out->type))
        set_bits(out, i, value.integer);
    else if (isnan(value.real))
        set_bits(out, i, canonical_nan(out->type));
    else
        set_real(out, i, value.real);
}

static double combine_reals(lks_op op, lks_type type, double a, double b)
{
    if (op == LKS_SUM)
        return type == LKS_F32 ? (float)a + (float)b : a + b;
    if (op == LKS_PROD)
        return type == LKS_F32 ? (float)a * (float)b : a * b;
    if (isnan(a) || isnan(b))
        return NAN;
    const bool a_is_below = a < b || (a == b && signbit(a));
    return a_is_below == (op == LKS_MIN) ? a : b;
}

static uint64_t combine_integers(lks_op op, lks_type type, uint64_t a, uint64_t b)
{
    switch (op) {
    case LKS_SUM: return a + b;
    case LKS_PROD: return a * b;
    case LKS_BIT_AND: return a & b;
    case LKS_BIT_OR: return a | b;
    case LKS_BIT_XOR: return a ^ b;
    default: break;
    }
    const bool a_is_below = is_signed_integer(type) ? (int64_t)a < (int64_t)b : a < b;
    return a_is_below == (op == LKS_MIN) ? a : b;
}

static union value combine(lks_op op, lks_type type, union value a, union value b)
{
    if (is_float(type))
        return (union value){.real = combine_reals(op, type, a.real, b.real)};
    return (union value){.integer = combine_integers(op, type, a.integer, b.integer)};
}

static union value value_on_no_elements(lks_op op, lks_type type)
{
    const uint64_t largest = UINT64_MAX >> (64 - 8 * width_of(type) + is_signed_integer(type));
    const bool real = is_float(type);
    switch (op) {
    case LKS_PROD: return real ? (union value){.real = 1} : (union value){1};
    case LKS_MIN: return real ? (union value){.real = INFINITY} : (union value){largest};
    case LKS_MAX: return real ? (union value){.real = -INFINITY} : (union value){~largest};
    case LKS_BIT_AND: return (union value){UINT64_MAX};
    default: return real ? (union value){.real = 0} : (union value){0};
    }
}

/* T of a block whose size is a power of two. */
static union value tree(lks_op op, lks_type type, const lks_array *in, int64_t start, int64_t size)
{
    if (size == 1)
        return load(in, start);
    return combine(op, type, tree(op, type, in, start, size / 2),
                   tree(op, type, in, start + size / 2, size / 2));
}

/* S(n). The last block is as large as the lowest binary digit of n. */
static union value prefix(lks_op op, lks_type type, const lks_array *in, int64_t n)
{
    if (n == 0)
        return value_on_no_elements(op, type);
    const int64_t size = n & -n;
    const union value last = tree(op, type, in, n - size, size);
    return n == size ? last : combine(op, type, prefix(op, type, in, n - size), last);
}

static int64_t position_of_extreme(lks_op op, const lks_array *in)
{
    const int64_t n = size_of(in);
    const uint64_t sign = (uint64_t)is_signed_integer(in->type) << 63;
    int64_t best = n > 0 ? 0 : -1;
    for (int64_t i = 0; i < n; i++) {
        if (is_float(in->type) && isnan(get_real(in, i)))
            return i;
        const union value low = load(in, op == LKS_ARGMIN ? i : best);
        const union value high = load(in, op == LKS_ARGMIN ? best : i);
        if (is_float(in->type) ? low.real < high.real
                               : (low.integer ^ sign) < (high.integer ^ sign))
            best = i;
    }
    return best;
}

static bool is_nonzero(const lks_array *in, int64_t i)
{
    return is_float(in->type) ? get_real(in, i) != 0 : get_bits(in, i) != 0;
}

static int64_t count_nonzero(const lks_array *in)
{
    int64_t count = 0;
    for (int64_t i = 0, n = size_of(in); i < n; i++)
        count += is_nonzero(in, i);
    return count;
}

void reference_reduce(lks_op op, lks_array in, lks_array out)
{
    int64_t words[LKS_PARTIAL_WORDS];
    if (op == LKS_SUM_EXACT && !is_float(in.type))
        op = LKS_SUM;
    switch (op) {
    case LKS_SUM_EXACT:
        reference_partial(in, words);
        reference_round_partial(LKS_VECTOR(words, LKS_PARTIAL_WORDS), out);
        break;
    case LKS_SUM_PARTIAL: reference_partial(in, out.data); break;
    case LKS_ARGMIN:
    case LKS_ARGMAX: set_bits(&out, 0, position_of_extreme(op, &in)); break;
    case LKS_COUNT_NONZERO: set_bits(&out, 0, count_nonzero(&in)); break;
    case LKS_ANY: set_bits(&out, 0, count_nonzero(&in) > 0); break;
    case LKS_ALL: set_bits(&out, 0, count_nonzero(&in) == size_of(&in)); break;
    default: store(&out, 0, prefix(op, out.type, &in, size_of(&in)));
    }
}

static void reduce_part(lks_op op, const lks_array *in, int64_t begin, int64_t end,
                        const lks_array *out, int64_t result)
{
    reference_reduce(op, part_of(in, begin, end - begin),
                     part_of(out, result * result_size(op), result_size(op)));
}

void reference_reduce_axes(lks_op op, lks_array in, uint32_t axes, lks_array out)
{
    const lks_array rows = new_unmirrored_copy(with_axes_last(&in, axes));
    const int64_t length = size_along(&in, axes), count = size_along(&in, ~axes);
    for (int64_t i = 0; i < count; i++)
        reduce_part(op, &rows, i * length, (i + 1) * length, &out, i);
}

void reference_reduce_segments(lks_op op, lks_array in, lks_array offsets, lks_array out)
{
    for (int64_t i = 0, count = size_of(&offsets) - 1; i < count; i++)
        reduce_part(op, &in, get_index(&offsets, i), get_index(&offsets, i + 1), &out, i);
}

void reference_reduce_parents(lks_op op, lks_array in, lks_array parents, lks_array out)
{
    const int64_t n = size_of(&in), count = size_of(&out) / result_size(op);
    for (int64_t i = 0, end = 0; i < count; i++) {
        const int64_t begin = end;
        while (end < n && get_index(&parents, end) == i)
            end++;
        reduce_part(op, &in, begin, end, &out, i);
    }
}

void reference_dot(lks_op op, lks_array x, lks_array y, lks_array out)
{
    const lks_type type = op == LKS_SUM_PARTIAL ? LKS_F64 : out.type;
    const lks_array products = new_unmirrored(type, size_of(&x));
    for (int64_t i = 0; i < products.shape[0]; i++)
        store(&products, i, combine(LKS_PROD, type, load(&x, i), load(&y, i)));
    reference_reduce(op, products, out);
}

/* The blocks of n lie on a stack, each with its T and with the S of the prefix that it ends. */
void reference_scan(lks_op op, lks_scan_kind kind, lks_array in, lks_array out)
{
    static union value trees[64], prefixes[64];
    int blocks = 0;
    const int64_t skipped = kind == LKS_INCLUSIVE, outputs = size_of(&out);
    if (kind == LKS_EXCLUSIVE && outputs > 0)
        store(&out, 0, value_on_no_elements(op, out.type));
    for (int64_t n = 1; n - skipped < outputs; n++) {
        union value last = load(&in, n - 1);
        for (int64_t digits = n; digits % 2 == 0; digits /= 2)
            last = combine(op, out.type, trees[--blocks], last);
        trees[blocks] = last;
        prefixes[blocks] = blocks == 0 ? last : combine(op, out.type, prefixes[blocks - 1], last);
        store(&out, n - skipped, prefixes[blocks++]);
    }
}

void reference_scan_axis(lks_op op, lks_scan_kind kind, lks_array in, int axis, lks_array out)
{
    const lks_array rows = new_unmirrored_copy(with_axes_last(&in, 1U << axis));
    const int64_t n = size_of(&in), length = in.shape[axis];
    const lks_array scanned = new_unmirrored(out.type, n);
    for (int64_t start = 0; start < n; start += length)
        reference_scan(op, kind, part_of(&rows, start, length), part_of(&scanned, start, length));
    in.data = out.data;
    in.type = out.type;
    const lks_array lines = with_axes_last(&in, 1U << axis);
    copy_elements(&scanned, &lines);
}

void reference_scan_segments(lks_op op, lks_scan_kind kind, lks_array in, lks_array offsets,
                             lks_array out)
{
    for (int64_t i = 0, count = size_of(&offsets) - 1; i < count; i++) {
        const int64_t start = get_index(&offsets, i), length = get_index(&offsets, i + 1) - start;
        if (length > 0)
            reference_scan(op, kind, part_of(&in, start, length), part_of(&out, start, length));
    }
}

/* Without `in`, it keeps positions. */
void reference_select(lks_array in, lks_array mask, lks_array out, lks_array count)
{
    const int64_t n = size_of(&mask), capacity = size_of(&out);
    int64_t found = 0;
    for (int64_t i = 0; i < n; i++)
        if (is_nonzero(&mask, i) && found++ < capacity)
            set_bits(&out, found - 1, in.type ? get_bits(&in, i) : (uint64_t)i);
    if (count.type)
        set_bits(&count, 0, found);
}

void reference_nonzero(lks_array in, lks_array indices, lks_array count)
{
    reference_select(LKS_NONE, in, indices, count);
}

void reference_gather(lks_array in, lks_array indices, lks_array out)
{
    const int64_t count = size_of(&indices), size = size_along(&in, ~1U);
    for (int64_t i = 0; i < count; i++)
        for (int64_t j = 0; j < size; j++)
            set_bits(&out, i * size + j, get_bits(&in, get_index(&indices, i) * size + j));
}

static int64_t digit_of(const lks_array *keys, int64_t i, int first_bit, int bits)
{
    return bits == 0 ? 0 : (int64_t)(get_bits(keys, i) >> first_bit & ((1U << bits) - 1));
}

void reference_split(int first_bit, int bits, lks_array keys, lks_array values, lks_array keys_out,
                     lks_array values_out, lks_array offsets)
{
    const int64_t n = size_of(&keys), buckets = 1 << bits;
    int64_t *starts = calloc(buckets + 1, sizeof *starts);
    if (!starts)
        abort();
    for (int64_t i = 0; i < n; i++)
        starts[digit_of(&keys, i, first_bit, bits) + 1]++;
    for (int64_t bucket = 0; bucket < buckets; bucket++)
        starts[bucket + 1] += starts[bucket];
    for (int64_t bucket = 0; offsets.type && bucket <= buckets; bucket++)
        set_bits(&offsets, bucket, starts[bucket]);

    for (int64_t i = 0; i < n; i++) {
        const int64_t place = starts[digit_of(&keys, i, first_bit, bits)]++;
        if (keys_out.type)
            set_bits(&keys_out, place, get_bits(&keys, i));
        if (values_out.type)
            set_bits(&values_out, place, values.type ? get_bits(&values, i) : (uint64_t)i);
    }
    free(starts);
}

static double fused(lks_type type, double a, double b, double c)
{
    return type == LKS_F32 ? fmaf((float)a, (float)b, (float)c) : fma(a, b, c);
}

void reference_matmul(double alpha, lks_array a, lks_array b, double beta, lks_array c)
{
    enum { PANEL = 4096 };
    const lks_type type = c.type;
    const int64_t m = c.shape[c.rank - 2], n = c.shape[c.rank - 1], k = a.shape[a.rank - 1];
    alpha = round_to(type, alpha);
    beta = round_to(type, beta);

    for (int64_t entry = 0; entry < size_of(&c); entry++) {
        const int64_t row = entry / n * k, column = entry / (m * n) * k * n + entry % n;
        double sum = beta == 0 ? 0 : combine_reals(LKS_PROD, type, beta, get_real(&c, entry));
        for (int64_t start = 0; alpha != 0 && start < k; start += PANEL) {
            double p = 0;
            for (int64_t i = start; i < start + PANEL && i < k; i++)
                p = fused(type, get_real(&a, row + i), get_real(&b, column + i * n), p);
            sum = fused(type, alpha, p, sum);
        }
        store(&c, entry, (union value){.real = sum});
    }
}

static uint64_t mix(uint64_t z)
{
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
    z = (z ^ z >> 27) * 0x94d049bb133111eb;
    return z ^ z >> 31;
}

uint64_t reference_digest(lks_array in, lks_array ids)
{
    const int64_t n = size_of(&in);
    uint64_t sum = 0;
    for (int64_t i = 0; i < n; i++) {
        const uint64_t id = ids.type ? get_integer(&ids, i) : (uint64_t)i;
        const uint64_t bits = isnan(get_real(&in, i)) ? canonical_nan(in.type) : get_bits(&in, i);
        sum += mix(mix(id + 1) + bits);
    }
    return sum;
}
