/* Histograms: find each sample's bin, bring each bin's weights together, and reduce them. */
#include "reference.h"

#include "arena.h"

#include <math.h>

enum { NO_BIN = -1 };

double reference_edge(double lo, double hi, int64_t m, int64_t i)
{
    return i == m ? hi : (double)i * ((hi - lo) / (double)m) + lo;
}

/* Without `edges`, the bins are even. */
struct rule {
    lks_array edges;
    double lo, hi;
    int64_t m;
};

static double edge(const struct rule *rule, int64_t i)
{
    return rule->edges.type ? get_real(&rule->edges, i)
                            : reference_edge(rule->lo, rule->hi, rule->m, i);
}

static int32_t search(const struct rule *rule, double x)
{
    if (isnan(x) || x < edge(rule, 0) || x > edge(rule, rule->m))
        return NO_BIN;
    int64_t below = 0;
    for (int64_t candidates = rule->m; candidates > 1; candidates -= candidates / 2)
        below += (edge(rule, below + candidates / 2) <= x) * (candidates / 2);
    return (int32_t)below;
}

static void count(const int32_t *bins, int64_t n, int64_t *counts)
{
    for (int64_t i = 0; i < n; i++)
        if (bins[i] != NO_BIN)
            counts[bins[i]]++;
}

static void add_integers(const int32_t *bins, const lks_array *weights, const lks_array *out)
{
    for (int64_t i = 0, n = size_of(weights); i < n; i++)
        if (bins[i] != NO_BIN)
            set_bits(out, bins[i], get_bits(out, bins[i]) + get_integer(weights, i));
}

/* One addition rounds once, and is far quicker than a long integer. From +0, no sum is -0. */
static void add_one_or_two(const double *terms, int64_t n, const lks_array *out, int64_t bin)
{
    const double first = 0.0 + terms[0], second = n > 1 ? terms[1] : 0;
    const double sum = out->type == LKS_F32 ? (float)first + (float)second : first + second;
    set_real(out, bin, isnan(sum) ? NAN : sum);
}

/* The samples of a bin form a chain from its head. Links count from 1, and 0 ends a chain. */
static void add_floats(const int32_t *bins, const lks_array *weights, const lks_array *out)
{
    const int64_t n = size_of(weights), m = out->shape[0];
    uint32_t *heads = memset(new_unmirrored(LKS_U32, m).data, 0, m * sizeof *heads);
    uint32_t *links = new_unmirrored(LKS_U32, n).data;
    for (int64_t i = 0; i < n; i++)
        if (bins[i] != NO_BIN) {
            links[i] = heads[bins[i]];
            heads[bins[i]] = (uint32_t)i + 1;
        }

    const lks_op op = is_float(out->type) ? LKS_SUM_EXACT : LKS_SUM_PARTIAL;
    double *terms = new_unmirrored(LKS_F64, n).data;
    for (int64_t bin = 0; bin < m; bin++) {
        int64_t found = 0;
        for (uint32_t link = heads[bin]; link; link = links[link - 1])
            terms[found++] = get_real(weights, link - 1);
        if (found > (op == LKS_SUM_EXACT ? 2 : 0))
            reference_reduce(op, LKS_VECTOR(terms, found),
                             part_of(out, bin * result_size(op), result_size(op)));
        else if (found > 0)
            add_one_or_two(terms, found, out, bin);
    }
}

/* An empty bin is all zero bits, whatever it holds. */
static void fill_bins(const int32_t *bins, int64_t n, const lks_array *weights,
                      const lks_array *out)
{
    memset(out->data, 0, size_of(out) * width_of(out->type));
    if (!weights->type)
        count(bins, n, out->data);
    else if (is_float(weights->type))
        add_floats(bins, weights, out);
    else
        add_integers(bins, weights, out);
}

void reference_bincount(lks_array in, lks_array weights, lks_array out)
{
    const int64_t n = size_of(&in);
    int32_t *bins = new_unmirrored(LKS_I32, n).data;
    for (int64_t i = 0; i < n; i++) {
        const uint64_t value = get_integer(&in, i);
        bins[i] = value < (uint64_t)out.shape[0] ? (int32_t)value : NO_BIN;
    }
    fill_bins(bins, n, &weights, &out);
}

static void histogram(struct rule rule, lks_array in, lks_array weights, lks_array out)
{
    const int64_t n = size_of(&in);
    int32_t *bins = new_unmirrored(LKS_I32, n).data;
    for (int64_t i = 0; i < n; i++)
        bins[i] = search(&rule, get_real(&in, i));
    fill_bins(bins, n, &weights, &out);
}

void reference_histogram(lks_array in, lks_array weights, double lo, double hi, lks_array out)
{
    histogram((struct rule){.lo = lo, .hi = hi, .m = out.shape[0]}, in, weights, out);
}

void reference_histogram_edges(lks_array in, lks_array weights, lks_array edges, lks_array out)
{
    histogram((struct rule){edges, .m = out.shape[0]}, in, weights, out);
}
