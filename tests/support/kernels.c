#include "kernels.h"

#include "reference.h"

#include <stdio.h>

/* Volatile, so that the leak check finds them. */
static lks_kernel *volatile kernels[256];

const lks_kernel *new_kernel(const lks_kernel_source *source)
{
    static int count;
    lks_kernel *kernel;
    ASSERT_OK(lks_kernel_create(source, &kernel));
    cr_assert_lt(count, COUNT_OF(kernels));
    return kernels[count++] = kernel;
}

void add_input(struct kernel_trial *trial, lks_array view)
{
    trial->arguments[trial->count++] = view;
}

lks_array add_output(struct kernel_trial *trial, lks_array view)
{
    trial->arguments[trial->count] = view;
    return trial->expected[trial->count++] = new_unmirrored_copy(view);
}

void add_reduced(struct kernel_trial *trial, struct signature signature, lks_array terms,
                 struct shape shape)
{
    lks_array out = new_results(signature, shape_without(shape, trial->axes));
    if (random_below(2))
        out = new_copy(out, (enum layout)random_below(LAYOUTS));
    reference_reduce_axes(signature.op, new_unmirrored_copy(broadcast_to(terms, shape)),
                          trial->axes, add_output(trial, out));
}

static enum memory resolved(enum memory memory)
{
    return memory != NATIVE ? memory : uses_gpu() ? DEVICE : HOST;
}

struct kernel_trial load_kernel(const struct kernel_trial *trial)
{
    struct kernel_trial loaded = *trial;
    char *mirror = load_mirror(resolved(trial->memory));
    for (int i = 0; i < trial->count; i++)
        loaded.arguments[i] = in_mirror(mirror, trial->arguments[i]);
    return loaded;
}

lks_status run_kernel(const struct kernel_trial *loaded)
{
    return lks_kernel_run(loaded->context, loaded->kernel, loaded->axes, loaded->count,
                          loaded->arguments);
}

static const char *describe(const struct kernel_trial *trial)
{
    static char text[1 << 12];
    FILE *out = fmemopen(text, sizeof text - 1, "w");
    cr_assert(out);
    (void)fprintf(out, "axes %#x; extents and strides:", trial->axes);
    for (const lks_array *view = trial->arguments; view < trial->arguments + trial->count; view++) {
        (void)fprintf(out, " %s(", lks_type_name(view->type));
        for (int axis = 0; axis < view->rank; axis++)
            (void)fprintf(out, " %" PRId64 ":%" PRId64, view->shape[axis], view->stride[axis]);
        (void)fputs(" )", out);
    }
    (void)fclose(out);
    return text;
}

void assert_kernel_outputs(const struct kernel_trial *trial)
{
    char *mirror = fetch_mirror(resolved(trial->memory));
    for (int i = 0; i < trial->count; i++) {
        const lks_array seen = in_mirror(mirror, trial->arguments[i]),
                        *expected = &trial->expected[i];
        if (!expected->type)
            continue;
        const int64_t at = first_difference(&seen, expected);
        if (at >= 0)
            cr_assert_fail("element %" PRId64 " of argument %d is %#" PRIx64 " instead of %#" PRIx64
                           "; %s",
                           at, i, get_bits(&seen, offset_of(&seen, at)), get_bits(expected, at),
                           describe(trial));
        copy_elements(&trial->arguments[i], &seen);
    }
    const int64_t byte = first_change(mirror);
    if (byte >= 0)
        cr_assert_fail("a stray write to byte %" PRId64 "; %s", byte, describe(trial));
}

void check_kernel(const struct kernel_trial *trial)
{
    static const int threads[] = {1, 2, 3, 7};
    ASSERT_OK(lks_context_set_threads(trial->context, RANDOM_ENTRY(threads)));
    const struct kernel_trial loaded = load_kernel(trial);
    if (run_kernel(&loaded) != LKS_OK)
        cr_assert_fail("%s; %s", lks_last_error(), describe(trial));
    assert_kernel_outputs(trial);
    clear_arena();
}

struct shape random_shape(int exponent)
{
    struct shape shape = {.rank = (int)random_below(random_below(2) ? 3 : 6)};
    int left = exponent - (int)random_below(exponent / 2);
    const int64_t start = random_below(LKS_MAX_RANK);
    for (int i = 0; i < shape.rank; i++) {
        const int bits = i == shape.rank - 1 ? left : (int)random_below(left + 1);
        const int64_t top = (int64_t)1 << bits;
        shape.extents[(start + i) % shape.rank] = random_below(40) == 0 ? 0
                                                  : random_below(4) == 0
                                                      ? top
                                                      : top / 2 + 1 + random_below(top);
        left -= bits;
    }
    /* A rank of 0 would only cost another compilation. */
    return shape.rank > 0 ? shape : (struct shape){1, {1}};
}

lks_array random_array(lks_op op, lks_type type, struct shape shape)
{
    const lks_array dense = new_array(type, shape.rank, shape.extents, DENSE);
    fill_for(op, dense);
    return random_below(3) == 0 ? dense : new_copy(dense, (enum layout)random_below(LAYOUTS));
}

struct shape random_narrowing(struct shape shape)
{
    struct shape narrow = {.rank = 1 + (int)random_below(shape.rank)};
    for (int axis = 0; axis < narrow.rank; axis++)
        narrow.extents[axis] =
            random_below(3) == 0 ? 1 : shape.extents[shape.rank - narrow.rank + axis];
    return narrow;
}

lks_array broadcast_to(lks_array view, struct shape shape)
{
    lks_array wide = {view.data, view.type, shape.rank, {0}, {0}};
    for (int axis = 0, own = view.rank - shape.rank; axis < shape.rank; axis++, own++) {
        wide.shape[axis] = shape.extents[axis];
        wide.stride[axis] = own >= 0 && view.shape[own] > 1 ? view.stride[own] : 0;
    }
    return wide;
}

struct shape shape_without(struct shape shape, uint32_t axes)
{
    struct shape kept = {0};
    for (int axis = 0; axis < shape.rank; axis++)
        if (!(axes >> axis & 1))
            kept.extents[kept.rank++] = shape.extents[axis];
    return kept;
}
