#include "reference.h"

#include "elements.h"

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

void reference_reduce(lks_op op, lks_array in, lks_array out)
{
    store(&out, 0, prefix(op, out.type, &in, size_of(&in)));
}

/* The blocks of n lie on a stack, each with its T and with the S of the prefix that it ends. */
void reference_scan(lks_op op, lks_scan_kind kind, lks_array in, lks_array out)
{
    union value trees[64] = {0}, prefixes[64] = {0};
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

void reference_bincount(lks_array in, lks_array out)
{
    const int64_t n = size_of(&in), m = size_of(&out);
    int64_t *counts = memset(out.data, 0, m * sizeof *counts);
    for (int64_t i = 0; i < n; i++)
        if (get_integer(&in, i) < (uint64_t)m)
            counts[get_integer(&in, i)]++;
}

double reference_edge(double lo, double hi, int64_t m, int64_t i)
{
    return i == m ? hi : (double)i * ((hi - lo) / (double)m) + lo;
}

void reference_histogram(lks_array in, double lo, double hi, lks_array out)
{
    const int64_t n = size_of(&in), m = size_of(&out);
    int64_t *counts = memset(out.data, 0, m * sizeof *counts);
    for (int64_t i = 0; i < n; i++) {
        const double x = get_real(&in, i);
        if (isnan(x) || x < lo || x > hi)
            continue;
        int64_t below = 0, above = m;
        while (above - below > 1) {
            const int64_t middle = (below + above) / 2;
            const bool reached = reference_edge(lo, hi, m, middle) <= x;
            below = reached ? middle : below;
            above = reached ? above : middle;
        }
        counts[below]++;
    }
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
