/* Known answers on real files, which MATLAB, SciPy, old NumPy and others wrote. */
#include "command.h"

#include <unistd.h>

static void enter_data(void)
{
    if (chdir(require_path("LOCKSTEP_TEST_DATA")) != 0 || chdir("npy") != 0)
        cr_skip_test("LOCKSTEP_TEST_DATA has no folder npy");
}

COMMAND_SUITE(command_data);

Test(command_data, gives_the_known_answers)
{
    static const char *const cases[][2] = {
        {"lockstep reduce --op sum ecg_u2.npy", "107025651\n"},
        {"lockstep reduce --op max ecg_u2.npy", "1754\n"},
        {"lockstep reduce matlab_sine_f4.npy", "640000.06\n"},
        {"lockstep reduce matlab_photo_u1.npy", "46802357\n"},
        {"lockstep reduce fortran_breitwigner.npy", "38765470.184627846\n"},
        {"lockstep reduce scalar_0d.npy", "-464.75314286\n"},
        {"lockstep reduce empty_1d.npy", "0\n"},
        {"lockstep reduce py2_win64_long_shape.npy", "2\n"},
        {"lockstep reduce bigendian_i4.npy", "1225\n"},
        {"lockstep reduce bool_3d.npy", "25\n"},
        {"lockstep scan matlab_sine_f4.npy | tail -n 1", "640000.06\n"},
        {"lockstep histogram bool_3d.npy", "25\n25\n"},
        /* The photograph's largest value first comes at the logical position 138515. */
        {"lockstep scan --op max matlab_photo_u1.npy | grep -n -x 231 | sed -n 1p", "138516:231\n"},
        {"lockstep split --bits 11 --positions ecg_u2.npy | tail -n 1", "15306\n"},
    };
    enter_data();
    for (int i = 0; i < COUNT_OF(cases); i++)
        expect_output(cases[i][0], cases[i][1]);
}

Test(command_data, names_an_unsupported_dtype)
{
    enter_data();
    expect_error("lockstep --backend cpu reduce unsupported/complex64.npy", 1, "'<c8' (complex");
    expect_error("lockstep --backend cpu reduce unsupported/py2_object.npy", 1, "'|O8' (pickled");
}
