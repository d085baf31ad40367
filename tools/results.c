#include "results.h"

#include "message.h"
#include "npy.h"
#include "number.h"
#include "replace.h"

#include <errno.h>
#include <string.h>

/* A vector has one value on each line, a matrix one row; a blank line parts matrices. */
static bool print_array(const struct array *array)
{
    const lks_array *view = &array->view;
    const int64_t row = view->rank > 1 ? view->shape[view->rank - 1] : 1;
    const int64_t matrix = view->rank > 1 ? row * view->shape[view->rank - 2] : array->count;
    for (int64_t i = 0; i < array->count && !ferror(stdout); i++)
        printf("%s%s%c", i > 0 && i % matrix == 0 ? "\n" : "", format_element(array, i).text,
               (i + 1) % row == 0 ? '\n' : ' ');
    return flush_stdout();
}

static bool write_result(const struct result *result, FILE *stream)
{
    if (result->text) {
        (void)fputs(result->text, stdout);
        return flush_stdout();
    }
    if (!result->path)
        return print_array(&result->array);
    return npy_write(stream, &result->array) ||
           FAIL("cannot write %s: %s", result->path, strerror(errno));
}

bool deliver(struct result results[MAX_RESULTS])
{
    struct destination destinations[MAX_RESULTS] = {0};
    bool ok = true;
    for (int i = 0; ok && i < MAX_RESULTS; i++) {
        if (!results[i].array.dtype)
            continue;
        array_normalize(&results[i].array); /* the AND of no booleans is 255 */
        ok = !results[i].path || replace_open(results[i].path, &destinations[i]);
    }

    /* What is written in place cannot be taken back, so it comes last. */
    for (int i = 0; ok && i < MAX_RESULTS; i++)
        if (destinations[i].temporary)
            ok = write_result(&results[i], destinations[i].stream);
    for (int i = 0; ok && i < MAX_RESULTS; i++)
        if (results[i].array.dtype && !destinations[i].temporary)
            ok = write_result(&results[i], destinations[i].stream);
    return replace_finish(ok);
}
