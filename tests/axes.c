/* Reductions over axes and scans along one: each line is an array of its own. */
#include "support/inputs.h"

static struct shape matrix(int64_t rows, int64_t columns)
{
    return (struct shape){2, {rows, columns}};
}

enum { DOWN_COLUMNS = 1, ALONG_ROWS = 2 };

static void check_laid_out(struct trial trial, enum layout in, enum layout out)
{
    if (in != DENSE)
        rearrange(&trial, IN, 1, in);
    if (out != DENSE)
        rearrange(&trial, OUT, 1, out);
    check(in == out ? maybe_in_place(trial) : trial);
}

/* Half of the times, no line is aligned. */
static void check_lines(enum primitive_id primitive, struct signature signature, struct shape shape,
                        uint32_t axes)
{
    const enum layout layout = random_below(2) ? DENSE : MISALIGNED;
    check_laid_out(axes_trial(primitive, signature, shape, axes), layout, layout);
}

/* An extent, or a neighbour of it. */
static int64_t about(int64_t extent)
{
    return extent - 1 + random_below(3);
}

static void check_rows(enum primitive_id primitive, enum family family)
{
    static const int64_t shapes[][2] = {{300, 2},  {70, 8},   {33, 32},
                                        {33, 128}, {5, 1024}, {3, 5000}};
    FOR_EACH_SIGNATURE(signature, family)
        FOR_EACH(shape, shapes)
            check_lines(primitive, signature, matrix((*shape)[0], about((*shape)[1])), ALONG_ROWS);
}

TEST_REDUCE_FAMILIES(reduce_axes, rows, check_rows, REDUCE_AXES)
TEST_SCAN_FAMILIES(scan_axis, rows, check_rows, SCAN_AXIS)

static void check_columns(enum primitive_id primitive, enum family family)
{
    static const int64_t shapes[][2] = {{2, 300},  {8, 64},   {32, 32},
                                        {256, 16}, {100, 70}, {4096, 3}};
    FOR_EACH_SIGNATURE(signature, family)
        FOR_EACH(shape, shapes) {
            const int64_t rows = about((*shape)[0]);
            check_lines(primitive, signature, matrix(rows, about((*shape)[1])), DOWN_COLUMNS);
        }
}

TEST_REDUCE_FAMILIES(reduce_axes, columns, check_columns, REDUCE_AXES)
TEST_SCAN_FAMILIES(scan_axis, columns, check_columns, SCAN_AXIS)

/* A float sum, on which the order shows, or else any signature. */
static struct signature telling_signature(enum primitive_id primitive)
{
    if (random_below(2))
        return RANDOM_ENTRY(float_sums);
    return random_signature(primitive == SCAN_AXIS ? SCAN_OPERATORS : ALL_OPERATORS);
}

#define TEST_BOTH(name, function)                                                                  \
    Test(reduce_axes, name)                                                                        \
    {                                                                                              \
        function(REDUCE_AXES);                                                                     \
    }                                                                                              \
    Test(scan_axis, name)                                                                          \
    {                                                                                              \
        function(SCAN_AXIS);                                                                       \
    }

static void check_row_lengths(enum primitive_id primitive)
{
    static const int64_t counts[] = {2, 31, 32, 33, 67};
    FOR_EACH_SIZE(length, uses_gpu() ? 20 : 17) {
        const int64_t count = length > 2100 ? 2 + random_below(2) : RANDOM_ENTRY(counts);
        check_lines(primitive, RANDOM_ENTRY(float_sums), matrix(count, length), ALONG_ROWS);
    }
    for (int64_t length = 1; length <= 140; length++)
        check_lines(primitive, telling_signature(primitive), matrix(37, length), ALONG_ROWS);
}

TEST_BOTH(rows_of_boundary_lengths, check_row_lengths)

static void check_column_widths(enum primitive_id primitive)
{
    static const int64_t heights[] = {8, 32, 256, 8192};
    for (int64_t width = 1; width <= 257; width = width < 34 ? width + 1 : next_size(width))
        FOR_EACH(height, heights)
            if (*height * width <= (uses_gpu() ? 1 << 21 : 1 << 16)) {
                const struct shape shape = matrix(about(*height), width);
                check_lines(primitive, telling_signature(primitive), shape, DOWN_COLUMNS);
            }
}

