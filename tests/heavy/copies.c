#include "copies.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

void start_in_turn(void)
{
    require_heavy();
    if (backend_is("verify"))
        cr_skip_test("each backend's own configuration covers this, in a third of the memory");
    const int program = open("/proc/self/exe", O_RDONLY);
    cr_assert(program >= 0 && flock(program, LOCK_EX) == 0);
}

void require_room(int64_t bytes)
{
    void *room = NULL;
    if (uses_gpu() ? lks_alloc(NULL, bytes, &room) != LKS_OK
                   : bytes > sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE))
        cr_skip_test("it needs %" PRId64 " GiB of memory", (bytes >> 30) + 1);
    ASSERT_OK(lks_free(NULL, room));
}

lks_array new_native(lks_type type, int64_t rows, int64_t length)
{
    if (!type)
        return LKS_NONE;
    void *data;
    ASSERT_OK(lks_alloc(NULL, rows * length * width_of(type), &data));
    return lks_matrix(data, type, rows, length);
}

void free_operands(const struct trial *trial)
{
    for (int i = 0; i < OPERANDS; i++)
        if (i < OUT || trial->operands[i].data != trial->operands[i - OUT].data)
            ASSERT_OK(lks_free(NULL, trial->operands[i].data));
    clear_arena();
}

lks_array stretches_of(const lks_array *view, int64_t start, int64_t copies, int64_t length)
{
    return lks_matrix(part_of(view, start, length).data, view->type, copies, length);
}

void fill_with_copies(const lks_array *view, lks_array pattern)
{
    const int64_t length = pattern.shape[0], copies = size_of(view) / length;
    lks_array source = new_native(pattern.type, 1, length);
    ASSERT_OK(lks_copy(NULL, pattern, source));
    source.shape[0] = copies;
    source.stride[0] = 0;
    ASSERT_OK(lks_copy(NULL, source, stretches_of(view, 0, copies, length)));
    ASSERT_OK(lks_free(NULL, source.data));
}

void assert_shifted(lks_array found, lks_array expected, int64_t shift, const char *what)
{
    const lks_array copy = new_unmirrored(found.type, size_of(&found));
    ASSERT_OK(lks_copy(NULL, found, copy));
    for (int64_t i = 0; i < size_of(&copy); i++)
        if (get_bits(&copy, i) != get_bits(&expected, i) + shift)
            cr_assert_fail("%s has %#" PRIx64 " at [%" PRId64 "], instead of %#" PRIx64, what,
                           get_bits(&copy, i), i, get_bits(&expected, i) + shift);
}

/* The columns' extremes prove it for a step of 0; otherwise the last column is read too. */
void assert_repeats(lks_array matrix, lks_array first, int64_t step)
{
    const int64_t rows = matrix.shape[0], length = matrix.shape[1];
    const lks_array extremes = new_unmirrored(matrix.type, length);
    ASSERT_OK(lks_reduce_axes(NULL, LKS_MIN, matrix, 1 << 0, extremes));
    assert_shifted(extremes, first, 0, "the minimum of the copies");
    ASSERT_OK(lks_reduce_axes(NULL, LKS_MAX, matrix, 1 << 0, extremes));
    assert_shifted(extremes, first, (rows - 1) * step, "the maximum of the copies");
    if (step == 0)
        return;
    const lks_array column = new_unmirrored(matrix.type, rows);
    for (int64_t row = 0; row < rows; row++)
        set_bits(&column, row, row * step);
    assert_shifted(lks_slice(matrix, 1, length - 1, length, 1), column,
                   get_index(&first, length - 1), "the copies' last entry");
}
