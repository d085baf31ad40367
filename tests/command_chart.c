/* The bar chart of `lockstep histogram`, in a pseudo-terminal and outside one. */
#include "command.h"

#include <fcntl.h>
#include <float.h>
#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

COMMAND_SUITE(command_chart);

/* The line succeeds, and shows exactly `wanted` on a terminal of so many columns. */
static void expect_on_terminal(unsigned short columns, const char *line, const char *wanted)
{
    const int master = posix_openpt(O_RDWR | O_NOCTTY);
    if (master < 0)
        cr_skip_test("there are no pseudo-terminals");
    cr_assert(grantpt(master) == 0 && unlockpt(master) == 0);
    const int terminal = open(ptsname(master), O_RDWR | O_NOCTTY);
    struct termios modes;
    cr_assert(terminal >= 0 && tcgetattr(terminal, &modes) == 0);
    cfmakeraw(&modes);
    cr_assert(tcsetattr(terminal, TCSANOW, &modes) == 0 &&
              ioctl(terminal, TIOCSWINSZ, &(struct winsize){.ws_col = columns}) == 0);

    char redirected[512], shown[2048] = "";
    (void)snprintf(redirected, sizeof redirected, "{ %s; } >%s", line, ptsname(master));
    expect_output(redirected, "");
    close(terminal);
    for (ssize_t length = 0, got = 1; got > 0; length += got)
        got = read(master, shown + length, sizeof shown - 1 - (size_t)length);
    close(master);
    cr_expect(strcmp(shown, wanted) == 0, "%s\nexpected\n%sgot\n%s", line, wanted, shown);
}

/* With these, `lockstep histogram SUMS` gives bin i the value i of the arguments. */
#define SUMS "bins.npy --weights sums.npy"
#define SAVE_SUMS(a, b, c, d)                                                                      \
    SAVE("bins.npy", "u1", "(4,)", uint8_t, 0, 1, 2, 3);                                           \
    SAVE("sums.npy", "f8", "(4,)", double, a, b, c, d)

Test(command_chart, appears_in_a_terminal_or_on_request)
{
    static const char chart[] = "0  1 |########\n1  0 |\n2  2 |################\n";
    SAVE("x.npy", "i4", "(3,)", int32_t, 2, 0, 2);
    expect_on_terminal(22, "lockstep histogram x.npy", chart);
    expect_on_terminal(22, "lockstep histogram x.npy --no-chart", "1\n0\n2\n");
    expect_on_terminal(22, "lockstep histogram x.npy | cat", "1\n0\n2\n");
    expect_on_terminal(22, "lockstep histogram x.npy -o y.npy", "");
    EXPECT_NPY("y.npy", "<i8", "(3,)", int64_t, 1, 0, 2);
    expect_on_terminal(60, "export COLUMNS=22; lockstep histogram x.npy", chart);
    expect_output("export COLUMNS=22; lockstep histogram x.npy --chart", chart);
    expect_error("lockstep histogram x.npy --chart >/dev/full", 1, "cannot write to standard");
}

Test(command_chart, has_80_columns_if_no_width_is_known)
{
    char chart[82] = "0  1 |";
    memset(chart + 6, '#', 74);
    chart[80] = '\n';
    SAVE("x.npy", "i4", "(1,)", int32_t, 0);
    expect_on_terminal(0, "lockstep histogram x.npy", chart);
    expect_output("export COLUMNS=wide; lockstep histogram x.npy --chart", chart);
}

Test(command_chart, uses_blocks_in_a_utf8_locale)
{
    if (!setlocale(LC_CTYPE, "C.UTF-8"))
        cr_skip_test("there is no locale C.UTF-8");
    SAVE_SUMS(-4, -1.5, 2.25, 8);
    expect_on_terminal(22, "LC_ALL=C.UTF-8; lockstep histogram " SUMS,
                       "0    -4 ████│\n"
                       "1  -1.5   ▐█│\n"
                       "2  2.25     │██▎\n"
                       "3     8     │████████\n");
}

Test(command_chart, draws_sums_of_any_sign_and_size)
{
    SAVE_SUMS(-DBL_MAX, DBL_MAX, DBL_TRUE_MIN, 0);
    expect_on_terminal(42, "lockstep histogram " SUMS,
                       "0  -1.7976931348623157e+308 ######|\n"
                       "1   1.7976931348623157e+308       |######\n"
                       "2                    5e-324       |.\n"
                       "3                         0       |\n");
    SAVE_SUMS(-INFINITY, NAN, 2, INFINITY);
    expect_on_terminal(25, "lockstep histogram " SUMS,
                       "0  -inf <<<|\n"
                       "1   nan    |\n"
                       "2     2    |############\n"
                       "3   inf    |>>>>>>>>>>>>>\n");
    SAVE_SUMS(-1, -2, 0, 0);
    expect_on_terminal(19, "lockstep histogram " SUMS,
                       "0  -1       ######|\n"
                       "1  -2 ############|\n"
                       "2   0             |\n"
                       "3   0             |\n");
    SAVE_SUMS(0, NAN, 0, 0);
    expect_on_terminal(30, "lockstep histogram " SUMS, "0    0 |\n1  nan |\n2    0 |\n3    0 |\n");
}

Test(command_chart, labels_edges_with_the_digits_that_matter)
{
    SAVE("x.npy", "f8", "(1,)", double, NAN);
    expect_on_terminal(80, "lockstep histogram x.npy --range -0.1 0.2 --bins 3",
                       "[-0.1,   0)  0 |\n"
                       "[   0, 0.1)  0 |\n"
                       "[ 0.1, 0.2]  0 |\n");
    expect_on_terminal(80, "lockstep histogram x.npy --edges -inf,1,1.00000001,123456789",
                       "[      -inf,          1)  0 |\n"
                       "[         1, 1.00000001)  0 |\n"
                       "[1.00000001,  123456789]  0 |\n");
}

Test(command_chart, shortens_its_rows_in_a_narrow_terminal)
{
    SAVE_SUMS(1 / 3.0, 0, 0, 2 / 3.0);
    expect_on_terminal(20, "lockstep histogram --edges 0,1.5,3 " SUMS,
                       "  0  0.333 |####\n"
                       "1.5  0.667 |########\n");
    expect_on_terminal(12, "lockstep histogram --edges 0,1.5,3 " SUMS, "  0  0.333\n1.5  0.667\n");
}

Test(command_chart, sums_many_bins_into_rows)
{
    SAVE("x.npy", "u1", "(4,)", uint8_t, 0, 3, 4, 255);
    expect_noted_output("export COLUMNS=29; lockstep histogram x.npy --chart | sed -n '1,2p;$p;$='",
                        "  0 to   3  2 |##############\n"
                        "  4 to   7  1 |#######\n"
                        "252 to 255  1 |#######\n"
                        "64\n",
                        "a row sums 4 of the 256 bins");
    SAVE("odd.npy", "u1", "(1,)", uint8_t, 100);
    expect_noted_output("export COLUMNS=29; lockstep histogram odd.npy --chart | tail -n 2",
                        " 98 to 99  0 |\n"
                        "100        1 |###############\n",
                        "a row sums 2 of the 101 bins");
}
