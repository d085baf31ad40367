#include "orderings.h"

bool is_ordering(enum primitive_id primitive)
{
    return primitive >= SPLIT && primitive <= TOP_K;
}

const lks_type every_width[] = {LKS_I8, LKS_U16, LKS_I32, LKS_U64};

struct split_types with_values(lks_type keys, lks_type values)
{
    return (struct split_types){keys, values, keys, values, random_index_type()};
}

struct split_types with_positions(lks_type keys)
{
    return (struct split_types){keys, 0, keys, random_index_type(), random_index_type()};
}

struct split_types positions_of(lks_type keys, lks_type positions)
{
    return (struct split_types){.keys = keys, .values_out = positions};
}

struct split_types with_anything(lks_type keys)
{
    const struct split_types choices[] = {
        {keys, .keys_out = keys}, with_positions(keys), with_values(keys, random_type())};
    return RANDOM_ENTRY(choices);
}

struct split_types without_keys_out(struct split_types types)
{
    types.keys_out = 0;
    return types;
}

static uint64_t smallest_integer(lks_type type)
{
    return is_signed_integer(type) ? sign_bit(type) : 0;
}

void set_level(const lks_array *view, int64_t i, double level)
{
    if (is_float(view->type))
        set_real(view, i, (level - 0.5) * 12);
    else
        set_bits(view, i,
                 (uint64_t)(level * 0x1p64) >> (64 - 8 * width_of(view->type)) ^
                     smallest_integer(view->type));
}

/* The mean of four uniform numbers. */
static double bell_level(void)
{
    uint64_t sum = 0;
    for (int pair = 0; pair < 2; pair++) {
        const uint64_t bits = random_bits();
        sum += (bits >> 32) + (uint32_t)bits;
    }
    return (double)sum * 0x1p-34;
}

static uint64_t random_limit(lks_type type)
{
    if (is_float(type))
        return special_float(type, (int)random_below(SPECIAL_FLOATS));
    return (random_below(2) ? sign_bit(type) : 0) + random_below(4) - 2;
}

static uint64_t random_end(lks_type type, bool largest)
{
    if (!is_float(type))
        return smallest_integer(type) - largest;
    const uint64_t bits = random_bits(), nan = special_float(type, INFINITE) | 1U << bits % 23;
    return largest ? bits | nan : bits & sign_bit(type);
}

static uint64_t close_to_zero(lks_type type)
{
    const uint64_t magnitude = random_below(300);
    if (random_below(2))
        return magnitude;
    return is_float(type) ? magnitude | sign_bit(type) : -magnitude;
}

/* Seven keys in eight share one more byte with the centre, and so on. That is no NaN. */
static uint64_t nested_round(uint64_t centre, int key_bits)
{
    int shared = 0;
    while (shared < key_bits - 8 && random_below(8))
        shared += 8;
    return (centre >> 2 ^ random_bits() >> shared) >> (64 - key_bits);
}

/* What the keys of one row have in common. */
struct motif {
    enum key_pattern pattern;
    uint64_t keys[7];
    int64_t distinct, period;
};

static uint64_t random_key(const struct motif *motif, lks_type type)
{
    const uint64_t bits = random_bits(), common = motif->keys[0];
    const int key_bits = 8 * width_of(type);
    const bool rare = bits >> 32 < UINT32_MAX / 50;
    switch (motif->pattern) {
    case CLOSE_TO_ZERO: return close_to_zero(type);
    case HEAVY_TAIL: return bits >> (63 - random_below(key_bits));
    case FEW_DISTINCT: return motif->keys[bits % motif->distinct];
    case ONE_COMMON_KEY: return rare ? random_bits() : common;
    case ONE_COMMON_PREFIX: return common ^ random_bits() >> (rare ? 0 : 64 - key_bits / 2);
    case ALL_EQUAL: return common;
    case LIMITS: return random_limit(type);
    case ALL_LARGEST: return random_end(type, true);
    case ALL_SMALLEST: return random_end(type, false);
    case MOSTLY_AT_ENDS: return rare ? random_bits() : random_end(type, bits & 1);
    case NESTED_CLUSTERS: return nested_round(common, key_bits);
    default: return bits;
    }
}

