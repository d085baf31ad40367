#include "trial.h"

#include "message.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { MAX_CALLS = 15 };
static const double time_limit = 0.05; /* in seconds; no further call is timed after it */

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static int compare_times(const void *left, const void *right)
{
    const double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

/* The context waits for each call, so the host's clock times a GPU too. */
static lks_status measure(struct trial *trial, const struct backend *backend,
                          const struct call *call)
{
    double times[1 + MAX_CALLS], spent = 0;
    int calls = 0;
    for (; calls <= MAX_CALLS && spent < time_limit; calls++) {
        const double start = now();
        const lks_status status = trial->workload->solve(call);
        if (status != LKS_OK)
            return status;
        times[calls] = now() - start;

        /* The first call warms up. On a GPU it may load code for seconds; on the CPU, a call that
         * takes so long has lost little to starting cold, and is its own measurement. */
        if (calls > 0 || (backend->cpu_only && times[0] > 4 * time_limit))
            spent += times[calls];
    }
    const size_t first = calls > 1, timed = (size_t)calls - first;
    qsort(times + first, timed, sizeof *times, compare_times);
    trial->seconds = times[first + (timed - 1) / 2];
    return LKS_OK;
}

/* Makes *resident a copy of `array` in the backend's memory. */
static lks_status upload(lks_context *context, const struct array *array, lks_array *resident)
{
    *resident = array->view;
    const lks_status status = lks_alloc(context, array_bytes(array), &resident->data);
    return status == LKS_OK ? lks_copy(context, array->view, *resident) : status;
}

bool trial_run(struct trial *trial, const struct backend *backend)
{
    lks_context *context = backend->context;
    struct call call = {.context = context, .problem = trial->problem};
    memset(trial->output.view.data, trial->poison, array_bytes(&trial->output));

    bool ok = upload(context, trial->input, &call.in) == LKS_OK &&
              upload(context, trial->guide, &call.guide) == LKS_OK &&
              upload(context, &trial->output, &call.out) == LKS_OK &&
              measure(trial, backend, &call) == LKS_OK &&
              lks_digest(context, call.out, LKS_NONE, LKS_SCALAR(&trial->digest)) == LKS_OK &&
              lks_copy(context, call.out, trial->output.view) == LKS_OK;
    if (!ok)
        report("%s on %s: %s", trial->workload->primitive, backend->name, library_error());
    ok = succeeded(lks_free(context, call.in.data)) && ok;
    ok = succeeded(lks_free(context, call.guide.data)) && ok;
    return succeeded(lks_free(context, call.out.data)) && ok;
}
