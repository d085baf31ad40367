/* Laplace's equation on the unit square, by Jacobi relaxation.
 *
 *     jacobi [CELLS]
 *
 * The grid has CELLS cells to a side. Its edge holds the values of sin(pi x) exp(-pi y), which
 * solves the equation, so the relaxed grid must come close to that function everywhere.
 *
 * It shows a stencil as shifted views of one array, and a reduction in the pass that writes it. */
#include "example.h"

const char program[] = "jacobi";

/* The host's sin and exp differ from one machine to the next. A kernel's do not. */
static const lks_kernel_source pose = {
    .params = "double h, out double solution, out double guess",
    .map = "int64_t i = lks_index(0), j = lks_index(1), last = lks_extent(0) - 1;\n"
           "solution = sin(M_PI * j * h) * exp(-M_PI * i * h);\n"
           "if (i == 0 || i == last || j == 0 || j == last)\n"
           "    guess = solution;",
};

static const lks_kernel_source sweep = {
    .params = "T centre, T north, T south, T west, T east, out T next, max T change",
    .map = "next = (north + south + west + east) / 4;\n"
           "change = fabs(next - centre);",
};

static const lks_kernel_source compare = {
    .params = "T a, T b, max T distance",
    .map = "distance = fabs(a - b);",
};

/* The points inside a grid's edge, or their neighbours in one direction. */
static lks_array inside(lks_array grid, int down, int right)
{
    const int64_t n = grid.shape[0] - 2;
    return columns_of(rows_of(grid, 1 + down, n), 1 + right, n);
}

/* Sweeps until no point changes by more than `tolerance`. Returns the number of sweeps. */
static int64_t relax(lks_array *grid, double tolerance, double *change)
{
    lks_kernel *kernel = new_kernel(sweep);
    lks_array next = upload(*grid);
    int64_t sweeps = 0;
    do {
        const lks_array u = *grid;
        RUN(kernel, BOTH_AXES, inside(u, 0, 0), inside(u, -1, 0), inside(u, 1, 0), inside(u, 0, -1),
            inside(u, 0, 1), inside(next, 0, 0), LKS_SCALAR(change));
        *grid = next;
        next = u;
        sweeps++;
    } while (*change > tolerance);
    RELEASE(next);
    lks_kernel_destroy(kernel);
    return sweeps;
}

int main(int argc, char **argv)
{
    const int64_t cells = optional_integer(argc, argv, 64);
    if (cells < 2 || cells > 2048)
        usage("[CELLS]\nCELLS, from 2 to 2048, is the side of the grid.");

    const double h = 1 / (double)cells;
    const lks_array solution = new_matrix(LKS_F64, cells + 1, cells + 1);
    lks_array grid = new_matrix(LKS_F64, cells + 1, cells + 1);
    RUN_ONCE(pose, 0, LKS_SCALAR(&h), solution, grid);

    double change, error;
    const int64_t sweeps = relax(&grid, h * h * h * h / 8, &change);
    RUN_ONCE(compare, BOTH_AXES, grid, solution, LKS_SCALAR(&error));
    const uint64_t digest = digest_of(grid);
    RELEASE(grid, solution);

    /* By the maximum principle, the stencil errs by at most pi^4 h^2 / 48, and stopping early adds
     * at most change / (2 h^2). */
    const double bound = 2.1 * h * h;
    if (!(error <= bound))
        fail("the error is %g, and should be at most %g", error, bound);
    printf("%" PRId64 " sweeps, the last with a change of %.3e\n", sweeps, change);
    printf("largest error %.3e\n", error);
    print_digest(digest);
    return finish();
}