TEST_BOTH(columns_of_every_width, check_column_widths)

/* A GPU scans these in several batches, by blocks that are wider than they are tall. */
Test(scan_axis, many_columns_that_are_not_aligned)
{
    require_gpu_backend();
    static const int64_t shapes[][2] = {
        {700, 1101}, {150, 2101}, {400, 3001}, {300, 9001}, {1500, 20001}};
    FOR_EACH(shape, shapes)
        check_lines(SCAN_AXIS, RANDOM_ENTRY(float_sums), matrix((*shape)[0], (*shape)[1]),
                    DOWN_COLUMNS);
}

/* A GPU gives each of these a warp. The last block has a warp to spare. */
Test(reduce_axes, many_rows_of_a_few_tiles)
{
    require_gpu_backend();
    check_lines(REDUCE_AXES, float_sums[0], matrix(11001, 2600), ALONG_ROWS);
}

/* On a GPU, more warps take part in this than run at once. */
Test(reduce_axes, all_of_a_large_transposed_matrix)
{
    require_gpu_backend();
    const struct signature signature = RANDOM_ENTRY(float_sums);
    check_laid_out(
        axes_trial(REDUCE_AXES, signature, matrix(3001, 2999), DOWN_COLUMNS | ALONG_ROWS),
        COLUMN_MAJOR, DENSE);
}

static void check_column_heights(enum primitive_id primitive)
{
    FOR_EACH_SIZE(height, uses_gpu() ? 16 : 13) {
        const struct shape shape = matrix(height, 2 + random_below(40));
        check_lines(primitive, RANDOM_ENTRY(float_sums), shape, DOWN_COLUMNS);
    }
    for (int64_t height = 1; height <= 20; height++)
        check_lines(primitive, telling_signature(primitive), matrix(height, 1100), DOWN_COLUMNS);
}

TEST_BOTH(columns_of_boundary_heights, check_column_heights)

/* Few long lines and many short ones, which threads and blocks share out in other ways. */
static void check_tall_and_wide(enum primitive_id primitive, enum family family)
{
    static const int64_t narrow[] = {2, 3, 5, 17, 33, 300};
    for (int round = 0; round < (uses_gpu() ? 16 : 4); round++) {
        const struct signature signature =
            family == SUMS ? RANDOM_ENTRY(float_sums) : random_signature(family);
        const bool long_lines = round & 1;
        const int64_t few = long_lines || family & SCAN_OPERATORS ? RANDOM_ENTRY(narrow) : 100;
        const int64_t many = ragged_size(uses_gpu() ? 21 : 17) / few;
        const int64_t count = long_lines ? few : many, length = long_lines ? many : few;
        if (round & 2)
            check_lines(primitive, signature, matrix(count, length), ALONG_ROWS);
        else
            check_lines(primitive, signature, matrix(length, count), DOWN_COLUMNS);
    }
}

TEST_REDUCE_FAMILIES(reduce_axes, tall_and_wide, check_tall_and_wide, REDUCE_AXES)
TEST_SCAN_FAMILIES(scan_axis, tall_and_wide, check_tall_and_wide, SCAN_AXIS)

static enum layout random_layout(void)
{
    return (enum layout)random_below(LAYOUTS);
}

/* Each subset of the axes, or for a scan each axis. */
#define FOR_EACH_AXES(axes, primitive, rank)                                                       \
    for (uint32_t axes = (primitive) == SCAN_AXIS; (axes) < 1U << (rank);                          \
         (axes) += (primitive) == SCAN_AXIS ? (axes) : 1)

/* Of `least` at least, and small enough for the rank. */
static struct shape small_shape(int rank, int64_t least)
{
    static const int64_t choices[LKS_MAX_RANK + 1] = {1, 200, 70, 20, 9, 5, 3, 2, 2};
    struct shape shape = {.rank = rank};
    for (int axis = 0; axis < rank; axis++)
        shape.extents[axis] = least + random_below(choices[rank]);
    return shape;
}

