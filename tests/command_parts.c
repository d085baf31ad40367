/* reduce and scan with --axis and --offsets. */
#include "command.h"

COMMAND_SUITE(command_parts);

Test(command_parts, reduce_takes_axes_as_numpy_does)
{
    SAVE("x.npy", "i2", "(2, 3, 2)", int16_t, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12);
    expect_output("lockstep reduce --axis 0 x.npy", "8 10\n12 14\n16 18\n");
    expect_output("lockstep reduce --axis -1 x.npy", "3 7 11\n15 19 23\n");
    expect_output("lockstep reduce --axis 0,2 x.npy", "18\n26\n34\n");
    expect_output("lockstep reduce --axis -1 --axis=-3 x.npy", "18\n26\n34\n");
    expect_output("lockstep reduce --axis 2,0,1 x.npy -o all && "
                  "lockstep reduce --op max --axis 1 x.npy -o max",
                  "");
    EXPECT_NPY("all", "<i8", "()", int64_t, 78);
    EXPECT_NPY("max", "<i2", "(2, 2)", int16_t, 5, 6, 11, 12);

    SAVE_BY_COLUMN("ties.npy", "f4", "(2, 5)", float, 2, 1, 3, 3, 0, 1, 3, 3, 3, 1);
    expect_output("lockstep reduce --op argmax --axis 1 ties.npy", "1\n1\n");
    expect_output("lockstep reduce --op argmin --axis 0 ties.npy | xargs", "1 0 0 0 1\n");
}

Test(command_parts, scan_along_an_axis_keeps_the_shape)
{
    SAVE_BY_COLUMN("x.npy", "u1", "(2, 3)", uint8_t, 3, 1, 1, 5, 4, 9);
    expect_output("lockstep scan --axis 0 x.npy", "3 1 4\n4 6 13\n");
    expect_output("lockstep scan --axis -1 --exclusive x.npy -o y.npy", "");
    EXPECT_NPY("y.npy", "<u8", "(2, 3)", uint64_t, 0, 3, 4, 0, 1, 6);
}

Test(command_parts, an_axis_may_be_empty)
{
    save_npy("x.npy", "f4", "(0, 2)", false, "", 0);
    expect_output("lockstep reduce --op min --axis 0 x.npy", "inf\ninf\n");
    expect_output("lockstep reduce --axis 1 x.npy -o r && lockstep scan --axis 1 x.npy -o s", "");
    expect_npy("r", "<f4", "(0,)", "", 0);
    expect_npy("s", "<f4", "(0, 2)", "", 0);
}

Test(command_parts, offsets_of_any_integer_type_cut_segments)
{
    SAVE("x.npy", "i4", "(3,)", int32_t, 5, 7, 1);
    SAVE("i8.npy", "i8", "(6,)", int64_t, 0, 0, 2, 2, 3, 3);
    SAVE("u1.npy", "u1", "(6,)", uint8_t, 0, 0, 2, 2, 3, 3);
    expect_output("lockstep reduce --offsets i8.npy x.npy | xargs", "0 12 0 1 0\n");
    expect_output("lockstep reduce --op argmax --offsets u1.npy x.npy | xargs", "-1 1 -1 0 -1\n");
    expect_output("lockstep scan --offsets u1.npy x.npy | xargs", "5 12 1\n");
    expect_output("cat x.npy i8.npy | lockstep scan --exclusive --offsets - - | xargs", "0 5 0\n");
}

Test(command_parts, offsets_may_cover_a_part_or_nothing)
{
    SAVE_BY_COLUMN("x.npy", "f8", "(2, 3)", double, 1, 4, 2, 5, 3, 6);
    SAVE("part.npy", "u4", "(3,)", uint32_t, 1, 4, 5);
    SAVE("none.npy", "i2", "(1,)", int16_t, 6);
    expect_output("lockstep reduce --offsets part.npy x.npy", "9\n5\n");
    expect_noted_output("lockstep scan --offsets part.npy x.npy | xargs", "0 2 5 9 5 0\n",
                        "wrote 0 for the 2 of 6 elements");
    expect_output("lockstep reduce --offsets none.npy x.npy -o y.npy", "");
    expect_npy("y.npy", "<f8", "(0,)", "", 0);
}

Test(command_parts, offsets_out_of_order_or_range_are_named_and_nothing_is_written)
{
    SAVE("x.npy", "i4", "(3,)", int32_t, 5, 7, 1);
    SAVE("falls.npy", "i8", "(4,)", int64_t, 0, 2, 1, 3);
    SAVE("past.npy", "u8", "(2,)", uint64_t, 0, 4);
    SAVE("negative.npy", "i1", "(2,)", int8_t, -1, 3);
    expect_error("lockstep reduce --offsets falls.npy x.npy -o y", 1,
                 "falls.npy does not cut x.npy into segments: offsets[2] is 1, which falls");
    expect_error("lockstep scan --offsets past.npy x.npy -o y", 1,
                 "offsets[1] is 4, outside the 3");
    expect_error("lockstep reduce --offsets negative.npy x.npy -o y", 1,
                 "offsets[0] is -1, outside");
    expect_output("test ! -e y", "");
}

COMMAND_SUITE_ON_CPU(command_bad_parts);

Test(command_bad_parts, a_refusal_names_the_file_and_the_cause)
{
    SAVE("x.npy", "f4", "(1, 2)", float, 1, 2);
    SAVE("scalar.npy", "i4", "()", int32_t, 0);
    SAVE("matrix.npy", "i4", "(1, 2)", int32_t, 0, 2);
    SAVE("mask.npy", "b1", "(2,)", uint8_t, 0, 1);
    save_npy("empty.npy", "i8", "(0,)", false, "", 0);

    static const char *const cases[][2] = {
        {"lockstep reduce --axis 2 x.npy", "x.npy has no axis 2: its shape is (1, 2)"},
        {"lockstep scan --axis -3 x.npy", "x.npy has no axis -3"},
        {"lockstep scan --axis 0 scalar.npy", "its shape is ()"},
        {"lockstep reduce --axis 1,-1 x.npy", "names axis 1 of x.npy twice"},
        {"lockstep scan --op or --axis 0 x.npy", "--op or needs integers"},
        {"lockstep reduce --offsets absent.npy x.npy", "cannot read absent.npy"},
        {"lockstep reduce --offsets x.npy x.npy", "must be integers, but x.npy holds float32"},
        {"lockstep reduce --offsets mask.npy x.npy", "mask.npy holds bool"},
        {"lockstep scan --offsets matrix.npy x.npy", "matrix.npy has shape (1, 2)"},
        {"lockstep reduce --offsets empty.npy x.npy", "empty.npy has shape (0,)"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++)
        expect_error(cases[i][0], 1, cases[i][1]);
}
