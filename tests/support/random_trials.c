/* Trials of any primitive, for the tests of what all primitives have in common. */
#include "histograms.h"
#include "orderings.h"

static struct trial random_split_trial(int64_t n)
{
    const lks_type keys = random_integer_type(), values = random_type();
    const int key_bits = 8 * width_of(keys), bits = (int)random_below(key_bits > 8 ? 12 : 9);
    return split_trial((struct split_types){keys, values, keys, values, random_index_type()}, n,
                       (int)random_below(key_bits - bits + (bits > 0)), bits);
}

static struct trial random_matmul_trial(int64_t n)
{
    struct matmul_shape shape = {.m = 2 + random_below(70)};
    shape.n = 2 + random_below(40);
    shape.batch = random_below(3);
    shape.k = (n + shape.m - 1) / shape.m;
    return matmul_trial(random_float_type(), shape);
}

/* Of n elements, with the small factors of n dealt out over the axes. */
static struct shape random_shape(int64_t n, int rank)
{
    struct shape shape = {.rank = rank};
    for (int axis = 0; axis < rank; axis++)
        shape.extents[axis] = 1;
    for (int64_t factor = 2, axis = random_below(rank); factor < 20 && n > 1; factor++)
        for (; n % factor == 0; n /= factor)
            shape.extents[axis++ % rank] *= factor;
    shape.extents[random_below(rank)] *= n;
    return shape;
}

/* Half of them have one row. */
static struct trial random_ordering_trial(enum primitive_id primitive, int64_t n)
{
    const struct shape shape = random_shape(n, random_below(2) ? 1 : 2 + (int)random_below(2));
    const lks_type type = random_type();
    if (primitive == SORT)
        return sort_trial(with_values(type, random_type()), shape, ANY_PATTERN);
    return top_k_trial(type, shape, random_k(shape.extents[shape.rank - 1]), ANY_PATTERN);
}

/* It is no partial if there would then be more words than elements. */
static struct signature signature_for(int64_t results, int64_t n)
{
    return random_signature(results * LKS_PARTIAL_WORDS > n ? ALL_OPERATORS & ~PARTIALS
                                                            : ALL_OPERATORS);
}

static struct trial random_axes_trial(enum primitive_id primitive, int64_t n)
{
    const struct shape shape = random_shape(n, 2 + (int)random_below(3));
    if (primitive == SCAN_AXIS) {
        const uint32_t axes = 1U << random_below(shape.rank);
        return axes_trial(primitive, random_signature(SCAN_OPERATORS), shape, axes);
    }
    const uint32_t axes = (uint32_t)random_below(1 << shape.rank);
    int64_t results = 1;
    for (int axis = 0; axis < shape.rank; axis++)
        results *= axes >> axis & 1 ? 1 : shape.extents[axis];
    return axes_trial(primitive, signature_for(results, n), shape, axes);
}

static struct trial random_segments_trial(enum primitive_id primitive, int64_t n)
{
    struct segments segments = random_segments(n, 1 + n / (2 + random_below(30)));
    if (primitive == REDUCE_PARENTS)
        segments.lengths[0] += segments.before + segments.after;
    return segments_trial(primitive,
                          primitive == SCAN_SEGMENTS ? random_signature(SCAN_OPERATORS)
                                                     : signature_for(segments.count, n),
                          segments);
}

static struct trial random_dot_trial(int64_t n)
{
    const struct signature signature = random_signature(DOT_OPERATORS);
    const lks_type product = signature.op == LKS_SUM_PARTIAL ? LKS_F64 : signature.out;
    return dot_trial(signature, random_below(2) ? signature.in : product, n);
}

static struct trial random_gather_trial(int64_t n)
{
    const struct shape shape = random_shape(n, 1 + (int)random_below(3));
    const lks_type index_type = random_index_type();
    return gather_trial(random_type(), shape, index_type, shape.extents[0]);
}

static struct trial random_histogram_trial(enum primitive_id rule, int64_t n)
{
    const struct trial trial = rule_trial(rule, random_sample_type(rule), n, 2 + random_below(200));
    return with_weighting(trial, (enum weighting)random_below(WEIGHTINGS));
}

