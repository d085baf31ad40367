/* The examples that compute with floats. Serial loops over the host's libm give the figures that
 * they print. Their digests hang on every last bit, and are pinned, so all backends must agree. */
#include "examples.h"

#include <math.h>

COMMAND_SUITE(examples_numeric);
COMMAND_SUITE_ON_CPU(examples_numeric_input);

enum { MOST_CELLS = 24 };

/* Returns the largest error. */
static double expect_jacobi(int cells, const char *digest)
{
    static double exact[MOST_CELLS + 1][MOST_CELLS + 1], u[2][MOST_CELLS + 1][MOST_CELLS + 1];
    for (int i = 0; i <= cells; i++)
        for (int j = 0; j <= cells; j++) {
            exact[i][j] = sin(M_PI * j / cells) / exp(M_PI * i / cells);
            u[0][i][j] = u[1][i][j] = i % cells && j % cells ? 0 : exact[i][j];
        }
    int sweeps = 0;
    double change, error;
    do {
        double(*old)[MOST_CELLS + 1] = u[sweeps % 2], (*new)[MOST_CELLS + 1] = u[1 - sweeps % 2];
        sweeps++;
        change = error = 0;
        for (int i = 1; i < cells; i++)
            for (int j = 1; j < cells; j++) {
                new[i][j] = (old[i][j - 1] + old[i][j + 1] + old[i - 1][j] + old[i + 1][j]) / 4;
                change = fmax(change, fabs(new[i][j] - old[i][j]));
                error = fmax(error, fabs(new[i][j] - exact[i][j]));
            }
    } while (change > pow(cells, -4) / 8);

    char line[64] = "", wanted[160] = "";
    APPEND(line, EXAMPLE("jacobi %d"), cells);
    APPEND(wanted, "%d sweeps, the last with a change of %.3e\nlargest error %.3e\ndigest %s\n",
           sweeps, change, error, digest);
    expect_output(line, wanted);
    return error;
}

Test(examples_numeric, jacobi_nears_the_solution_with_the_square_of_the_spacing)
{
    require_examples();
    const double coarse = expect_jacobi(MOST_CELLS / 2, "9e6347ceec8eebfe");
    const double fine = expect_jacobi(MOST_CELLS, "47eafaa80484a313");
    cr_expect(fabs(coarse / fine - 4) < 0.2, "the errors are %g and %g", coarse, fine);
}

enum { CLOUD = 301 };

struct vortex {
    double x, y, strength;
};

/* Moves `to` along the flow that `at` has at its own places. */
static void drift(int n, const struct vortex *at, double time, struct vortex *to)
{
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
            const double dx = at[i].x - at[j].x, dy = at[i].y - at[j].y;
            const double turn = time * at[j].strength / (2 * M_PI * (dx * dx + dy * dy + 0.01));
            to[i].x -= turn * dy;
            to[i].y += turn * dx;
        }
}

static void evolve(int n, struct vortex *vortices, double time, int steps)
{
    for (int i = 0; i < steps; i++) {
        struct vortex halfway[CLOUD];
        memcpy(halfway, vortices, (size_t)n * sizeof *halfway);
        drift(n, vortices, time / steps / 2, halfway);
        drift(n, halfway, time / steps, vortices);
    }
}

Test(examples_numeric, vortices_move_as_in_a_serial_loop)
{
    require_examples();
    struct vortex pair[] = {{-0.25, 0, 0.75}, {0.75, 0, 0.25}}, cloud[CLOUD];
    evolve(2, pair, M_PI * M_PI * 1.01, 100);
    for (int i = 0; i < CLOUD; i++) {
        const double share = (i + 0.5) / CLOUD, angle = 2 * M_PI * i / pow((1 + sqrt(5)) / 2, 2);
        cloud[i] = (struct vortex){sqrt(share) * cos(angle), sqrt(share / 4) * sin(angle),
                                   (2 - 2 * share) / CLOUD};
    }
    evolve(CLOUD, cloud, 2, 20);

    char wanted[256] = "";
    APPEND(wanted,
           "a quarter turn takes (-0.25, 0) to (%.6f, %.6f)\n"
           "a quarter turn takes (0.75, 0) to (%.6f, %.6f)\n"
           "the last of 301 vortices ends at (%.6f, %.6f)\n"
           "digest f563e5bd4e2ab0ff\n",
           pair[0].x, pair[0].y, pair[1].x, pair[1].y, cloud[CLOUD - 1].x, cloud[CLOUD - 1].y);
    expect_output(EXAMPLE("vortices 301"), wanted);
}