static void fill_row(const lks_array *row, enum key_pattern pattern)
{
    const int64_t n = size_of(row);
    const double step = 1 / (double)n;
    struct motif motif = {pattern, .period = 2 + random_below(n)};
    motif.distinct = 2 + random_below(COUNT_OF(motif.keys) - 1);
    FOR_EACH(key, motif.keys)
        *key = random_bits();
    for (int64_t i = 0; i < n; i++)
        switch (pattern) {
        case BELL_CURVE:
        case SOME_LIMITS: set_level(row, i, bell_level()); break;
        case RISING_KEYS:
        case NEARLY_RISING: set_level(row, i, (double)i * step); break;
        case FALLING_KEYS: set_level(row, i, (double)(n - 1 - i) * step); break;
        case SAWTOOTH: set_level(row, i, (double)(i % motif.period) / (double)motif.period); break;
        default: set_bits(row, i, random_key(&motif, row->type));
        }
    if (pattern == NEARLY_RISING)
        set_level(row, random_below(2) ? n - 1 : random_below(n), random_fraction());
    for (int64_t i = 0; pattern == SOME_LIMITS && i <= n / 30; i++)
        set_bits(row, random_below(n), random_limit(row->type));
}

static enum key_pattern random_pattern(void)
{
    return random_below(2) ? ANY_BITS : (enum key_pattern)random_below(KEY_PATTERNS);
}

void fill_keys(lks_array view, enum key_pattern pattern)
{
    const int64_t n = size_of(&view), length = view.shape[view.rank - 1];
    for (int64_t start = 0; pattern != NO_PATTERN && start < n; start += length) {
        const lks_array row = part_of(&view, start, length);
        fill_row(&row, pattern == ANY_PATTERN ? random_pattern() : pattern);
    }
}

int64_t random_k(int64_t length)
{
    if (length == 0)
        return 0;
    return 1 + random_below(length >> random_below(64 - __builtin_clzll(length)));
}

/* Type 0 gives LKS_NONE. */
static lks_array new_rows(lks_type type, struct shape shape)
{
    return type ? new_array(type, shape.rank, shape.extents, DENSE) : LKS_NONE;
}

static struct trial with_keys(enum primitive_id primitive, lks_type type, struct shape shape,
                              enum key_pattern pattern)
{
    const lks_array keys = new_rows(type, shape);
    fill_keys(keys, pattern);
    return (struct trial){primitive, .order = random_below(2) ? LKS_ASCENDING : LKS_DESCENDING,
                          .operands = {keys}};
}

struct trial sort_trial(struct split_types types, struct shape shape, enum key_pattern pattern)
{
    struct trial trial = with_keys(SORT, types.keys, shape, pattern);
    trial.operands[VALUES] = new_rows(types.values, shape);
    trial.operands[KEYS_OUT] = new_rows(types.keys_out, shape);
    trial.operands[VALUES_OUT] = new_rows(types.values_out, shape);
    fill_with_bits(trial.operands[VALUES]);
    return trial;
}

struct trial top_k_trial(lks_type type, struct shape shape, int64_t k, enum key_pattern pattern)
{
    struct trial trial = with_keys(TOP_K, type, shape, pattern);
    shape.extents[shape.rank - 1] = k;
    trial.operands[OUT] = new_rows(type, shape);
    trial.operands[INDICES] = new_rows(random_index_type(), shape);
    return trial;
}

void make_agree(lks_array row, unsigned bytes)
{
    uint64_t mask = is_float(row.type) && random_below(2) ? sign_bit(row.type) : 0;
    for (int byte = 0; byte < 8; byte++)
        mask |= (uint64_t)(bytes >> byte & 1) * 0xff << 8 * byte;
    const uint64_t common = random_bits() & mask;
    /* With the top bit of its exponent clear, a float is no NaN. */
    const uint64_t allowed = is_float(row.type) ? ~(sign_bit(row.type) >> 1) : UINT64_MAX;
    for (int64_t i = 0, n = size_of(&row); i < n; i++)
        set_bits(&row, i, (common | (random_bits() & ~mask)) & allowed);
}

struct trial in_order(struct trial trial, lks_order order)
{
    trial.order = order;
    return trial;
}

struct trial placed(struct trial trial, enum placement placement)
{
    for (int i = KEYS; i <= VALUES; i++)
        if (placement >> i & 1 && trial.operands[i].type && trial.operands[KEYS_OUT + i].type)
            trial.operands[KEYS_OUT + i] = trial.operands[i];
    return trial;
}

struct trial placed_anyhow(struct trial trial)
{
    for (int i = 0; i < OPERANDS; i++)
        if (random_below(2))
            rearrange(&trial, i, 1, MISALIGNED);
    return trial.primitive == SORT ? placed(trial, (enum placement)random_below(PLACEMENTS))
                                   : trial;
}
