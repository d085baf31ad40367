#include "inputs.h"

#include "reference.h"

#include <math.h>

const lks_op operators[] = {LKS_SUM,     LKS_PROD,   LKS_MIN,    LKS_MAX,
                            LKS_BIT_AND, LKS_BIT_OR, LKS_BIT_XOR};

int64_t next_size(int64_t n)
{
    int64_t power = 1;
    while (power < n)
        power *= 2;
    if (n >= power - 1)
        return n + 1;
    return n == power / 2 + 1 ? n + 1 + random_below(power - 1 - n) : power - 1;
}

int64_t ragged_size(int exponent)
{
    const int64_t power = (int64_t)1 << exponent;
    return (power + random_below(power / 4)) | 1;
}

uint64_t special_float(lks_type type, int which)
{
    static const uint64_t magnitudes[SPECIAL_FLOATS][2] = {
        [LEAST_SUBNORMAL] = {0x00000001, 0x0000000000000001},
        [LARGEST_SUBNORMAL] = {0x007fffff, 0x000fffffffffffff},
        [LEAST_NORMAL] = {0x00800000, 0x0010000000000000},
        [LARGEST_FINITE] = {0x7f7fffff, 0x7fefffffffffffff},
        [INFINITE] = {0x7f800000, 0x7ff0000000000000},
        [SIGNALLING_NAN] = {0x7f800001, 0x7ff0000000000001},
        [NAN_WITH_PAYLOAD] = {0x7fc12345, 0x7ff8000000012345},
    };
    const uint64_t sign = (uint64_t)(which % 2) << (8 * width_of(type) - 1);
    return sign | magnitudes[which - which % 2][type == LKS_F64];
}

void fill_with_bits(lks_array view)
{
    for (int64_t i = 0, n = size_of(&view); i < n; i++)
        set_bits(&view, i, random_bits());
}

void fill_with_reals(lks_array view)
{
    for (int64_t i = 0, n = size_of(&view); i < n; i++) {
        const uint64_t bits = random_bits();
        set_real(&view, i, (double)(int64_t)bits * 0x1p-70 * (1 << bits % 16));
    }
}

void fill_with(lks_array view, uint64_t bits)
{
    for (int64_t i = 0, n = size_of(&view); i < n; i++)
        set_bits(&view, i, bits);
}

void sprinkle_special_floats(lks_array view, int count)
{
    for (int i = 0; i < count && size_of(&view) > 0; i++)
        set_bits(&view, random_below(size_of(&view)),
                 special_float(view.type, (int)random_below(SPECIAL_FLOATS)));
}

/* Odd integers never multiply to 0, and floats this near to 1 neither vanish nor overflow. */
static void fill_with_factors(lks_array view)
{
    const int64_t n = size_of(&view);
    const double spread = 1 / sqrt((double)n + 1);
    for (int64_t i = 0; i < n; i++) {
        const uint64_t bits = random_bits();
        if (is_float(view.type))
            set_real(&view, i,
                     copysign(1 + (random_fraction() - 0.5) * spread, (double)(int64_t)bits));
        else
            set_bits(&view, i, bits | 1);
    }
}

/* New records keep coming until one element, often the first or the last, beats all others. */
static void fill_with_records(lks_array view, bool rising)
{
    const int64_t n = size_of(&view), places[] = {0, n - 1, random_below(n + 1)};
    const int64_t peak = RANDOM_ENTRY(places);
    const uint64_t sign = (uint64_t)is_signed_integer(view.type) << 63;
    const double slope = 1 / (double)(peak + 1);
    for (int64_t i = 0; i < n; i++) {
        const double ceiling = i < peak ? (double)(i + 1) * slope : 1;
        const double height = i == peak ? 0.98 : 0.01 + 0.95 * ceiling * random_fraction();
        const double level = rising ? height : 1 - height;
        if (is_float(view.type))
            set_real(&view, i, (level - 0.5) * 1000);
        else
            set_bits(&view, i,
                     ((uint64_t)(int64_t)(level * 0x1p63) << 1 ^ sign) >>
                         (64 - 8 * width_of(view.type)));
    }
}

/* Each bit departs from the background in one element at most. */
static void fill_with_rare_bits(lks_array view, uint64_t background)
{
    const int64_t n = size_of(&view);
    fill_with(view, background);
    for (int bit = 0; bit < 8 * width_of(view.type) && n > 0; bit++) {
        const int64_t i = random_below(4) == 0 ? (n - 1) * random_below(2) : random_below(n);
        set_bits(&view, i, get_bits(&view, i) ^ (uint64_t)(random_below(8) > 0) << bit);
    }
}