static void check_all_axes(enum primitive_id primitive)
{
    for (int rank = 0; rank <= 5; rank++)
        FOR_EACH_AXES(axes, primitive, rank)
            FOR_EACH_LAYOUT(layout) {
                const struct shape shape = small_shape(rank, 1);
                const struct trial trial =
                    axes_trial(primitive, telling_signature(primitive), shape, axes);
                check_laid_out(trial, layout, random_below(2) ? layout : random_layout());
            }
}

TEST_BOTH(every_choice_of_axes_in_every_layout, check_all_axes)

static void check_highest_rank(enum primitive_id primitive)
{
    FOR_EACH_AXES(axes, primitive, LKS_MAX_RANK) {
        const struct shape shape = small_shape(LKS_MAX_RANK, axes % 7 == 1 ? 2 : 1);
        check_laid_out(axes_trial(primitive, telling_signature(primitive), shape, axes), SCRAMBLED,
                       SCRAMBLED);
    }
}

TEST_BOTH(the_highest_rank, check_highest_rank)

static void check_extents_of_0_and_1(enum primitive_id primitive)
{
    static const int64_t extents[] = {0, 1, 5};
    for (int i = 0; i < 27; i++)
        FOR_EACH_AXES(axes, primitive, 3) {
            const struct shape shape = {3, {extents[i % 3], extents[i / 3 % 3], extents[i / 9]}};
            const struct trial trial =
                axes_trial(primitive, telling_signature(primitive), shape, axes);
            check_laid_out(trial, random_layout(), DENSE);
        }
}

TEST_BOTH(extents_of_0_and_1, check_extents_of_0_and_1)

Test(reduce_axes, lines_of_no_elements_give_each_operators_empty_value)
{
    FOR_EACH_SIGNATURE(signature, ALL_OPERATORS) {
        check(axes_trial(REDUCE_AXES, signature, matrix(70, 0), ALONG_ROWS));
        check(axes_trial(REDUCE_AXES, signature, matrix(0, 3), DOWN_COLUMNS));
    }
}

static void check_broadcast(enum primitive_id primitive)
{
    FOR_EACH_AXES(axes, primitive, 3)
        for (int repeated = 1; repeated < 8; repeated++) {
            const struct shape shape = {3, {7, 40, 67}};
            struct trial trial = axes_trial(primitive, telling_signature(primitive), shape, axes);
            for (int axis = 0; axis < 3; axis++)
                trial.operands[IN].stride[axis] *= !(repeated >> axis & 1);
            check(trial);
        }
}

TEST_BOTH(broadcast_inputs, check_broadcast)

static void check_interiors(enum primitive_id primitive)
{
    static const struct shape shapes[] = {{2, {128, 256}},   {2, {30, 1031}},   {2, {3000, 7}},
                                          {2, {3, 9000}},    {3, {16, 32, 64}}, {3, {29, 31, 37}},
                                          {3, {5, 300, 3}},  {3, {70, 100, 3}}, {2, {2, 35001}},
                                          {3, {2, 33001, 2}}};
    FOR_EACH(shape, shapes)
        FOR_EACH_AXES(axes, primitive, shape->rank)
            if (axes) {
                const struct trial trial =
                    axes_trial(primitive, telling_signature(primitive), *shape, axes);
                check_laid_out(trial, INTERIOR, random_below(2) ? INTERIOR : DENSE);
            }
}

TEST_BOTH(interiors_of_arrays_with_halos, check_interiors)

static void check_large_views(enum primitive_id primitive)
{
    const struct shape shape = {3, {uses_gpu() ? 131 : 19, 67, 129}};
    FOR_EACH_AXES(axes, primitive, 3)
        for (int round = 0; round < (uses_gpu() ? 6 : 2) && axes; round++)
            check_laid_out(axes_trial(primitive, telling_signature(primitive), shape, axes),
                           round ? SCRAMBLED : INTERIOR, random_layout());
}

TEST_BOTH(large_views, check_large_views)

