/* One step of a particle-in-cell code on a periodic grid: move the particles, sort them by cell,
 * find where each cell's particles start, and deposit their charge.
 *
 *     particles
 *
 * The digest that it prints is the same on every backend. */
#include "example.h"

const char program[] = "particles";

enum { PARTICLES = 500000, SIDE = 128, CELLS = SIDE * SIDE };
enum { X, Y, VX, VY, CHARGE, ATTRIBUTES };

static float particles[PARTICLES][ATTRIBUTES], sorted[PARTICLES][ATTRIBUTES];
static int32_t cells[PARTICLES], order[PARTICLES];

/* Cell c has the sorted particles from offsets[c] up to offsets[c + 1]. */
static int64_t counts[CELLS], offsets[CELLS + 1];
static float density[CELLS];

static lks_array as_matrix(float rows[PARTICLES][ATTRIBUTES])
{
    return lks_matrix(rows, LKS_F32, PARTICLES, ATTRIBUTES);
}

/* Positions are uniform over the grid, and velocities and charges over [-1, 1). */
static void create(void)
{
    uint64_t state = 0;
    for (int i = 0; i < PARTICLES; i++)
        for (int attribute = 0; attribute < ATTRIBUTES; attribute++) {
            state = state * 6364136223846793005U + 1442695040888963407U;
            const float uniform = (float)(state >> 40) * 0x1p-24F;
            particles[i][attribute] = attribute <= Y ? SIDE * uniform : 2 * uniform - 1;
        }
}

static float wrapped(float x)
{
    return x < 0 ? x + SIDE : x >= SIDE ? x - SIDE : x;
}

/* The time step is 1. A position just below 0 wraps to SIDE itself, once it is rounded. */
static void move(void)
{
    for (int i = 0; i < PARTICLES; i++) {
        float *p = particles[i];
        p[X] = wrapped(p[X] + p[VX]);
        p[Y] = wrapped(p[Y] + p[VY]);
        cells[i] = (int32_t)p[Y] % SIDE * SIDE + (int32_t)p[X] % SIDE;
    }
}

/* The sort is stable, so the order within a cell is the same on every run. One gather then moves
 * all the attributes. */
static void sort_by_cell(void)
{
    const lks_array keys = LKS_VECTOR(cells, PARTICLES), positions = LKS_VECTOR(order, PARTICLES);
    must(lks_sort(NULL, LKS_ASCENDING, keys, LKS_NONE, keys, positions));
    must(lks_gather(NULL, as_matrix(particles), positions, as_matrix(sorted)));
}

/* An exclusive scan with room for the total turns counts into offsets. */
static void find_offsets(void)
{
    must(lks_bincount(NULL, LKS_VECTOR(cells, PARTICLES), LKS_NONE, LKS_VECTOR(counts, CELLS)));
    must(lks_scan(NULL, LKS_SUM, LKS_EXCLUSIVE, LKS_VECTOR(counts, CELLS),
                  LKS_VECTOR(offsets, CELLS + 1)));
}

/* Each cell gets the exact sum of its charges, rounded once. Atomic additions of floats would round
 * in whatever order the threads arrive. */
static void deposit(void)
{
    const lks_array charges = lks_slice(as_matrix(sorted), 1, CHARGE, CHARGE + 1, 1);
    must(lks_bincount(NULL, LKS_VECTOR(cells, PARTICLES), charges, LKS_VECTOR(density, CELLS)));
}

int main(void)
{
    create();
    move();
    sort_by_cell();
    find_offsets();
    deposit();

    const uint64_t parts[] = {digest_of(as_matrix(sorted)),
                              digest_of(LKS_VECTOR(offsets, CELLS + 1)),
                              digest_of(LKS_VECTOR(density, CELLS))};
    printf("%d particles in %d cells: digest %016" PRIx64 "\n", PARTICLES, CELLS,
           digest_of(LKS_VECTOR(parts, 3)));
    return finish();
}