static lks_array new_operands_of(struct signature signature, int64_t n)
{
    const lks_array view = new_vector(signature.in, n);
    switch (signature.op) {
    case LKS_PROD: fill_with_factors(view); break;
    case LKS_MIN: fill_with_records(view, false); break;
    case LKS_MAX: fill_with_records(view, true); break;
    case LKS_BIT_AND: fill_with_rare_bits(view, UINT64_MAX); break;
    case LKS_BIT_OR: fill_with_rare_bits(view, 0); break;
    default: (is_float(view.type) ? fill_with_reals : fill_with_bits)(view);
    }
    return view;
}

static lks_type random_type_between(lks_type first, lks_type last)
{
    return (lks_type)(first + random_below(last - first + 1));
}

lks_type random_type(void)
{
    return random_type_between(LKS_I8, LKS_F64);
}

lks_type random_integer_type(void)
{
    return random_type_between(LKS_I8, LKS_U64);
}

lks_type random_index_type(void)
{
    return random_type_between(LKS_I32, LKS_U64);
}

lks_type random_float_type(void)
{
    return random_type_between(LKS_F32, LKS_F64);
}

bool is_allowed(struct signature signature)
{
    const bool real = is_float(signature.in);
    if (signature.in == signature.out)
        return !real || signature.op < LKS_BIT_AND;
    if (signature.op != LKS_SUM && signature.op != LKS_PROD)
        return false;
    if (real)
        return signature.out == LKS_F64;
    return signature.out == LKS_I64 ||
           (signature.out == LKS_U64 && !is_signed_integer(signature.in));
}

bool next_signature(struct signature *signature)
{
    do {
        if (signature->out++ == LKS_F64) {
            signature->out = LKS_I8;
            if (signature->in++ == LKS_F64)
                return false;
        }
    } while (!is_allowed(*signature));
    return true;
}

static struct signature random_signature(void)
{
    struct signature signature = {.in = random_below(2) ? random_type() : random_float_type()};
    do {
        signature.op = RANDOM_ENTRY(operators);
        signature.out = random_type();
    } while (!is_allowed(signature));
    return signature;
}

/* Type 0 gives LKS_NONE. */
static lks_array new_output(lks_type type, int64_t n)
{
    return type ? new_vector(type, n) : LKS_NONE;
}

static lks_array new_bits(lks_type type, int64_t n)
{
    const lks_array view = new_output(type, n);
    fill_with_bits(view);
    return view;
}

static lks_array new_scalar(lks_type type)
{
    return lks_scalar(new_vector(type, 1).data, type);
}

struct trial copy_trial(lks_type type, int64_t n)
{
    return (struct trial){COPY, .operands = {new_bits(type, n), [OUT] = new_vector(type, n)}};
}

struct trial reduce_trial(struct signature signature, int64_t n)
{
    return (struct trial){
        REDUCE, .op = signature.op,
        .operands = {new_operands_of(signature, n), [OUT] = new_scalar(signature.out)}};
}

struct trial scan_trial(struct signature signature, enum scan_form form, int64_t n)
{
    const lks_array out = new_vector(signature.out, n + (form == EXCLUSIVE_WITH_TOTAL));
    return (struct trial){SCAN, .op = signature.op,
                          .kind = form == INCLUSIVE ? LKS_INCLUSIVE : LKS_EXCLUSIVE,
                          .operands = {new_operands_of(signature, n), [OUT] = out}};
}

struct trial in_place_trial(int64_t n)
{
    struct trial trial = scan_trial((struct signature){LKS_SUM, LKS_F32, LKS_F32}, EXCLUSIVE, n);
    trial.operands[OUT] = trial.operands[IN];
    return trial;
}

/* Most samples have a bin. The others just miss, or would have one without their high bits. */
struct trial bincount_trial(lks_type type, int64_t n, int64_t bins)
{
    const lks_array in = new_vector(type, n);
    for (int64_t i = 0; i < n; i++) {
        const uint64_t bits = random_bits(), high = (uint64_t)(bits % 8 == 0) << bits / 8 % 64;
        set_bits(&in, i, (random_below(bins + 2) - 1) ^ high);
    }
    return (struct trial){BINCOUNT, .operands = {in, [OUT] = new_vector(LKS_I64, bins)}};
}

