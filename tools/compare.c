/* lockstep compare */
#include "backends.h"
#include "command.h"
#include "message.h"
#include "npy.h"
#include "number.h"

#include <stdlib.h>
#include <string.h>

static struct option ulps_option = {
    .name = "ulps",
    .takes = INTEGER,
    .placeholder = "N",
    .help = "succeed if no element is more than N ulps off",
    .most = INT64_MAX,
};

/* A vector may stand for any shape, as what `join` gives does. */
static bool are_comparable(const struct array *arrays, const char *const *names)
{
    const lks_array *a = &arrays[0].view, *b = &arrays[1].view;
    if (arrays[0].dtype != arrays[1].dtype)
        return FAIL("%s holds %s, and %s %s", names[0], arrays[0].dtype->name, names[1],
                    arrays[1].dtype->name);
    const bool same_shape = a->rank == b->rank && memcmp(a->shape, b->shape, sizeof a->shape) == 0;
    return same_shape || (arrays[0].count == arrays[1].count && (a->rank <= 1 || b->rank <= 1)) ||
           FAIL("%s has shape %s, and %s %s", names[0], format_shape(a).text, names[1],
                format_shape(b).text);
}

/* The indices of a logical position, as the shape of a view. */
static lks_array indices_of(const lks_array *view, int64_t position)
{
    lks_array indices = {.rank = view->rank};
    for (int axis = view->rank - 1; axis >= 0; position /= view->shape[axis--])
        indices.shape[axis] = position % view->shape[axis];
    return indices;
}

static void print_element(const struct array *array, const char *name, int64_t position)
{
    const lks_array indices = indices_of(&array->view, position);
    int64_t index = 0;
    for (int axis = 0; axis < indices.rank; axis++)
        index += indices.shape[axis] * array->view.stride[axis];
    printf("  %s: %s (0x%0*" PRIx64 ")\n", name, format_element(array, index).text,
           2 * (int)lks_type_size(array->view.type), array_unsigned_at(array, index));
}

static void print_difference(const struct array *arrays, const char *const *names,
                             const lks_difference *difference)
{
    const lks_array *shaped = &arrays[arrays[1].view.rank > arrays[0].view.rank].view;
    const lks_array indices = indices_of(shaped, difference->first);
    printf("%" PRId64 " of %" PRId64 " elements differ%s. The first is element %" PRId64 "%s%s:\n",
           difference->count, arrays->count, difference->count == 1 ? "s" : "", difference->first,
           shaped->rank > 1 ? ", at " : "", shaped->rank > 1 ? format_shape(&indices).text : "");
    for (int i = 0; i < 2; i++)
        print_element(&arrays[i], names[i], difference->first);
    if (arrays->dtype->kind == FLOATING && difference->max_ulps == UINT64_MAX)
        puts("The largest error is a NaN against a number.");
    else
        printf("The largest error in ulps is %" PRIu64 ", and the largest absolute one %s.\n",
               difference->max_ulps, format_float(difference->max_absolute, LKS_F64).text);
}

static int compare_arrays(lks_context *context, const struct array *arrays,
                          const char *const *names)
{
    lks_difference difference;
    if (!are_comparable(arrays, names) ||
        !succeeded(lks_compare(context, arrays[0].view, arrays[1].view, &difference)))
        return EXIT_TROUBLE;
    if (difference.count == 0) {
        printf("0 of %" PRId64 " elements differ.\n", arrays->count);
        return EXIT_SUCCESS;
    }
    print_difference(arrays, names, &difference);
    return difference.max_ulps <= (uint64_t)ulps_option.integer ? EXIT_SUCCESS : EXIT_DIFFERENT;
}

static int compare(const char *const *paths)
{
    const char *const names[] = {npy_name(paths[0]), npy_name(paths[1])};
    struct array arrays[2] = {0};
    lks_context *context;
    int code = EXIT_TROUBLE;
    if (open_chosen_backend(&context) == EXIT_SUCCESS && npy_load(paths[0], &arrays[0]) &&
        npy_load(paths[1], &arrays[1]))
        code = compare_arrays(context, arrays, names);
    array_free(&arrays[0]);
    array_free(&arrays[1]);
    lks_context_destroy(context);
    return code;
}

const struct command compare_command = {
    .name = "compare",
    .operands = "A.npy B.npy",
    .files = 2,
    .summary = "Compare two arrays bit for bit, and measure their errors in ulps",
    .details = "The arrays have one type and shape, but either may be a vector of as many\n"
               "elements. Two NaNs do not differ, and -0 is one ulp from +0.\n"
               "The exit code is 0 if they agree, 1 if they differ, and 2 for trouble.",
    .options = OPTIONS(&ulps_option),
    .run = compare,
    .untraced = true,
    .compares = true,
};
