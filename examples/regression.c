/* Two staples of model fitting: a straight line by gradient descent, and a row-wise log-sum-exp.
 *
 *     regression FILE
 *
 * Each line of FILE has a y and then an x. If it is one of NIST's reference sets, such as
 * Norris.dat, the fit must agree with the certified values in its header.
 *
 * It shows two sums in one pass, `post`, and a reduction by an operator of your own. */
#include "load.h"
#include "nist.h"

#include <math.h>

const char program[] = "regression";

enum { Y, X };
enum { INTERCEPT, SLOPE };
enum { STEPS = 100 };

static const lks_kernel_source measure = {
    .params = "T x, T mean, sum T deviation, min T lowest, max T highest",
    .map = "deviation = (x - mean) * (x - mean);\n"
           "lowest = highest = x;",
    .post = "deviation = sqrt(deviation / lks_extent(0));",
};

/* The descent is on a line over x standardised, where the mean squared error is a round bowl and
 * each step halves the distance to its bottom. `post` turns the gradient into a step for the line
 * over x itself. Converting only the final line would cancel digits of the intercept.
 *
 * A residual is a small difference of large terms, so it takes back what y - intercept loses in
 * rounding. That works because a kernel's arithmetic is never rearranged. */
static const lks_kernel_source descend = {
    .params = "T y, T x, T mean, T deviation, T intercept, T slope, sum T lift, sum T tilt",
    .preamble = "T lost_in_adding(T a, T b)\n"
                "{\n"
                "    T total = a + b, from_b = total - a;\n"
                "    return (a - (total - from_b)) + (b - from_b);\n"
                "}",
    .map = "T residual = fma(-slope, x, y - intercept) + lost_in_adding(y, -intercept);\n"
           "lift = residual;\n"
           "tilt = residual * ((x - mean) / deviation);",
    .post = "T rate = (T)0.5 / lks_extent(0);\n"
            "tilt = rate * tilt / deviation;\n"
            "lift = rate * lift - tilt * mean;",
};

/* A run of elements is its largest, and the sum of exp(x - top), which cannot overflow. Equal tops
 * need no exp, and infinite ones must not get it: their difference is NaN. */
static const lks_kernel_source log_sum_exp = {
    .params = "T x, acc T top, acc T scaled, result T total",
    .preamble = "T rescale(T scaled, T from, T to)\n"
                "{\n"
                "    return from == to ? scaled : scaled * exp(from - to);\n"
                "}",
    .map = "top = x;\n"
           "scaled = 1;",
    .reduce = "top = fmax(left.top, right.top);\n"
              "scaled = rescale(left.scaled, left.top, top) +\n"
              "         rescale(right.scaled, right.top, top);",
    .identity = "top = -INFINITY;\n"
                "scaled = 0;",
    .post = "total = top + log(scaled);",
};

/* Returns the cause of a failure, else NULL. */
static const char *fit(lks_array points, double line[2])
{
    const lks_array y = columns_of(points, Y, 1), x = columns_of(points, X, 1);
    double mean, deviation, lowest, highest, step[2];
    must(lks_reduce(NULL, LKS_SUM_EXACT, x, LKS_SCALAR(&mean)));
    mean /= (double)points.shape[0];
    RUN_ONCE(measure, BOTH_AXES, x, LKS_SCALAR(&mean), LKS_SCALAR(&deviation), LKS_SCALAR(&lowest),
             LKS_SCALAR(&highest));
    if (lowest == highest)
        return "a line needs two different values of x";

    lks_kernel *kernel = new_kernel(descend);
    for (int i = 0; i < STEPS; i++) {
        RUN(kernel, BOTH_AXES, y, x, LKS_SCALAR(&mean), LKS_SCALAR(&deviation),
            LKS_SCALAR(&line[INTERCEPT]), LKS_SCALAR(&line[SLOPE]), LKS_SCALAR(&step[INTERCEPT]),
            LKS_SCALAR(&step[SLOPE]));
        line[INTERCEPT] += step[INTERCEPT];
        line[SLOPE] += step[SLOPE];
    }
    lks_kernel_destroy(kernel);
    if (!isfinite(deviation) || !isfinite(line[INTERCEPT]) || !isfinite(line[SLOPE]))
        return "the values are too large or too small to fit a line to";
    return NULL;
}

static uint64_t fit_file(const char *path)
{
    double certified[2], line[2] = {0, 0};
    struct reader reader = open_reader(path);
    read_nist(&reader, certified);
    const lks_array points = upload_records(&reader, path, LKS_F64, 2);
    const char *failure = fit(points, line);
    RELEASE(points);
    if (failure)
        fail("%s: %s", path, failure);

    /* NIST fits the decimal data. Merely reading Norris as doubles changes the 15th digit of B0. */
    for (int i = INTERCEPT; i <= SLOPE; i++)
        if (fabs(line[i] - certified[i]) > 2e-14 * fabs(certified[i]))
            fail("%s: B%d is %.15g, but %.15g is certified", path, i, line[i], certified[i]);
    printf("%" PRId64 " points: intercept %.15g, slope %.15g\n", points.shape[0], line[INTERCEPT],
           line[SLOPE]);
    return digest_of(LKS_VECTOR(line, 2));
}

/* The plain formula overflows on the second row, and underflows on the third. A score of -inf rules
 * a class out. */
static uint64_t total_scores(void)
{
    enum { ROWS = 5, CLASSES = 3 };
    static const double scores[ROWS][CLASSES] = {
        {1, 3, 2},
        {1001, 1003, 1002},
        {-1000, -1000, -1000},
        {-INFINITY, -INFINITY, 0.5},
        {-INFINITY, -INFINITY, -INFINITY},
    };
    double totals[ROWS];
    const lks_array uploaded = upload(lks_matrix(scores, LKS_F64, ROWS, CLASSES));
    RUN_ONCE(log_sum_exp, 1 << 1, uploaded, LKS_VECTOR(totals, ROWS));
    RELEASE(uploaded);
    for (int i = 0; i < ROWS; i++)
        printf("log-sum-exp of %g %g %g: %.12g\n", scores[i][0], scores[i][1], scores[i][2],
               totals[i]);
    return digest_of(LKS_VECTOR(totals, ROWS));
}

int main(int argc, char **argv)
{
    if (argc != 2)
        usage("FILE\nEach line of FILE has a y and then an x. NIST's header may come first.");

    uint64_t parts[2];
    parts[0] = fit_file(argv[1]);
    parts[1] = total_scores();
    print_digest(digest_of(LKS_VECTOR(parts, 2)));
    return finish();
}
