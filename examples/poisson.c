/* Poisson's equation on the unit square, by conjugate gradients on any number of MPI ranks.
 *
 *     mpirun -n RANKS poisson [--plain] [POINTS]
 *
 * The grid has POINTS unknowns to a side, and each rank a band of its rows. The right-hand side is
 * made from a known solution, which the iteration must find again.
 *
 * It shows a residual history that is the same on any ranks and backends. With --plain, each rank
 * takes its own dot product and MPI_Allreduce adds them up: the history then follows the ranks. */
#include "example.h"

#include <lockstep/mpi.h>

#include <math.h>
#include <string.h>

const char program[] = "poisson";

enum { MOST_POINTS = 4096, REPORT_EVERY = 50 };

static const lks_kernel_source pose = {
    .params = "int64_t first_row, double h, out double solution, out int64_t id",
    .map = "int64_t i = first_row + lks_index(0), j = lks_index(1);\n"
           "double x = (j + 1) * h, y = (i + 1) * h;\n"
           "solution = x * (1 - x) * y * (1 - y) * exp(3 * x * y);\n"
           "id = i * lks_extent(1) + j;",
};

static const lks_kernel_source laplacian = {
    .params = "T centre, T north, T south, T west, T east, out T image",
    .map = "image = 4 * centre - north - south - west - east;",
};

static const lks_kernel_source update = {
    .params = "T a, T x, T b, T y, out T z",
    .map = "z = a * x + b * y;",
};

/* This rank's rows of the grid. */
struct band {
    int rank, above, below; /* its own, and its neighbours' */
    int64_t first_row, rows, points;
    bool plain;
    lks_kernel *laplacian, *update;
    lks_array padded; /* what the Laplacian is applied to, with a halo of zeros or of neighbours */
};

