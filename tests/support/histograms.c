#include "histograms.h"

#include "reference.h"

#include <float.h>
#include <math.h>

bool is_rule(enum primitive_id primitive)
{
    return primitive >= BINCOUNT && primitive <= HISTOGRAM_EDGES;
}

enum primitive_id random_rule(void)
{
    return (enum primitive_id)(BINCOUNT + random_below(HISTOGRAM_EDGES - BINCOUNT + 1));
}

lks_type random_sample_type(enum primitive_id rule)
{
    return rule != BINCOUNT && random_below(2) ? random_float_type() : random_integer_type();
}

int64_t bins_of(const struct trial *trial)
{
    return trial->operands[OUT].shape[0];
}

double edge_of(const struct trial *trial, int64_t i)
{
    switch (trial->primitive) {
    case BINCOUNT: return (double)i;
    case HISTOGRAM: return reference_edge(trial->lo, trial->hi, bins_of(trial), i);
    default: return get_real(&trial->operands[EDGES], i);
    }
}

void set_near(const lks_array *view, int64_t i, double x, int side)
{
    const float towards = side < 0 ? -INFINITY : INFINITY;
    if (view->type == LKS_F32)
        set_real(view, i, side ? nextafterf((float)x, towards) : x);
    else if (view->type == LKS_F64)
        set_real(view, i, side ? nextafter(x, towards) : x);
    else if (x < 0)
        set_bits(view, i, (uint64_t)(x > -0x1p63 ? (int64_t)x : INT64_MIN) + side);
    else
        set_bits(view, i, (x < 0x1p64 ? (uint64_t)x : UINT64_MAX) + side);
}

/* `grain` is the least positive value, and `gap` a distance that parts any two as doubles. */
struct limits {
    double least, largest, grain, gap;
};

static struct limits limits_of(lks_type type)
{
    if (is_float(type))
        return type == LKS_F32 ? (struct limits){-FLT_MAX, FLT_MAX, FLT_TRUE_MIN, 0}
                               : (struct limits){-DBL_MAX, DBL_MAX, DBL_TRUE_MIN, 0};
    const double half = (double)sign_bit(type), gap = width_of(type) == 8 ? 2048 : 1;
    return is_signed_integer(type) ? (struct limits){-half, half - gap, 1, gap}
                                   : (struct limits){0, 2 * half - gap, 1, gap};
}

static double ideal_edge(enum spacing spacing, struct limits limits, int64_t bins, int64_t i,
                         double previous)
{
    const double t = (double)i / (double)bins, binades = log2(limits.largest) - log2(limits.grain);
    const int64_t from_middle = i - bins / 2;
    switch (spacing) {
    case EVEN: return -20.5 + t * (100 + 1.37 * (double)bins);
    case LOGARITHMIC: return 1e-3 * exp2(30 * t);
    case CLUSTERED: return 40 * floor(3.5 * t) + 1e-9 * t - 30;
    case IRREGULAR: return i == 0 ? -50 : previous + exp2(12 * random_fraction() - 9);
    case EVERY_MAGNITUDE:
        return copysign(exp2(log2(limits.largest) - 0.5 - binades * (1 - fabs(2 * t - 1))),
                        t - 0.5);
    case WHOLE_RANGE: return (1 - t) * limits.least + t * limits.largest;
    default:
        return from_middle == 0 && random_below(2) ? -0.0 : 3 * (double)from_middle * limits.grain;
    }
}

/* Each edge leaves room for those after it, and is moved up if it would not rise. */
lks_array new_edges(lks_type type, enum spacing spacing, int64_t bins)
{
    const lks_array edges = new_vector(type, bins + 1);
    const struct limits limits = limits_of(type);
    double previous = -INFINITY;
    for (int64_t i = 0; i <= bins; i++) {
        const double ideal = ideal_edge(spacing, limits, bins, i, previous);
        const double ceiling = limits.largest - (double)(bins - i) * limits.gap;
        set_near(&edges, i, fmax(limits.least, fmin(ideal, ceiling)), 0);
        if (get_real(&edges, i) <= previous)
            set_near(&edges, i, previous, 1);
        if (get_real(&edges, i) <= previous)
            set_near(&edges, i, previous + limits.gap, 0);
        previous = get_real(&edges, i);
    }
    return edges;
}

