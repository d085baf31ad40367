/* lockstep histogram */
#include "chart.h"
#include "command.h"
#include "message.h"
#include "npy.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

enum { SAMPLES, WEIGHTS }; /* the inputs */
enum { SUMS, EDGES };      /* the results */

static struct option edges_option = {
    .name = "edges",
    .takes = RISING_OR_FILE,
    .placeholder = "A,B,...",
    .help = "the rising edges of the bins, or a .npy file of them",
};
static struct option bins_option = {
    .name = "bins",
    .takes = INTEGER,
    .placeholder = "N",
    .help = "the number of even bins; 10 by default",
    .least = 1,
    .most = INT32_MAX,
    .integer = 10,
    .excludes = &edges_option,
};
static struct option range_option = {
    .name = "range",
    .takes = INTERVAL,
    .placeholder = "LO HI",
    .help = "the lowest and the highest edge of the even bins",
    .excludes = &edges_option,
};
static struct option weights_option = {
    .name = "weights",
    .takes = TEXT,
    .placeholder = "FILE",
    .help = "sum these weights, one for each sample, exactly",
};
static struct option widen_option = {
    .name = "widen",
    .help = "round the sums of float32 weights to float64",
};
static struct option chart_option = {
    .name = "chart",
    .help = "draw a bar chart, even outside a terminal",
    .excludes = &output_option,
};
static struct option no_chart_option = {
    .name = "no-chart",
    .help = "print plain numbers, even in a terminal",
    .excludes = &chart_option,
};
static struct option edges_out_option = {
    .name = "edges-out",
    .takes = TEXT,
    .placeholder = "FILE",
    .help = "also write the edges, as float64",
};

/* A vector goes with any shape. Two other shapes that differ are likely a transposition. */
static bool load_weights(struct job *job)
{
    const struct array *samples = &job->inputs[SAMPLES], *weights = &job->inputs[WEIGHTS];
    const char *name = npy_name(weights_option.text);
    if (!npy_load(weights_option.text, &job->inputs[WEIGHTS]))
        return false;
    if (weights->count != samples->count)
        return FAIL("%s holds %" PRId64 " samples, but %s holds %" PRId64 " weights",
                    job->names[SAMPLES], samples->count, name, weights->count);
    const struct tuple_text wanted = format_shape(&samples->view),
                            got = format_shape(&weights->view);
    return samples->view.rank < 2 || weights->view.rank < 2 || strcmp(wanted.text, got.text) == 0 ||
           FAIL("%s has shape %s, but the weights in %s have shape %s", job->names[SAMPLES],
                wanted.text, name, got.text);
}

static bool choose_bins(const struct job *job, struct binning *binning)
{
    const struct array *samples = &job->inputs[SAMPLES];
    if (edges_option.given)
        return bin_by_edges(binning, &edges_option);
    if (range_option.given)
        *binning = (struct binning){.rule = EVEN,
                                    .count = bins_option.integer,
                                    .lo = range_option.lo,
                                    .hi = range_option.hi};
    else if (bins_option.given || samples->dtype->kind == FLOATING)
        *binning = bin_over_samples(samples, bins_option.integer);
    else
        return bin_by_integer(binning, samples, job->names[SAMPLES]);
    return true;
}

static bool wants_chart(void)
{
    return chart_option.given ||
           (!no_chart_option.given && !output_option.given && isatty(STDOUT_FILENO));
}

static bool create_results(struct job *job, const struct binning *binning)
{
    const struct array *weights = &job->inputs[WEIGHTS];
    const struct dtype *dtype =
        weights_option.given ? dtype_of_sum(weights->dtype, widen_option.given) : dtype_of(LKS_I64);
    struct result *sums = &job->results[SUMS], *edges = &job->results[EDGES];
    edges->path = edges_out_option.text;
    return array_create_vector(&sums->array, dtype, binning->count) &&
           fill_bins(job->context, binning, job->inputs[SAMPLES].view, weights->view,
                     sums->array.view) &&
           (!edges->path || list_edges(binning, &edges->array)) &&
           (!wants_chart() || draw_chart(job->context, binning, &sums->array, &sums->text));
}

static bool histogram(struct job *job)
{
    struct binning binning = {0};
    const bool ok = (!weights_option.given || load_weights(job)) && choose_bins(job, &binning) &&
                    create_results(job, &binning);
    array_free(&binning.edges);
    return ok;
}

const struct command histogram_command = {
    .name = "histogram",
    .operands = "FILE.npy",
    .files = 1,
    .summary = "Count the elements of an array in bins, or sum their weights",
    .details = "The bins lie between --edges, or evenly over --range or else over the finite\n"
               "samples. NaN and samples outside are left out. Without --bins, --range and\n"
               "--edges, the integer v goes in bin v, as in numpy.bincount.\n"
               "A terminal gets a bar chart, and anything else one number for each bin.",
    .options = OPTIONS(&bins_option, &range_option, &edges_option, &weights_option, &widen_option,
                       &chart_option, &no_chart_option, &output_option, &edges_out_option),
    .compute = histogram,
};
