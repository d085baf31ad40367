/* An analysis of jagged data: collision events, each with any number of muons.
 *
 *     jagged FOLDER
 *
 * FOLDER holds three vectors. cms_muon_counts.npy (int64) has each event's number of muons.
 * cms_muon_pt.npy (float32, in GeV) and cms_muon_charge.npy (int32) have an entry for each muon,
 * event after event.
 *
 * The output is the same on every backend. */
#include "example.h"
#include "npy.h" /* the lockstep command's reader, which is no part of the library */

const char program[] = "jagged";

enum { PT_CUT = 25, BINS = 8, BIN_WIDTH = 10 };

/* Event e has the muons from offsets[e] up to offsets[e + 1]. */
static int64_t events, muons;
static lks_array counts, offsets, pt, charge;

static lks_array host_vector(lks_type type, int64_t n)
{
    void *data = calloc((size_t)n + 1, lks_type_size(type));
    if (!data)
        fail("not enough memory");
    return lks_vector(data, type, n);
}

static lks_array load(const char *folder, const char *column, lks_type type)
{
    static struct array array;
    char path[PATH_MAX];
    (void)snprintf(path, sizeof path, "%s/cms_muon_%s.npy", folder, column);
    if (!npy_load(path, &array))
        exit(EXIT_FAILURE);
    if (array.view.rank != 1 || array.view.type != (int32_t)type)
        fail("%s is no vector of %s", path, dtype_of(type)->name);
    return array.view;
}

static void load_events(const char *folder)
{
    counts = load(folder, "counts", LKS_I64);
    pt = load(folder, "pt", LKS_F32);
    charge = load(folder, "charge", LKS_I32);
    events = counts.shape[0];
    muons = pt.shape[0];

    /* An exclusive scan with room for the total turns counts into offsets. */
    int64_t fewest;
    offsets = host_vector(LKS_I64, events + 1);
    must(lks_scan(NULL, LKS_SUM, LKS_EXCLUSIVE, counts, offsets));
    must(lks_reduce(NULL, LKS_MIN, counts, LKS_SCALAR(&fewest)));
    if (fewest < 0 || ((int64_t *)offsets.data)[events] != muons || charge.shape[0] != muons)
        fail("the counts must not be negative, and must add up to the lengths of pt and charge");
    printf("%" PRId64 " events, %" PRId64 " muons\n", events, muons);
}

static void count_muons(void)
{
    int64_t most;
    must(lks_reduce(NULL, LKS_MAX, counts, LKS_SCALAR(&most)));
    const lks_array tally = host_vector(LKS_I64, most > 0 ? most + 1 : 1);
    must(lks_bincount(NULL, counts, LKS_NONE, tally));

    printf("events with 0, 1, ... muons:");
    for (int64_t i = 0; i < tally.shape[0]; i++)
        printf(" %" PRId64, ((int64_t *)tally.data)[i]);
    putchar('\n');
    free(tally.data);
}

/* An exact sum would be the same if the events came in another order. */
static void sum_up_pt(void)
{
    double total;
    int64_t hardest;
    must(lks_reduce(NULL, LKS_SUM_EXACT, pt, LKS_SCALAR(&total)));
    must(lks_reduce(NULL, LKS_ARGMAX, pt, LKS_SCALAR(&hardest)));
    printf("exact sum of pt: %.16g GeV\n", total);
    printf("highest pt: muon %" PRId64 "\n", hardest);
}

/* Returns a mask of the events that have a muon above the cut. */
static lks_array cut_on_pt(void)
{
    const lks_array above = host_vector(LKS_U8, muons), passed = host_vector(LKS_U8, events);
    for (int64_t i = 0; i < muons; i++)
        ((uint8_t *)above.data)[i] = ((float *)pt.data)[i] > PT_CUT;

    int64_t count;
    must(lks_reduce(NULL, LKS_COUNT_NONZERO, above, LKS_SCALAR(&count)));
    must(lks_reduce_segments(NULL, LKS_ANY, above, offsets, passed));
    printf("muons above %d GeV: %" PRId64 "\n", PT_CUT, count);
    free(above.data);
    return passed;
}

static void histogram_leading_pt(lks_array passed)
{
    /* A segment's argmax counts from its own start. */
    const lks_array leading = host_vector(LKS_I64, events);
    must(lks_reduce_segments(NULL, LKS_ARGMAX, pt, offsets, leading));
    for (int64_t e = 0; e < events; e++)
        ((int64_t *)leading.data)[e] += ((int64_t *)offsets.data)[e];

    int64_t kept, bins[BINS];
    must(lks_select(NULL, leading, passed, leading, LKS_SCALAR(&kept)));
    const lks_array leading_pt = host_vector(LKS_F32, kept);
    must(lks_gather(NULL, pt, lks_slice(leading, 0, 0, kept, 1), leading_pt));
    must(lks_histogram(NULL, leading_pt, LKS_NONE, PT_CUT, PT_CUT + BINS * BIN_WIDTH,
                       LKS_VECTOR(bins, BINS)));

    printf("events with such a muon: %" PRId64 ", by the pt of the leading one:\n", kept);
    for (int i = 0, low = PT_CUT; i < BINS; i++, low += BIN_WIDTH)
        printf("  %3d to %3d GeV: %" PRId64 "\n", low, low + BIN_WIDTH, bins[i]);
    free(leading.data);
    free(leading_pt.data);
}

static void count_opposite_pairs(void)
{
    const lks_array net_charge = host_vector(LKS_I32, events);
    must(lks_reduce_segments(NULL, LKS_SUM, charge, offsets, net_charge));
    int64_t pairs = 0;
    for (int64_t e = 0; e < events; e++)
        pairs += ((int64_t *)counts.data)[e] == 2 && ((int32_t *)net_charge.data)[e] == 0;
    printf("events with just two muons, of opposite charge: %" PRId64 "\n", pairs);
    free(net_charge.data);
}

int main(int argc, char **argv)
{
    if (argc != 2)
        usage("FOLDER");
    load_events(argv[1]);
    count_muons();
    sum_up_pt();
    const lks_array passed = cut_on_pt();
    histogram_leading_pt(passed);
    free(passed.data);
    count_opposite_pairs();
    return finish();
}
