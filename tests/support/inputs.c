#include "inputs.h"

#include "reference.h"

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

static lks_array new_operands_of(struct signature signature, int64_t n)
{
    const lks_array view = new_vector(signature.in, n);
    fill_for(signature.op, view);
    return view;
}

/* Where the words of partials find no axis left, the others are merged. */
lks_array new_results(struct signature signature, struct shape shape)
{
    if (signature.op == LKS_SUM_PARTIAL) {
        for (bool full = shape.rank == LKS_MAX_RANK; full && shape.rank > 1;)
            shape.extents[0] *= shape.extents[--shape.rank];
        shape.extents[shape.rank++] = LKS_PARTIAL_WORDS;
    }
    return new_array(signature.out, shape.rank, shape.extents, DENSE);
}

static lks_scan_kind random_kind(void)
{
    return random_below(2) ? LKS_INCLUSIVE : LKS_EXCLUSIVE;
}

struct trial copy_trial(lks_type type, int64_t n)
{
    return (struct trial){COPY, .operands = {new_bits(type, n), [OUT] = new_vector(type, n)}};
}

struct trial reduce_trial(struct signature signature, int64_t n)
{
    return (struct trial){
        REDUCE, .op = signature.op,
        .operands = {new_operands_of(signature, n), [OUT] =
                                                        new_results(signature, (struct shape){0})}};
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

const struct shape seating_shapes[12] = {
    {2, {200000, 7}},  {2, {5000, 230}},   {2, {250, 9000}},    {2, {20, 70000}},
    {2, {40, 700}},    {2, {4500, 1100}},  {2, {1100, 6000}},   {3, {9000, 40, 3}},
    {3, {33, 50, 70}}, {3, {40, 3, 9000}}, {3, {40, 300, 500}}, {4, {33, 33, 33, 33}},
};

struct trial axes_trial(enum primitive_id primitive, struct signature signature, struct shape shape,
                        uint32_t axes)
{
    const lks_array in = new_array(signature.in, shape.rank, shape.extents, DENSE);
    const int64_t n = size_of(&in), length = size_along(&in, axes);
    const lks_array rows = new_unmirrored(in.type, n), lines = with_axes_last(&in, axes);
    for (int64_t start = 0; start < n; start += length)
        fill_for(signature.op, part_of(&rows, start, length));
    copy_elements(&rows, &lines);

    if (primitive == SCAN_AXIS)
        return (struct trial){
            SCAN_AXIS, signature.op, random_kind(), .axis = __builtin_ctz(axes),
            .operands = {in, [OUT] = new_array(signature.out, in.rank, in.shape, DENSE)}};
    shape.rank -= __builtin_popcount(axes);
    memcpy(shape.extents, lines.shape, sizeof shape.extents);
    return (struct trial){REDUCE_AXES, signature.op, .axes = axes,
                          .operands = {in, [OUT] = new_results(signature, shape)}};
}

struct segments new_segments(int64_t count)
{
    const lks_array lengths = new_unmirrored(LKS_I64, count);
    fill_with(lengths, 0);
    struct segments segments = {count, lengths.data, .index_type = random_index_type()};
    segments.before = random_below(2) ? random_below(70) : 0;
    segments.after = random_below(2) ? random_below(70) : 0;
    return segments;
}

struct segments random_segments(int64_t n, int64_t longest)
{
    struct segments segments = new_segments(0);
    segments.before = segments.before < n / 4 ? segments.before : 0;
    segments.after = segments.after < n / 4 ? segments.after : 0;
    segments.lengths = new_unmirrored(LKS_I64, n + 1).data;
    const int scales = 64 - __builtin_clzll(longest);
    int64_t left = n - segments.before - segments.after;
    do {
        const int64_t length = random_below((longest >> random_below(scales)) + 1);
        const bool last = length > left || segments.count == n;
        left -= segments.lengths[segments.count++] = last ? left : length;
    } while (left > 0);
    return segments;
}

struct trial segments_trial(enum primitive_id primitive, struct signature signature,
                            struct segments segments)
{
    const bool by_parents = primitive == REDUCE_PARENTS;
    if (by_parents)
        segments.before = segments.after = 0;
    int64_t n = segments.before + segments.after;
    for (int64_t i = 0; i < segments.count; i++)
        n += segments.lengths[i];