static struct trial unfilled_trial(enum primitive_id rule, lks_type type, int64_t n, int64_t bins)
{
    struct trial trial = {.primitive = rule};
    trial.operands[IN] = new_vector(type, n);
    trial.operands[OUT] = new_vector(LKS_I64, bins);
    return trial;
}

/* Most samples have a bin. The others just miss, or would have one without their high bits. */
struct trial bincount_trial(lks_type type, int64_t n, int64_t bins)
{
    const struct trial trial = unfilled_trial(BINCOUNT, type, n, bins);
    for (int64_t i = 0; i < n; i++) {
        const uint64_t bits = random_bits(), high = (uint64_t)(bits % 8 == 0) << bits / 8 % 64;
        set_bits(&trial.operands[IN], i, (random_below(bins + 2) - 1) ^ high);
    }
    return trial;
}

/* With a share of less than 0 or more than 1, it lies outside the bin. */
static double point_of_bin(const struct trial *trial, int64_t bin, double share)
{
    return (1 - share) * edge_of(trial, bin) + share * edge_of(trial, bin + 1);
}

/* Half the samples lie on an edge or next to one. */
static struct trial with_samples(struct trial trial)
{
    const lks_array *in = &trial.operands[IN];
    const int64_t n = size_of(in), bins = bins_of(&trial);
    for (int64_t i = 0; i < n; i++) {
        const double x =
            i % 2 ? edge_of(&trial, random_below(bins + 1))
                  : point_of_bin(&trial, random_below(bins), random_fraction() * 1.4 - 0.2);
        set_near(in, i, x, i % 2 ? (int)random_below(3) - 1 : 0);
    }
    if (is_float(in->type))
        sprinkle_special_floats(*in, (int)(n / 50));
    return trial;
}

struct trial histogram_trial(lks_type type, int64_t n, double lo, double hi, int64_t bins)
{
    struct trial trial = unfilled_trial(HISTOGRAM, type, n, bins);
    trial.lo = lo;
    trial.hi = hi;
    return with_samples(trial);
}

struct trial edges_trial(lks_type type, int64_t n, lks_array edges)
{
    struct trial trial = unfilled_trial(HISTOGRAM_EDGES, type, n, size_of(&edges) - 1);
    trial.operands[EDGES] = edges;
    return with_samples(trial);
}

/* It has values for so many bins, and for samples on either side of them. */
static lks_type random_type_for(enum primitive_id rule, int64_t bins)
{
    lks_type type = random_sample_type(rule);
    while (limits_of(type).largest < (double)bins + 1)
        type = random_sample_type(rule);
    return type;
}

struct trial rule_trial(enum primitive_id rule, lks_type type, int64_t n, int64_t bins)
{
    if (rule == BINCOUNT)
        return bincount_trial(type, n, bins);
    if (rule == HISTOGRAM)
        return histogram_trial(type, n, -20.5, 111.3, bins);
    const enum spacing spacing = (enum spacing)random_below(IRREGULAR + 1);
    return edges_trial(type, n, new_edges(random_type_for(rule, bins), spacing, bins));
}

void put_in_bin(const struct trial *trial, int64_t sample, int64_t bin)
{
    const lks_array *in = &trial->operands[IN];
    if (trial->primitive == BINCOUNT)
        set_bits(in, sample, bin);
    else if (bin < 0 || bin == bins_of(trial))
        set_near(in, sample, bin < 0 ? edge_of(trial, 0) - 2 : edge_of(trial, bin) + 2,
                 bin < 0 ? -1 : 1);
    else
        set_near(in, sample, point_of_bin(trial, bin, 0.5), 0);
}

/* The k-th likeliest bin has a share of about 1/k, and lies far from the next. */
static int64_t zipf_bin(int64_t bins, int64_t hot)
{
    const int64_t octave = (int64_t)1 << random_below(64 - __builtin_clzll(bins));
    return (hot + (octave + (int64_t)(random_bits() & (octave - 1))) * 1000003) % bins;
}