static void check_seatings(enum primitive_id primitive, enum family family)
{
    require_gpu_backend();
    static const enum layout layouts[] = {MISALIGNED, INTERIOR, REVERSED};
    FOR_EACH(shape, seating_shapes)
        for (uint32_t axes = 1; axes < 1U << shape->rank; axes++) {
            struct signature signature;
            do
                signature = random_signature(family);
            while (width_of(signature.in) < 4);
            check_laid_out(axes_trial(primitive, signature, *shape, axes), RANDOM_ENTRY(layouts),
                           DENSE);
        }
}

TEST_FAMILY(reduce_axes, many_shapes_by_argmin_and_argmax, check_seatings, REDUCE_AXES,
            ARG_EXTREMES)
TEST_FAMILY(reduce_axes, many_shapes_by_other_operators, check_seatings, REDUCE_AXES,
            SCAN_OPERATORS | TRUTHS)

/* A partial keeps its last axis. */
static lks_array flattened(const struct trial *trial)
{
    const lks_array *out = &trial->operands[OUT];
    if (trial->op != LKS_SUM_PARTIAL)
        return part_of(out, 0, size_of(out));
    return lks_matrix(out->data, out->type, size_of(out) / LKS_PARTIAL_WORDS, LKS_PARTIAL_WORDS);
}

/* Without its extents of 1, and with a new one in front. */
static lks_array regrouped(const lks_array *out)
{
    lks_array view = {out->data, out->type, 1, {1}, {0}};
    for (int axis = 0; axis < out->rank; axis++)
        if (out->shape[axis] != 1) {
            view.shape[view.rank] = out->shape[axis];
            view.stride[view.rank++] = out->stride[axis];
        }
    return view;
}

static void check_output_shapes(enum primitive_id primitive)
{
    const struct shape shape = {4, {6, 1, 35, 9}};
    FOR_EACH_AXES(axes, primitive, shape.rank)
        FOR_EACH_LAYOUT(layout) {
            struct trial trial = axes_trial(primitive, telling_signature(primitive), shape, axes);
            trial.operands[OUT] =
                random_below(2) ? flattened(&trial) : regrouped(&trial.operands[OUT]);
            rearrange(&trial, IN, 1, random_layout());
            rearrange(&trial, OUT, 1, layout);
            check(trial);
        }
}

TEST_BOTH(outputs_may_be_flat_or_differ_by_extents_of_1, check_output_shapes)

Test(reduce_axes, partials_of_several_axes_may_form_a_vector)
{
    const struct signature partial = {LKS_SUM_PARTIAL, LKS_F32, LKS_I64};
    struct trial trial = axes_trial(REDUCE_AXES, partial, (struct shape){3, {6, 35, 9}}, 2);
    trial.operands[OUT] = flattened(&trial);
    check(trial);
}

static void check_special_floats(enum primitive_id primitive)
{
    static const int64_t lengths[] = {1, 3, 20, 150, 2100};
    FOR_EACH_SIGNATURE(signature, primitive == SCAN_AXIS ? SCAN_OPERATORS : ALL_OPERATORS)
        for (int round = 0; round < 4 * COUNT_OF(lengths) && is_float(signature.in); round++) {
            const int64_t length = lengths[round / 4], count = length > 200 ? 5 : 40;
            const struct trial trial =
                round % 2 ? axes_trial(primitive, signature, matrix(count, length), ALONG_ROWS)
                          : axes_trial(primitive, signature, matrix(length, count), DOWN_COLUMNS);
            if (round & 2)
                fill_with(trial.operands[IN], special_float(signature.in, ZERO + 1));
            sprinkle_special_floats(trial.operands[IN], (int)count);
            check(trial);
        }
}

TEST_BOTH(special_floats, check_special_floats)

Test(scan_axis, may_transpose_in_place)
{
    for (uint32_t axes = DOWN_COLUMNS; axes <= ALONG_ROWS; axes++) {
        struct trial trial = axes_trial(SCAN_AXIS, float_sums[0], matrix(150, 150), axes);
        trial.operands[OUT] = lks_transpose(trial.operands[IN], 0, 1);
        check(trial);
    }
}