/* The value of the view's type that is about x, or its neighbour on either side. */
static void set_near(const lks_array *view, int64_t i, double x, int64_t steps)
{
    if (is_float(view->type))
        set_real(view, i, x);
    else if (x < 0)
        set_bits(view, i, x > -0x1p63 ? (int64_t)x : INT64_MIN);
    else
        set_bits(view, i, x < 0x1p64 ? (uint64_t)x : UINT64_MAX);
    set_bits(view, i, get_bits(view, i) + steps);
}

/* Half the samples lie on an edge or next to one. */
struct trial histogram_trial(lks_type type, int64_t n, double lo, double hi, int64_t bins)
{
    const lks_array in = new_vector(type, n);
    for (int64_t i = 0; i < n; i++) {
        const double x = i % 2 ? reference_edge(lo, hi, bins, random_below(bins + 1))
                               : lo + (hi - lo) * (random_fraction() * 1.1 - 0.05);
        set_near(&in, i, x, random_below(3) - 1);
    }
    if (is_float(type))
        sprinkle_special_floats(in, (int)(n / 50));
    return (struct trial){HISTOGRAM, .lo = lo, .hi = hi,
                          .operands = {in, [OUT] = new_vector(LKS_I64, bins)}};
}

struct trial split_trial(struct split_types types, int64_t n, int first_bit, int bits)
{
    return (struct trial){SPLIT, .first_bit = first_bit, .bits = bits,
                          .operands = {new_bits(types.keys, n), new_bits(types.values, n),
                                       new_output(types.keys_out, n),
                                       new_output(types.values_out, n),
                                       new_output(types.offsets, (1 << bits) + 1)}};
}

static lks_array new_matrices(lks_type type, int64_t batch, int64_t rows, int64_t columns)
{
    const int64_t shape[] = {batch, rows, columns};
    const lks_array view = new_array(type, batch ? 3 : 2, shape + !batch, DENSE);
    fill_with_reals(view);
    return view;
}

struct trial matmul_trial(lks_type type, struct matmul_shape shape)
{
    return (struct trial){MATMUL, .alpha = 0.7, .beta = -0.3,
                          .operands = {new_matrices(type, shape.batch, shape.m, shape.k),
                                       new_matrices(type, shape.batch, shape.k, shape.n),
                                       new_matrices(type, shape.batch, shape.m, shape.n)}};
}

struct trial digest_trial(lks_type type, lks_type id_type, int64_t n)
{
    return (struct trial){
        DIGEST, .operands = {new_bits(type, n), new_bits(id_type, n), new_scalar(LKS_U64)}};
}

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

struct trial random_trial(enum primitive_id primitive, int64_t n)
{
    const int64_t bins = 2 + random_below(200);
    const enum scan_form form = (enum scan_form)random_below(SCAN_FORMS);
    const lks_type id_type = random_index_type();
    switch (primitive) {
    case COPY: return copy_trial(random_type(), n);
    case REDUCE: return reduce_trial(random_signature(), n);
    case SCAN: return scan_trial(random_signature(), form, n);
    case BINCOUNT: return bincount_trial(random_integer_type(), n, bins);
    case HISTOGRAM: return histogram_trial(random_type(), n, -3.3, 100.1, bins);
    case SPLIT: return random_split_trial(n);
    case MATMUL: return random_matmul_trial(n);
    default: return digest_trial(random_type(), id_type, n);
    }
}

static lks_array with_rank(lks_array view, int rank)
{
    int64_t rest = size_of(&view), step = 1;
    view.rank = rank;
    for (int axis = 0; axis < rank; axis++)
        view.shape[axis] = 1;
    for (int64_t factor = 2, axis = random_below(rank); factor < 20 && rest > 1; factor++)
        for (; rest % factor == 0; rest /= factor)
            view.shape[axis++ % rank] *= factor;
    view.shape[random_below(rank)] *= rest;
    for (int axis = rank - 1; axis >= 0; axis--) {
        view.stride[axis] = step;
        step *= view.shape[axis];
    }
    return view;
}

void rearrange(struct trial *trial, int operand, int rank, enum layout layout)
{
    const bool counts = trial->primitive == BINCOUNT || trial->primitive == HISTOGRAM;
    const bool shape_matters = trial->primitive == MATMUL || (counts && operand == OUT);
    lks_array *view = &trial->operands[operand];
    if (view->type)
        *view = new_copy(shape_matters ? *view : with_rank(*view, rank), layout);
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