static void expect_regression(const char *line, const char *fit, const char *digest)
{
    const double spread = log(1 + exp(-1) + exp(-2));
    char wanted[512] = "";
    APPEND(wanted,
           "%s\n"
           "log-sum-exp of 1 3 2: %.12g\n"
           "log-sum-exp of 1001 1003 1002: %.12g\n"
           "log-sum-exp of -1000 -1000 -1000: %.12g\n"
           "log-sum-exp of -inf -inf 0.5: 0.5\n"
           "log-sum-exp of -inf -inf -inf: -inf\n"
           "digest %s\n",
           fit, 3 + spread, 1003 + spread, log(3) - 1000, digest);
    expect_output(line, wanted);
}

/* NIST certifies -0.262323073774029. The exact fit to the data as doubles is -0.26232307377402675.
 */
Test(examples_numeric, regression_gives_the_certified_norris_coefficients)
{
    require_examples();
    enter_data("nist");
    expect_regression(EXAMPLE("regression Norris.dat"),
                      "36 points: intercept -0.262323073774027, slope 1.00211681802045",
                      "8cb21b7df7560611");
}

/* These lie off their line by 1, -2, 1, 1, -2, 1, which neither lifts nor tilts it. With x as large
 * as a time in milliseconds, plainly rounded residuals would cost half of the digits. */
Test(examples_numeric, regression_fits_points_far_from_the_origin)
{
    require_examples();
    SAVE_TEXT("points", "\xef\xbb\xbf"
                        "4 1e12\r\n-0.25\t1000000000005\r\n\r\n  1.5 1.00000000001e12  \r\n"
                        "-96 +1000000000400\r-99.5 1000000000402\n-97 1000000000404");
    expect_regression(EXAMPLE("regression points"), "6 points: intercept 250000000003, slope -0.25",
                      "fd4fe8ca5a1eed00");
}

#define NIST_FILE(b0, b1)                                                                          \
    "NIST/ITL StRD\nData: 1 Response Variable (y)\n 3 Observations\n y = B0 + B1*x + e\n"          \
    " B0 " b0 " 0.1\n B1 " b1 " 0.1\nData:  y  x\n3 1\n5 2\n7 3\n"

Test(examples_numeric_input, regression_holds_the_fit_to_the_certified_values)
{
    require_examples();
    SAVE_TEXT("set", NIST_FILE("1.00000000000000", "0.2E+01"));
    expect_output(EXAMPLE("regression set >out && head -n 1 out"),
                  "3 points: intercept 1, slope 2\n");
    SAVE_TEXT("set", NIST_FILE("1.0000000000001", "2"));
    expect_error(EXAMPLE("regression set"), 1, "B0 is 1, but 1.0000000000001 is certified");
    SAVE_TEXT("set", NIST_FILE("1", "-2"));
    expect_error(EXAMPLE("regression set"), 1, "B1 is 2, but -2 is certified");
}

Test(examples_numeric_input, regression_refuses_what_gives_no_line)
{
    static const char *const cases[][2] = {
        {"1 2\r\n\r\n3,5 4\r\n", "line 3: expected a finite number such as -1.5e3, found \"3,5\""},
        {"1 2\n3 nan\n", "line 2: expected a finite number such as -1.5e3, found \"nan\""},
        {"1 2\n3\n4 5\n", "line 2: expected a finite number such as -1.5e3, found nothing"},
        {"1 2 3\n", "line 1: expected only y and x, found \"3\""},
        {"NIST/ITL StRD\n1 2\n3 4\n", "expected \"Data: y x\""},
        {" \n", "points: no data"},
        {"1 0.1\n2 0.1\n3 0.1\n", "two different values of x"},
        {"1 1e200\n2 2e200\n", "too large or too small"},
        {"1 1e-200\n2 2e-200\n", "too large or too small"},
    };
    require_examples();
    expect_error(EXAMPLE("regression points"), 1, "cannot read points: No such file");
    expect_error(EXAMPLE("regression ."), 1, "Is a directory");
    FOR_EACH(c, cases) {
        save_bytes("points", (*c)[0], strlen((*c)[0]));
        expect_error(EXAMPLE("regression points"), 1, (*c)[1]);
    }
}

Test(examples_numeric_input, bad_arguments_give_the_usage)
{
    require_examples();
    expect_error(EXAMPLE("jacobi 1"), 2, "Usage: jacobi [CELLS]");
    expect_error(EXAMPLE("jacobi 8x"), 2, "Usage: jacobi [CELLS]");
    expect_error(EXAMPLE("jacobi 8 8"), 2, "Usage: jacobi [CELLS]");
    expect_error(EXAMPLE("vortices 0"), 2, "Usage: vortices [COUNT]");
    expect_error(EXAMPLE("vortices 99999999999999999999"), 2, "Usage: vortices [COUNT]");
    expect_error(EXAMPLE("regression"), 2, "Usage: regression FILE");
}

Test(examples_numeric_input, output_that_is_lost_is_a_failure)
{
    require_examples();
    expect_error(EXAMPLE("jacobi 2 >/dev/full"), 1, "jacobi: cannot write the output");
}