static void fill_with_skew(const struct trial *trial, enum skew skew)
{
    static const int64_t periods[] = {2, 3, 32, 33, 1024, 100003};
    const int64_t n = size_of(&trial->operands[IN]), bins = bins_of(trial);
    const int64_t places[] = {0, bins - 1, random_below(bins)}, hot = RANDOM_ENTRY(places);
    const int64_t period = RANDOM_ENTRY(periods), stride = (int64_t)1 << random_below(17);
    const uint64_t run = 2 << random_below(6);
    for (int64_t i = 0, bin = hot; i < n; i++) {
        switch (skew) {
        case UNIFORM: bin = random_below(bins); break;
        case ONE_HOT: break;
        case HALF_HOT: bin = random_bits() % 2 ? hot : random_below(bins); break;
        case SORTED: bin = i * bins / n; break;
        case SHORT_RUNS: bin = random_bits() % run ? bin : random_below(bins); break;
        case PERIODIC: bin = (hot + i % period * stride) % bins; break;
        case ZIPF: bin = zipf_bin(bins, hot); break;
        default: bin = random_bits() % 2 ? -1 : bins;
        }
        put_in_bin(trial, i, bin);
    }
}

/* Every bin holds an integer, and a negative sample that wraps lies above them all. */
struct trial skewed_trial(enum primitive_id rule, enum skew skew, int64_t n, int64_t bins)
{
    const double top = rule == BINCOUNT ? (double)bins : 2.37 * (double)bins + 10;
    struct trial trial = unfilled_trial(rule, random_type_for(rule, (int64_t)top + 10), n, bins);
    trial.lo = -1.3;
    trial.hi = top;
    if (rule == HISTOGRAM_EDGES) {
        const lks_array edges = trial.operands[EDGES] = new_vector(LKS_F64, bins + 1);
        for (int64_t i = 0; i <= bins; i++)
            set_real(&edges, i, 2.37 * (double)i + 0.3 * random_fraction());
    }
    fill_with_skew(&trial, skew);
    return trial;
}

struct signature random_weights(enum weighting weighting)
{
    struct signature signature;
    do
        signature = random_signature(weighting == FLOAT_PARTIALS ? PARTIALS : EXACT_SUMS);
    while (is_float(signature.in) == (weighting == INTEGERS));
    return signature;
}

/* An output of counts is large enough for any sum. */
struct trial with_room_for_weights(struct trial trial, struct signature signature)
{
    lks_array *x = trial.operands;
    trial.op = signature.op;
    x[WEIGHTS] = new_vector(signature.in, size_of(&x[IN]));
    if (signature.op == LKS_SUM_PARTIAL)
        x[OUT] = new_results(signature, (struct shape){1, {bins_of(&trial)}});
    else
        x[OUT].type = signature.out;
    return trial;
}

struct trial with_weights(struct trial trial, struct signature signature)
{
    trial = with_room_for_weights(trial, signature);
    fill_for(signature.op, trial.operands[WEIGHTS]);
    return trial;
}

struct trial with_weighting(struct trial trial, enum weighting weighting)
{
    static const int narrow[] = {0, 8, 30}, wide[] = {100, 250, 700, INT_MAX};
    if (weighting == COUNTS)
        return trial;
    if (weighting == INTEGERS || weighting == FLOAT_PARTIALS)
        return with_weights(trial, random_weights(weighting));
    trial = with_room_for_weights(trial, random_weights(weighting));
    const lks_array weights = trial.operands[WEIGHTS];
    if (weighting == WIDE_FLOATS)
        fill_with_spread(weights, RANDOM_ENTRY(wide));
    else if (random_below(2))
        fill_with_spread(weights, RANDOM_ENTRY(narrow));
    else
        fill_with_reals(weights);
    return trial;
}

void cancel_weights_from(const struct trial *trial, double size)
{
    const lks_array *in = &trial->operands[IN], *weights = &trial->operands[WEIGHTS];
    const int64_t n = size_of(in), pairs = n / 2;
    for (int64_t i = 0; i < pairs; i++) {
        const double weight = get_real(weights, i);
        set_bits(in, pairs + i, get_bits(in, i));
        set_real(weights, pairs + i, fabs(weight) >= size ? -weight : weight);
    }
    if (n % 2)
        set_real(weights, n - 1, size);
}