    const lks_array in = new_vector(signature.in, n);
    const lks_array cuts = new_vector(segments.index_type, by_parents ? n : segments.count + 1);
    int64_t start = segments.before;
    for (int64_t i = 0; i < segments.count; start += segments.lengths[i++]) {
        fill_for(signature.op, part_of(&in, start, segments.lengths[i]));
        if (by_parents)
            fill_with(part_of(&cuts, start, segments.lengths[i]), i);
        else
            set_bits(&cuts, i, start);
    }
    if (!by_parents)
        set_bits(&cuts, segments.count, start);

    if (primitive == SCAN_SEGMENTS)
        return (struct trial){primitive, signature.op, random_kind(),
                              .operands = {in, cuts, [OUT] = new_bits(signature.out, n)}};
    return (struct trial){
        primitive, signature.op,
        .operands = {in,
                     cuts, [OUT] = new_results(signature, (struct shape){1, {segments.count}})}};
}

struct trial dot_trial(struct signature signature, lks_type y_type, int64_t n)
{
    const lks_array x = new_operands_of(signature, n);
    const lks_array y = new_operands_of((struct signature){LKS_PROD, y_type, y_type}, n);
    return (struct trial){DOT, signature.op,
                          .operands = {x, y, [OUT] = new_results(signature, (struct shape){0})}};
}

/* Each partial is a multiple of that of a few floats. */
struct trial round_trial(lks_type type, int64_t count)
{
    const lks_array words = new_array(LKS_I64, 2, (int64_t[]){count, LKS_PARTIAL_WORDS}, DENSE);
    for (int64_t i = 0; i < count; i++) {
        double room[5];
        const lks_array terms = lks_vector(room, random_float_type(), 5);
        fill_for(LKS_SUM_EXACT, terms);
        sprinkle_special_floats(terms, random_below(8) == 0 ? 2 : 0);
        int64_t *partial = (int64_t *)words.data + i * LKS_PARTIAL_WORDS;
        reference_partial(terms, partial);
        const int64_t copies = 1 + random_below((int64_t)1 << random_below(32));
        for (int word = 0; word < LKS_PARTIAL_WORDS; word++)
            partial[word] *= copies;
    }
    return (struct trial){ROUND_PARTIAL, .operands = {words, [OUT] = new_vector(type, count)}};
}

static lks_array new_mask(lks_type type, int64_t n, double fraction)
{
    const lks_array mask = new_vector(type, n);
    fill_mask(mask, fraction);
    return mask;
}

struct trial nonzero_trial(lks_type type, lks_type index_type, int64_t n, double fraction)
{
    return (struct trial){
        NONZERO, .operands = {new_mask(type, n, fraction), [OUT] = new_vector(index_type, n),
                              new_scalar(LKS_I64)}};
}

struct trial select_trial(lks_type type, lks_type mask_type, int64_t n, double fraction)
{
    return (struct trial){
        SELECT, .operands = {new_bits(type, n),
                             new_mask(mask_type, n, fraction), [OUT] = new_vector(type, n),
                             new_scalar(LKS_I64)}};
}

struct trial gather_trial(lks_type type, struct shape shape, lks_type index_type, int64_t count)
{
    const lks_array in = new_array(type, shape.rank, shape.extents, DENSE);
    const lks_array indices = new_vector(index_type, count);
    fill_with_bits(in);
    for (int64_t i = 0; i < count; i++)
        set_bits(&indices, i, i == count / 2 ? in.shape[0] - 1 : random_below(in.shape[0]));
    return (struct trial){
        GATHER, .operands = {in, indices, [OUT] = new_vector(type, count * size_along(&in, ~1U))}};
}

struct trial split_trial(struct split_types types, int64_t n, int first_bit, int bits)
{
    return (struct trial){
        SPLIT, .first_bit = first_bit, .bits = bits,
        .operands = {new_bits(types.keys, n),
                     new_bits(types.values, n), [KEYS_OUT] = new_output(types.keys_out, n),
                     new_output(types.values_out, n), new_output(types.offsets, (1 << bits) + 1)}};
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
                                       [C] = new_matrices(type, shape.batch, shape.m, shape.n)}};
}

struct trial digest_trial(lks_type type, lks_type id_type, int64_t n)
{
    return (struct trial){
        DIGEST, .operands = {new_bits(type, n), new_bits(id_type, n), [OUT] = new_scalar(LKS_U64)}};
}