struct trial random_trial(enum primitive_id primitive, int64_t n)
{
    const enum scan_form form = (enum scan_form)random_below(SCAN_FORMS);
    const lks_type index_type = random_index_type(), mask_type = random_type();
    switch (primitive) {
    case COPY: return copy_trial(random_type(), n);
    case REDUCE: return reduce_trial(random_signature(ALL_OPERATORS), n);
    case REDUCE_AXES:
    case SCAN_AXIS: return random_axes_trial(primitive, n);
    case REDUCE_SEGMENTS:
    case REDUCE_PARENTS:
    case SCAN_SEGMENTS: return random_segments_trial(primitive, n);
    case DOT: return random_dot_trial(n);
    case ROUND_PARTIAL:
        return round_trial(random_float_type(), (n + LKS_PARTIAL_WORDS - 1) / LKS_PARTIAL_WORDS);
    case SCAN: return scan_trial(random_signature(SCAN_OPERATORS), form, n);
    case NONZERO: return nonzero_trial(mask_type, index_type, n, 0.7);
    case SELECT: return select_trial(random_type(), mask_type, n, 0.7);
    case GATHER: return random_gather_trial(n);
    case BINCOUNT:
    case HISTOGRAM:
    case HISTOGRAM_EDGES: return random_histogram_trial(primitive, n);
    case SPLIT: return random_split_trial(n);
    case SORT:
    case TOP_K: return random_ordering_trial(primitive, n);
    case MATMUL: return random_matmul_trial(n);
    default: return digest_trial(random_type(), index_type, n);
    }
}

struct trial random_trial_with(enum primitive_id primitive, int64_t n, int operand)
{
    const struct trial trial = random_trial(primitive, n);
    if (trial.operands[operand].type)
        return trial;
    return with_weights(trial, random_signature(EXACT_SUMS | PARTIALS));
}

struct trial maybe_in_place(struct trial trial)
{
    lks_array *in = &trial.operands[IN], *out = &trial.operands[OUT];
    if (trial.kind && width_of(in->type) == width_of(out->type) && random_below(2)) {
        const lks_array old = *in;
        memcpy(in->stride, out->stride, sizeof in->stride);
        in->data = out->data;
        copy_elements(&old, in);
    }
    return trial;
}

bool shape_matters(const struct trial *trial, int operand)
{
    switch (trial->primitive) {
    case REDUCE_AXES:
    case SCAN_AXIS:
    case SORT:
    case TOP_K:
    case MATMUL: return true;
    case ROUND_PARTIAL:
    case GATHER: return operand == IN;
    case BINCOUNT:
    case HISTOGRAM:
    case HISTOGRAM_EDGES: return operand == OUT;
    default: return operand == OUT && trial->op == LKS_SUM_PARTIAL;
    }
}

static lks_array with_rank(lks_array view, int rank)
{
    const struct shape shape = random_shape(size_of(&view), rank);
    view.rank = rank;
    for (int64_t axis = rank - 1, step = 1; axis >= 0; step *= shape.extents[axis--]) {
        view.shape[axis] = shape.extents[axis];
        view.stride[axis] = step;
    }
    return view;
}

void rearrange(struct trial *trial, int operand, int rank, enum layout layout)
{
    lks_array *view = &trial->operands[operand];
    if (view->type)
        *view = new_copy(shape_matters(trial, operand) ? *view : with_rank(*view, rank), layout);
}

void rearrange_all(struct trial *trial, int rank, enum layout layout)
{
    for (int i = 0; i < OPERANDS; i++)
        rearrange(trial, i, rank, layout);
}

struct trial wild_trial(enum primitive_id primitive)
{
    struct trial trial = random_trial(primitive, random_below(2 << random_below(13)));
    for (int i = 0; i < OPERANDS; i++) {
        const enum layout layout = random_below(2) ? SCRAMBLED : (enum layout)random_below(LAYOUTS);
        rearrange(&trial, i, 1 + (int)random_below(LKS_MAX_RANK), layout);
    }
    return trial;
}
