/* The programs of examples/ that need no kernel of their own. */
#include "examples.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#define JAGGED EXAMPLE("jagged .")
#define PARTICLE_STEP EXAMPLE("particles")

COMMAND_SUITE(examples);

Test(examples, jagged_gives_the_known_answers)
{
    require_examples();
    enter_data("jagged");
    expect_output(JAGGED, "1000 events, 2372 muons\n"
                          "events with 0, 1, ... muons: 23 105 554 192 78 36 5 3 1 1 1 0 0 1\n"
                          "exact sum of pt: 44958.01849317551 GeV\n"
                          "highest pt: muon 2107\n"
                          "muons above 25 GeV: 399\n"
                          "events with such a muon: 288, by the pt of the leading one:\n"
                          "   25 to  35 GeV: 125\n"
                          "   35 to  45 GeV: 77\n"
                          "   45 to  55 GeV: 42\n"
                          "   55 to  65 GeV: 22\n"
                          "   65 to  75 GeV: 8\n"
                          "   75 to  85 GeV: 5\n"
                          "   85 to  95 GeV: 2\n"
                          "   95 to 105 GeV: 0\n"
                          "events with just two muons, of opposite charge: 415\n");
}

/* Among the events are empty ones, one just at the cut, one past the last bin, a pair of like
 * charge, and four muons with no net charge. */
Test(examples, jagged_analyses_a_small_set)
{
    require_examples();
    SAVE("cms_muon_counts.npy", "i8", "(7,)", int64_t, 0, 2, 1, 2, 4, 1, 0);
    SAVE("cms_muon_pt.npy", "f4", "(10,)", float, 10, 30.5F, 25, 60, 26, 1, 2, 34, 3, 500);
    SAVE("cms_muon_charge.npy", "i4", "(10,)", int32_t, 1, -1, 1, -1, -1, 1, -1, 1, -1, 1);
    expect_output(JAGGED, "7 events, 10 muons\n"
                          "events with 0, 1, ... muons: 2 2 2 0 1\n"
                          "exact sum of pt: 691.5 GeV\n"
                          "highest pt: muon 9\n"
                          "muons above 25 GeV: 5\n"
                          "events with such a muon: 4, by the pt of the leading one:\n"
                          "   25 to  35 GeV: 2\n"
                          "   35 to  45 GeV: 0\n"
                          "   45 to  55 GeV: 0\n"
                          "   55 to  65 GeV: 1\n"
                          "   65 to  75 GeV: 0\n"
                          "   75 to  85 GeV: 0\n"
                          "   85 to  95 GeV: 0\n"
                          "   95 to 105 GeV: 0\n"
                          "events with just two muons, of opposite charge: 1\n");
}

Test(examples, jagged_takes_a_set_without_events)
{
    require_examples();
    save_npy("cms_muon_counts.npy", "i8", "(0,)", false, "", 0);
    save_npy("cms_muon_pt.npy", "f4", "(0,)", false, "", 0);
    save_npy("cms_muon_charge.npy", "i4", "(0,)", false, "", 0);
    expect_output(JAGGED " >out && sed -n '1p;$p' out",
                  "0 events, 0 muons\nevents with just two muons, of opposite charge: 0\n");
}

Test(examples, jagged_refuses_files_that_do_not_fit)
{
    require_examples();
    expect_error(JAGGED, 1, "cannot read ./cms_muon_counts.npy");
    SAVE("cms_muon_counts.npy", "i8", "(2,)", int64_t, 1, 2);
    SAVE("cms_muon_pt.npy", "f8", "(2,)", double, 1, 2);
    expect_error(JAGGED, 1, "cms_muon_pt.npy is no vector of float32");
    SAVE("cms_muon_pt.npy", "f4", "(2,)", float, 1, 2);
    SAVE("cms_muon_charge.npy", "i4", "(2,)", int32_t, 1, -1);
    expect_error(JAGGED, 1, "must add up to the lengths");
    SAVE("cms_muon_counts.npy", "i8", "(2,)", int64_t, 3, -1);
    expect_error(JAGGED, 1, "must not be negative");
}

enum { PARTICLES = 500000, SIDE = 128, CELLS = SIDE * SIDE, ATTRIBUTES = 5 };

/* Draws and moves the example's next particle: x, y, vx, vy, charge. Returns its cell. */
static int next_particle(uint64_t *state, float p[ATTRIBUTES])
{
    for (int i = 0; i < ATTRIBUTES; i++) {
        *state = *state * 6364136223846793005U + 1442695040888963407U;
        const double draw = (double)(*state >> 40);
        p[i] = (float)(i < 2 ? draw * 0x1p-17 : draw * 0x1p-23 - 1);
    }
    for (int i = 0; i < 2; i++) {
        p[i] += p[i + 2];
        p[i] -= SIDE * floorf(p[i] / SIDE);
    }
    return (int)p[1] % SIDE * SIDE + (int)p[0] % SIDE;
}

static uint64_t digest_on_cpu(lks_array array)
{
    uint64_t digest;
    lks_context *context = new_context("cpu:portable");
    ASSERT_OK(lks_digest(context, array, LKS_NONE, LKS_SCALAR(&digest)));
    lks_context_destroy(context);
    return digest;
}

/* The same step by a counting sort. Charges are multiples of 2^-23, so doubles add them exactly. */
Test(examples, particles_prints_the_digest_of_a_serial_step)
{
    static float sorted[PARTICLES][ATTRIBUTES], density[CELLS];
    static int64_t offsets[CELLS + 1], placed[CELLS];
    static double charge[CELLS];
    require_examples();

    float particle[ATTRIBUTES];
    uint64_t state = 0;
    for (int i = 0; i < PARTICLES; i++) {
        const int cell = next_particle(&state, particle);
        offsets[cell + 1]++;
        charge[cell] += particle[4];
    }
    for (int cell = 0; cell < CELLS; cell++) {
        offsets[cell + 1] += offsets[cell];
        density[cell] = (float)charge[cell];
    }
    state = 0;
    for (int i = 0; i < PARTICLES; i++) {
        const int cell = next_particle(&state, particle);
        memcpy(sorted[offsets[cell] + placed[cell]++], particle, sizeof particle);
    }

    const uint64_t parts[] = {digest_on_cpu(lks_matrix(sorted, LKS_F32, PARTICLES, ATTRIBUTES)),
                              digest_on_cpu(LKS_VECTOR(offsets, CELLS + 1)),
                              digest_on_cpu(LKS_VECTOR(density, CELLS))};
    char wanted[80];
    (void)snprintf(wanted, sizeof wanted,
                   "500000 particles in 16384 cells: digest %016" PRIx64 "\n",
                   digest_on_cpu(LKS_VECTOR(parts, 3)));
    expect_output(PARTICLE_STEP, wanted);
    expect_output("OMP_NUM_THREADS=3 " PARTICLE_STEP, wanted);
    expect_error("LOCKSTEP_BACKEND=gpu " PARTICLE_STEP, 1, "gpu");
}