/* If there are more ranks than rows, the last ones have none. */
static struct band new_band(int64_t points, bool plain)
{
    struct band band = {.points = points, .plain = plain};
    int ranks;
    MPI_Comm_rank(MPI_COMM_WORLD, &band.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    const int64_t even = points / ranks, larger = points % ranks;
    band.rows = even + (band.rank < larger);
    band.first_row = band.rank * even + (band.rank < larger ? band.rank : larger);
    band.above = band.rank > 0 && band.rows > 0 ? band.rank - 1 : MPI_PROC_NULL;
    band.below = band.first_row + band.rows < points ? band.rank + 1 : MPI_PROC_NULL;
    band.laplacian = new_kernel(laplacian);
    band.update = new_kernel(update);
    band.padded = new_matrix(LKS_F64, band.rows + 2, points + 2);
    return band;
}

static void clear(lks_array matrix)
{
    const double zero = 0;
    lks_array zeros = LKS_MATRIX(&zero, matrix.shape[0], matrix.shape[1]);
    zeros.stride[0] = zeros.stride[1] = 0;
    must(lks_copy(NULL, zeros, matrix));
}

/* The band's own points, or their neighbours in one direction. */
static lks_array inside(const struct band *band, int down, int right)
{
    return columns_of(rows_of(band->padded, 1 + down, band->rows), 1 + right, band->points);
}

/* Through host memory, so that MPI need not know of GPUs. */
static void pass_row(const struct band *band, int64_t sent, int to, int64_t received, int from)
{
    static double row[MOST_POINTS + 2];
    const lks_array buffer = LKS_VECTOR(row, band->points + 2);
    must(lks_copy(NULL, rows_of(band->padded, sent, 1), buffer));
    MPI_Sendrecv_replace(row, (int)band->points + 2, MPI_DOUBLE, to, 0, from, 0, MPI_COMM_WORLD,
                         MPI_STATUS_IGNORE);
    if (from != MPI_PROC_NULL)
        must(lks_copy(NULL, buffer, rows_of(band->padded, received, 1)));
}

static void apply_laplacian(const struct band *band, lks_array image)
{
    pass_row(band, 1, band->above, band->rows + 1, band->below);
    pass_row(band, band->rows, band->below, 0, band->above);
    RUN(band->laplacian, 0, inside(band, 0, 0), inside(band, -1, 0), inside(band, 1, 0),
        inside(band, 0, -1), inside(band, 0, 1), image);
}

/* y = a x + b y */
static void combine(const struct band *band, double a, lks_array x, double b, lks_array y)
{
    RUN(band->update, 0, LKS_SCALAR(&a), x, LKS_SCALAR(&b), y, y);
}

static double dot(const struct band *band, lks_array x, lks_array y)
{
    double product;
    if (band->plain) {
        must(lks_dot(NULL, LKS_SUM, x, y, LKS_SCALAR(&product)));
        MPI_Allreduce(MPI_IN_PLACE, &product, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    } else {
        must(lks_mpi_dot(NULL, MPI_COMM_WORLD, LKS_SUM, x, y, LKS_SCALAR(&product)));
    }
    return product;
}

/* Starts from x = 0, where the residual r is the right-hand side. */
static void solve(const struct band *band, lks_array r, lks_array x)
{
    const lks_array p = inside(band, 0, 0), q = new_matrix(LKS_F64, band->rows, band->points);
    clear(x);
    must(lks_copy(NULL, r, p));
    double square = dot(band, r, r);
    const double goal = 1e-24 * square;
    for (int64_t step = 1; square > goal && step <= 10 * band->points; step++) {
        apply_laplacian(band, q);
        const double alpha = square / dot(band, p, q), before = square;
        combine(band, alpha, p, 1, x);
        combine(band, -alpha, q, 1, r);
        square = dot(band, r, r);
        combine(band, 1, r, square / before, p);
        if (band->rank == 0 && (step % REPORT_EVERY == 0 || square <= goal))
            printf("step %4" PRId64 "  residual %.16e\n", step, sqrt(square));
    }
    RELEASE(q);
}

static double largest_size(lks_array x)
{
    double least, most;
    must(lks_mpi_reduce(NULL, MPI_COMM_WORLD, LKS_MIN, x, LKS_SCALAR(&least)));
    must(lks_mpi_reduce(NULL, MPI_COMM_WORLD, LKS_MAX, x, LKS_SCALAR(&most)));
    return most > -least ? most : -least;
}

/* Under their ids in the grid, the ranks' digests add up to that of the whole. */
static uint64_t digest_of_all(lks_array x, lks_array ids)
{
    uint64_t digest;
    must(lks_digest(NULL, x, ids, LKS_SCALAR(&digest)));
    MPI_Allreduce(MPI_IN_PLACE, &digest, 1, MPI_UINT64_T, MPI_SUM, MPI_COMM_WORLD);
    return digest;
}

int main(int argc, char **argv)
{
    const bool plain = argc > 1 && strcmp(argv[1], "--plain") == 0;
    const int64_t points = optional_integer(argc - plain, argv + plain, 100);
    if (points < 1 || points > MOST_POINTS)
        usage("[--plain] [POINTS]\nPOINTS, from 1 to 4096, is the side of the grid. --plain sums "
              "with MPI_Allreduce.");
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &(int){0});
    const struct band band = new_band(points, plain);
    const lks_array solution = new_matrix(LKS_F64, band.rows, points);
    const lks_array ids = new_matrix(LKS_I64, band.rows, points);
    const lks_array r = new_matrix(LKS_F64, band.rows, points);
    const lks_array x = new_matrix(LKS_F64, band.rows, points);

    const double h = 1 / (double)(points + 1);
    RUN_ONCE(pose, 0, LKS_SCALAR(&band.first_row), LKS_SCALAR(&h), solution, ids);
    clear(band.padded);
    must(lks_copy(NULL, solution, inside(&band, 0, 0)));
    apply_laplacian(&band, r);
    must(lks_checkpoint(NULL, "right-hand side", r, ids));
    solve(&band, r, x);
    must(lks_checkpoint(NULL, "solution", x, ids));

    const uint64_t digest = digest_of_all(x, ids);
    combine(&band, -1, solution, 1, x);
    const double error = largest_size(x);
    if (!(error <= 1e-9))
        fail("the error is %g, and should be at most 1e-9", error);
    if (band.rank == 0) {
        printf("largest error %.3e\n", error);
        print_digest(digest);
    }
    RELEASE(solution, ids, r, x, band.padded);
    lks_kernel_destroy(band.laplacian);
    lks_kernel_destroy(band.update);
    MPI_Finalize();
    return finish();
}
