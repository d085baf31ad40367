/* Random trials of the three rules by which a sample finds its bin. Their operands are dense. */
#ifndef TESTS_HISTOGRAMS_H
#define TESTS_HISTOGRAMS_H

#include "inputs.h"

#define FOR_EACH_RULE(id) for (enum primitive_id id = BINCOUNT; (id) <= HISTOGRAM_EDGES; (id)++)
#define FOR_EACH_SAMPLE_TYPE(type, rule)                                                           \
    for (lks_type type = LKS_I8; (type) <= ((rule) == BINCOUNT ? LKS_U64 : LKS_F64); (type)++)

bool is_rule(enum primitive_id primitive);
enum primitive_id random_rule(void);
lks_type random_sample_type(enum primitive_id rule);

int64_t bins_of(const struct trial *trial);

/* The lower edge of bin i, or with i == bins the upper edge of the last. */
double edge_of(const struct trial *trial, int64_t i);

/* Writes the value of the view's type that is about x. With a `side` of -1 or 1, its neighbour. */
void set_near(const lks_array *view, int64_t i, double x, int side);

enum spacing {
    EVEN,
    LOGARITHMIC,
    CLUSTERED,       /* a few groups of all but equal edges */
    IRREGULAR,       /* in random steps of many sizes */
    EVERY_MAGNITUDE, /* that the type has, on both sides of zero */
    WHOLE_RANGE,     /* of the type, evenly */
    SUBNORMAL,       /* round a zero of either sign */
    SPACINGS,
};

#define FOR_EACH_SPACING(item) for (enum spacing item = EVEN; (item) < SPACINGS; (item)++)

/* As near to the spacing as the type allows, which must have enough values. */
lks_array new_edges(lks_type type, enum spacing spacing, int64_t bins);

/* These four give counts. Many samples lie on an edge or next to one, and some have no bin. */
struct trial bincount_trial(lks_type type, int64_t n, int64_t bins);
struct trial histogram_trial(lks_type type, int64_t n, double lo, double hi, int64_t bins);
struct trial edges_trial(lks_type type, int64_t n, lks_array edges);
struct trial rule_trial(enum primitive_id rule, lks_type type, int64_t n, int64_t bins);

enum skew { UNIFORM, ONE_HOT, HALF_HOT, SORTED, SHORT_RUNS, PERIODIC, ZIPF, OUTSIDE, SKEWS };

/* Counts of samples whose type is random, but can reach all bins and both sides of them. */
struct trial skewed_trial(enum primitive_id rule, enum skew skew, int64_t n, int64_t bins);

/* Moves a sample of such a trial. The bins -1 and bins_of(trial) lie outside. */
void put_in_bin(const struct trial *trial, int64_t sample, int64_t bin);

enum weighting {
    COUNTS,
    INTEGERS,
    NARROW_FLOATS, /* whose bits lie close together */
    WIDE_FLOATS,
    FLOAT_PARTIALS,
    WEIGHTINGS,
};

#define FOR_EACH_WEIGHTING(item) for (enum weighting item = COUNTS; (item) < WEIGHTINGS; (item)++)

/* A signature of SUM_EXACT or SUM_PARTIAL, for any weighting but COUNTS. */
struct signature random_weights(enum weighting weighting);

/* These give a trial new weights and a new output. The first leaves it to the test to fill them. */
struct trial with_room_for_weights(struct trial trial, struct signature signature);
struct trial with_weights(struct trial trial, struct signature signature);
struct trial with_weighting(struct trial trial, enum weighting weighting);

/* Makes the later samples repeat the earlier ones, and all float weights from this size on cancel
 * in pairs. Rounding then hides neither them nor the smaller ones. */
void cancel_weights_from(const struct trial *trial, double size);

#endif
