/* lockstep compare */
#include "tracing.h"

#include <math.h>

TRACE_SUITE_ON_CPU(command_compare);

Test(command_compare, reports_the_count_the_first_and_the_largest)
{
    SAVE("a.npy", "f4", "(2, 3)", float, 1, NAN, 0, 4, 1024, 6);
    SAVE_BY_COLUMN("b.npy", "f4", "(2, 3)", float, 1, 4, -NAN, 0x1.000006p10F, -0.0F, 6);
    expect_report(
        "lockstep compare a.npy b.npy", 1,
        "2 of 6 elements differ. The first is element 2, at (0, 2):\n"
        "  a.npy: 0 (0x00000000)\n"
        "  b.npy: -0 (0x80000000)\n"
        "The largest error in ulps is 3, and the largest absolute one 0.0003662109375.\n");
    expect_report("lockstep compare --ulps 2 a.npy b.npy", 1, "2 of 6");
    expect_report("lockstep compare --ulps 3 a.npy b.npy", 0, "2 of 6");
    expect_output("lockstep compare - a.npy <a.npy", "0 of 6 elements differ.\n");

    SAVE("c.npy", "f4", "(6,)", float, 1, 2, 0, 4, 1024, 6);
    expect_report("lockstep compare --ulps 9223372036854775807 c.npy a.npy", 1,
                  "1 of 6 elements differs. The first is element 1, at (0, 1):\n"
                  "  c.npy: 2 (0x40000000)\n"
                  "  a.npy: nan (0x7fc00000)\n"
                  "The largest error is a NaN against a number.\n");
}

Test(command_compare, takes_integers_scalars_and_nothing)
{
    SAVE("a.npy", "i1", "()", int8_t, -128);
    SAVE("b.npy", "i1", "()", int8_t, 127);
    expect_report("lockstep compare a.npy b.npy", 1,
                  "  a.npy: -128 (0x80)\n  b.npy: 127 (0x7f)\nThe largest error in ulps is 255,");
    save_npy("e.npy", "f8", "(0, 3)", false, "", 0);
    expect_output("lockstep compare e.npy e.npy", "0 of 0 elements differ.\n");
}

Test(command_compare, trouble_has_its_own_exit_code)
{
    SAVE("a.npy", "i4", "(1, 2)", int32_t, 1, 2);
    SAVE("b.npy", "u4", "(1, 2)", uint32_t, 1, 2);
    SAVE("c.npy", "i4", "(2, 1)", int32_t, 1, 2);
    SAVE("d.npy", "i4", "(1,)", int32_t, 1);
    expect_error("lockstep compare a.npy b.npy", 2, "a.npy holds int32, and b.npy uint32");
    expect_error("lockstep compare a.npy c.npy", 2, "a.npy has shape (1, 2), and c.npy (2, 1)");
    expect_error("lockstep compare a.npy d.npy", 2, "and d.npy (1,)");
    expect_error("lockstep compare a.npy x.npy", 2, "cannot read x.npy");
    expect_error("lockstep compare --backend cuda:99 a.npy a.npy", 2, "CUDA");
    expect_error("lockstep compare a.npy a.npy >/dev/full", 2, "cannot write");
    expect_output("LOCKSTEP_TRACE=t lockstep compare a.npy a.npy && test ! -e t",
                  "0 of 2 elements differ.\n");
}
