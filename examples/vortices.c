/* Point vortices in a plane, each carried along by the flow that all of them induce.
 *
 *     vortices [COUNT]
 *
 * First a pair, which must turn at the rate that theory gives. Then a cloud of COUNT vortices,
 * whose centre must stay where it is.
 *
 * It shows all pairs as a column broadcast against a row, with two sums along the row. No matrix of
 * pairs is ever stored. */
#include "example.h"

#include <math.h>

const char program[] = "vortices";

#define PI 3.14159265358979323846

/* A set of vortices is a matrix with these rows. */
enum { X, Y, STRENGTH, ROWS };

static const double smoothing = 0.1;

/* The smoothing radius keeps close pairs finite, and makes a vortex's effect on itself zero. */
static const lks_kernel_source induce = {
    .params = "T x, T y, T source_x, T source_y, T strength, T radius, sum T u, sum T v",
    .map = "T dx = x - source_x, dy = y - source_y;\n"
           "T swirl = strength / (dx * dx + dy * dy + radius * radius);\n"
           "u = -swirl * dy;\n"
           "v = swirl * dx;",
    .post = "u /= 2 * M_PI;\n"
            "v /= 2 * M_PI;",
};

static const lks_kernel_source advance = {
    .params = "T from, T velocity, T time, out T to",
    .map = "to = from + velocity * time;",
};

/* A sunflower's spiral fills an ellipse evenly. The vortices are stronger towards its middle. */
static const lks_kernel_source sow = {
    .params = "out double x, out double y, out double strength",
    .map = "double i = lks_index(1), n = lks_extent(1), share = (i + 0.5) / n;\n"
           "double angle = i * M_PI * (3 - sqrt(5.0));\n"
           "x = sqrt(share) * cos(angle);\n"
           "y = sqrt(share) * sin(angle) / 2;\n"
           "strength = 2 * (1 - share) / n;",
};

static lks_array row(lks_array matrix, int index)
{
    return rows_of(matrix, index, 1);
}

static lks_array places(lks_array vortices)
{
    return rows_of(vortices, X, 2);
}

static void find_velocities(const lks_kernel *kernel, lks_array vortices, lks_array velocities)
{
    const lks_array x = row(vortices, X), y = row(vortices, Y);
    RUN(kernel, 1 << 1, lks_transpose(x, 0, 1), lks_transpose(y, 0, 1), x, y,
        row(vortices, STRENGTH), LKS_SCALAR(&smoothing), row(velocities, X), row(velocities, Y));
}

/* By the midpoint rule. */
static void evolve(lks_array vortices, double time, int steps)
{
    const double step = time / steps, half_step = step / 2;
    const lks_array halfway = upload(vortices);
    const lks_array velocities = new_matrix(LKS_F64, 2, vortices.shape[1]);
    lks_kernel *inducing = new_kernel(induce), *advancing = new_kernel(advance);
    for (int i = 0; i < steps; i++) {
        find_velocities(inducing, vortices, velocities);
        RUN(advancing, 0, places(vortices), velocities, LKS_SCALAR(&half_step), places(halfway));
        find_velocities(inducing, halfway, velocities);
        RUN(advancing, 0, places(vortices), velocities, LKS_SCALAR(&step), places(vortices));
    }
    lks_kernel_destroy(inducing);
    lks_kernel_destroy(advancing);
    RELEASE(halfway, velocities);
}

/* Two vortices at a distance d circle their centre, here the origin, with the angular velocity
 * (sum of strengths) / (2 pi (d^2 + smoothing^2)). A quarter turn takes (x, 0) to (0, x). */
static uint64_t turn_pair(void)
{
    const double start[ROWS][2] = {[X] = {-0.25, 0.75}, [STRENGTH] = {0.75, 0.25}};
    const double quarter_period = PI * PI * fma(smoothing, smoothing, 1);
    const lks_array pair = upload(lks_matrix(start, LKS_F64, ROWS, 2));
    evolve(pair, quarter_period, 100);

    double end[ROWS][2];
    must(lks_copy(NULL, pair, lks_matrix(end, LKS_F64, ROWS, 2)));
    const uint64_t digest = digest_of(pair);
    RELEASE(pair);
    for (int i = 0; i < 2; i++) {
        if (!(hypot(end[X][i], end[Y][i] - start[X][i]) < 1e-4))
            fail("a quarter turn ends at (%g, %g), not (0, %g)", end[X][i], end[Y][i], start[X][i]);
        printf("a quarter turn takes (%g, 0) to (%.6f, %.6f)\n", start[X][i], end[X][i], end[Y][i]);
    }
    return digest;
}

/* The strengths add up to 1. */
static void find_centre(lks_array vortices, double centre[2])
{
    for (int axis = X; axis <= Y; axis++)
        must(lks_dot(NULL, LKS_SUM_EXACT, row(vortices, axis), row(vortices, STRENGTH),
                     LKS_SCALAR(&centre[axis])));
}

static uint64_t stir_cloud(int64_t count)
{
    double before[2], after[2], last[2];
    const lks_array cloud = new_matrix(LKS_F64, ROWS, count);
    RUN_ONCE(sow, 0, row(cloud, X), row(cloud, Y), row(cloud, STRENGTH));
    find_centre(cloud, before);
    evolve(cloud, 2, 20);
    find_centre(cloud, after);

    must(lks_copy(NULL, columns_of(places(cloud), count - 1, 1), LKS_VECTOR(last, 2)));
    const uint64_t digest = digest_of(cloud);
    RELEASE(cloud);
    const double drift = hypot(after[X] - before[X], after[Y] - before[Y]);
    if (!(drift < 1e-14))
        fail("the cloud's centre has moved by %g", drift);
    printf("the last of %" PRId64 " vortices ends at (%.6f, %.6f)\n", count, last[X], last[Y]);
    return digest;
}

int main(int argc, char **argv)
{
    const int64_t count = optional_integer(argc, argv, 2000);
    if (count < 1 || count > 1000000)
        usage("[COUNT]\nCOUNT, from 1 to 1000000, is the number of vortices in the cloud.");

    uint64_t parts[2];
    parts[0] = turn_pair();
    parts[1] = stir_cloud(count);
    print_digest(digest_of(LKS_VECTOR(parts, 2)));
    return finish();
}
