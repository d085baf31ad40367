/* `lockstep sort` and `lockstep top-k`. */
#include "command.h"

#include <math.h>

COMMAND_SUITE(command_sort);

/* In logical order it is [[3, 1, 3], [2, 9, -4]]. */
static void save_matrix(void)
{
    SAVE_BY_COLUMN("m.npy", "i2", "(2, 3)", int16_t, 3, 2, 1, 9, 3, -4);
}

Test(command_sort, zeros_tie_and_nan_comes_last)
{
    SAVE("x.npy", "f4", "(5,)", float, 0, -0.0F, -NAN, 1, 0);
    expect_output("lockstep sort --positions x.npy | xargs", "0 1 4 3 2\n");
    expect_output("lockstep sort --positions --descending x.npy | xargs", "3 0 1 4 2\n");
    expect_output("lockstep top-k -k 3 x.npy", "1\n0\n-0\n");
    expect_output("lockstep sort -r x.npy -o y", "");
    EXPECT_NPY("y", "<f4", "(5,)", float, 1, 0, -0.0F, 0, -NAN);
}

Test(command_sort, sort_takes_any_axis_or_all_elements)
{
    save_matrix();
    expect_output("lockstep sort m.npy", "1 3 3\n-4 2 9\n");
    expect_output("lockstep sort --axis -1 --positions m.npy", "1 0 2\n2 0 1\n");
    expect_output("lockstep sort --axis 0 m.npy", "2 1 -4\n3 9 3\n");
    expect_output("lockstep sort --flat -r --positions m.npy | xargs", "4 0 2 3 1 5\n");

    SAVE("cube.npy", "u1", "(2, 2, 2)", uint8_t, 7, 2, 5, 4, 3, 6, 1, 8);
    expect_output("lockstep sort --axis 0 cube.npy", "3 2\n1 4\n\n7 6\n5 8\n");
    expect_output("lockstep sort --axis 1 --positions cube.npy", "1 0\n0 1\n\n1 0\n0 1\n");
    expect_output("lockstep sort --flat cube.npy | xargs", "1 2 3 4 5 6 7 8\n");
}

Test(command_sort, sort_moves_values_with_their_keys)
{
    save_matrix();
    SAVE("v.npy", "f8", "(2, 3)", double, 0.5, 1.5, 2.5, 3.5, 4.5, 5.5);
    expect_output("lockstep sort -r m.npy --values v.npy -o values --keys-out keys", "");
    EXPECT_NPY("values", "<f8", "(2, 3)", double, 0.5, 2.5, 1.5, 4.5, 3.5, 5.5);
    EXPECT_NPY("keys", "<i2", "(2, 3)", int16_t, 3, 3, 1, 9, 2, -4);
    expect_output("lockstep sort --axis 0 m.npy --values v.npy", "3.5 1.5 5.5\n0.5 4.5 2.5\n");

    SAVE("k.npy", "b1", "(6,)", uint8_t, 1, 0, 1, 0, 0, 1);
    expect_output("lockstep sort --flat k.npy --values m.npy --keys-out keys | xargs",
                  "1 2 9 3 3 -4\n");
    EXPECT_NPY("keys", "|b1", "(6,)", uint8_t, 0, 0, 0, 1, 1, 1);
}

Test(command_sort, top_k_gives_entries_and_positions)
{
    save_matrix();
    expect_output("lockstep top-k -k 2 m.npy", "3 3\n9 2\n");
    expect_output("lockstep top-k -k1 --largest --positions m.npy", "0\n1\n");
    expect_output("lockstep top-k --k=3 --smallest m.npy", "1 3 3\n-4 2 9\n");
    expect_output("lockstep top-k -k 2 --flat --positions m.npy", "4\n0\n");
    expect_output("lockstep top-k -k 1 --axis 0 --positions m.npy -o at --keys-out keys", "");
    EXPECT_NPY("at", "<i8", "(1, 3)", int64_t, 0, 1, 0);
    EXPECT_NPY("keys", "<i2", "(1, 3)", int16_t, 3, 9, 3);
}

Test(command_sort, empty_arrays_and_scalars_have_results)
{
    save_matrix();
    save_npy("wide.npy", "f4", "(0, 3)", false, "", 0);
    save_npy("tall.npy", "f4", "(2, 0)", true, "", 0);
    SAVE("scalar.npy", "f8", "()", double, 2.5);
    expect_output(
        "lockstep sort tall.npy -o a && lockstep top-k -k 2 wide.npy -o b && "
        "lockstep top-k -k 0 m.npy -o c && lockstep sort --flat --positions tall.npy -o d",
        "");
    expect_npy("a", "<f4", "(2, 0)", "", 0);
    expect_npy("b", "<f4", "(0, 2)", "", 0);
    expect_npy("c", "<i2", "(2, 0)", "", 0);
    expect_npy("d", "<i8", "(0,)", "", 0);
    expect_output("lockstep sort --flat scalar.npy", "2.5\n");
}

Test(command_sort, a_file_is_sorted_onto_itself_or_left_whole)
{
    SAVE("x.npy", "u8", "(3,)", uint64_t, UINT64_MAX, 0, 7);
    expect_error("lockstep top-k -k 4 x.npy -o x.npy", 1, "k is 4, but x.npy holds only 3");
    expect_error("lockstep sort x.npy -o x.npy --keys-out missing/keys", 1, "missing/keys");
    expect_output("lockstep sort --positions x.npy", "1\n2\n0\n");
    expect_output("lockstep sort x.npy -o x.npy", "");
    EXPECT_NPY("x.npy", "<u8", "(3,)", uint64_t, 0, 7, UINT64_MAX);
}

COMMAND_SUITE_ON_CPU(command_sort_operands);

Test(command_sort_operands, a_refusal_names_the_file_and_the_cause)
{
    save_matrix();
    SAVE("t.npy", "u1", "(3, 2)", uint8_t, 1, 2, 3, 4, 5, 6);
    SAVE("v.npy", "u1", "(6,)", uint8_t, 1, 2, 3, 4, 5, 6);
    SAVE("scalar.npy", "f4", "()", float, 1);
    static const char *const cases[][2] = {
        {"lockstep sort scalar.npy", "scalar.npy has shape (), and so no axis"},
        {"lockstep top-k -k 1 scalar.npy", "scalar.npy has shape (), and so no axis"},
        {"lockstep sort --axis 2 m.npy", "m.npy has no axis 2: its shape is (2, 3)"},
        {"lockstep sort m.npy --values scalar.npy", "6 keys, but scalar.npy holds 1 values"},
        {"lockstep sort m.npy --values v.npy", "the values in v.npy have shape (6,)"},
        {"lockstep sort --flat m.npy --values t.npy", "the values in t.npy have shape (3, 2)"},
        {"lockstep sort m.npy --values none.npy", "cannot read none.npy"},
        {"lockstep top-k -k 3 --axis 0 m.npy", "k is 3, but m.npy has only 2 along axis 0"},
        {"lockstep top-k -k 7 --flat m.npy", "k is 7, but m.npy holds only 6"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++)
        expect_error(cases[i][0], 1, cases[i][1]);
}
