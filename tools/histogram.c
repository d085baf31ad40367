/* lockstep histogram */
#include "command.h"
#include "message.h"
#include "number.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>

/* One stray large integer must not make gigabytes of zeros unasked. */
enum { MAX_UNASKED_BINS = 1 << 24 };

static struct option bins_option = {
    .name = "bins",
    .takes = INTEGER,
    .placeholder = "N",
    .help = "the number of bins",
    .least = 1,
    .most = INT64_MAX,
    .integer = 10,
};
static struct option range_option = {
    .name = "range",
    .takes = INTERVAL,
    .placeholder = "LO HI",
    .help = "the lowest and the highest edge of the even bins",
};

static bool create_counts(struct job *job, int64_t bins)
{
    return array_create_vector(&job->results[0].array, dtype_of(LKS_I64), bins);
}

/* Without --range the user has not asked for any sample to be left out, and so is told. */
static bool note_left_out(const struct job *job)
{
    int64_t counted = 0;
    if (!succeeded(
            lks_reduce(job->context, LKS_SUM, job->results[0].array.view, LKS_SCALAR(&counted))))
        return false;
    const int64_t count = job->inputs[0].count;
    if (counted < count)
        report("note: left out %" PRId64 " of %" PRId64 " samples, which are NaN or infinite",
               count - counted, count);
    return true;
}

/* The bins that give each integer in the input one of its own. */
static bool find_bin_count(const struct job *job, int64_t *bins)
{
    const struct array *in = &job->inputs[0];
    *bins = 1;
    for (int64_t i = 0; i < in->count; i++) {
        const bool negative = in->dtype->kind == SIGNED && array_signed_at(in, i) < 0;
        const uint64_t value = array_unsigned_at(in, i);
        if (negative || value >= MAX_UNASKED_BINS)
            return FAIL("%s holds %s, and only 0 to %d get bins of their own: give --bins N",
                        job->names[0], format_element(in, i).text, MAX_UNASKED_BINS - 1);
        if ((int64_t)value >= *bins)
            *bins = (int64_t)value + 1;
    }
    return true;
}

static bool count_integers(struct job *job)
{
    int64_t bins;
    return find_bin_count(job, &bins) && create_counts(job, bins) &&
           succeeded(lks_bincount(job->context, job->inputs[0].view, LKS_NONE,
                                  job->results[0].array.view));
}

static bool count_in_range(struct job *job, double lo, double hi)
{
    return create_counts(job, bins_option.integer) &&
           succeeded(lks_histogram(job->context, job->inputs[0].view, LKS_NONE, lo, hi,
                                   job->results[0].array.view));
}

/* The range of the finite samples. Where they span none it is NumPy's: 0 to 1 without samples, and
 * a half either side of a constant, or as much more as the edges need in order to differ. */
static void find_range(const struct array *in, double *lo, double *hi)
{
    *lo = INFINITY;
    *hi = -INFINITY;
    for (int64_t i = 0; i < in->count; i++) {
        const double sample = array_float_at(in, i);
        if (isfinite(sample)) {
            *lo = sample < *lo ? sample : *lo;
            *hi = sample > *hi ? sample : *hi;
        }
    }
    if (*lo > *hi) {
        *lo = 0;
        *hi = 1;
    } else if (*lo == *hi) {
        const double margin = fmax(0.5, fabs(*lo) * DBL_EPSILON * 2 * (double)bins_option.integer);
        *lo = fmax(*lo - margin, -DBL_MAX);
        *hi = fmin(*hi + margin, DBL_MAX);
    }
}

static bool histogram(struct job *job)
{
    if (range_option.given)
        return count_in_range(job, range_option.lo, range_option.hi);
    if (job->inputs[0].dtype->kind != FLOATING && !bins_option.given)
        return count_integers(job);

    double lo, hi;
    find_range(&job->inputs[0], &lo, &hi);
    report("note: using --range %s %s", format_float(lo, LKS_F64).text,
           format_float(hi, LKS_F64).text);
    return count_in_range(job, lo, hi) && note_left_out(job);
}

const struct command histogram_command = {
    .name = "histogram",
    .operands = "FILE.npy",
    .files = 1,
    .summary = "Count the elements of an array in bins",
    .details = "There are 10 even bins, or as many as --bins says, over --range or else over the\n"
               "finite samples. NaN and samples outside are left out. With neither option,\n"
               "the integer v is counted in bin v, as by numpy.bincount.",
    .options = OPTIONS(&bins_option, &range_option, &output_option),
    .compute = histogram,
};
