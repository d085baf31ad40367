/* The numbers of `lockstep histogram`: its bins, edges and weights. */
#include "command.h"

#include <float.h>
#include <math.h>

COMMAND_SUITE(command_histogram);

Test(command_histogram, counts_in_a_range_or_by_integer)
{
    SAVE("x.npy", "i4", "(10,)", int32_t, 2, 6, 7, 2, 3, 0, 2, 2, 6, 999);
    expect_output("lockstep histogram --bins 7 --range 0 12 x.npy -o y.npy", "");
    EXPECT_NPY("y.npy", "<i8", "(7,)", int64_t, 1, 5, 0, 2, 1, 0, 0);
    expect_noted_output("lockstep histogram --bins 4 x.npy", "9\n0\n0\n1\n", "--range 0 999");
    SAVE("signed.npy", "i1", "(3,)", int8_t, -4, 4, -1);
    expect_noted_output("lockstep histogram --bins 2 signed.npy", "2\n1\n", "--range -4 4");

    SAVE("small.npy", "u1", "(2, 2)", uint8_t, 3, 1, 3, 0);
    expect_output("lockstep histogram small.npy", "1\n1\n0\n2\n");
    expect_noted_output("lockstep histogram --bins 3 small.npy", "1\n1\n2\n", "--range 0 3");
}

Test(command_histogram, finds_the_range_of_floats)
{
    SAVE("x.npy", "f4", "(6,)", float, NAN, -1, 3, INFINITY, 0.5F, 1);
    expect_noted_output("lockstep histogram --bins 4 x.npy", "1\n1\n1\n1\n",
                        "--range -1 3\nlockstep: note: left out 2 of 6");
    SAVE("constant.npy", "f8", "(2,)", double, 7, 7);
    expect_noted_output("lockstep histogram constant.npy", "0\n0\n0\n0\n0\n2\n0\n0\n0\n0\n",
                        "--range 6.5 7.5");
    SAVE("huge.npy", "f8", "(1,)", double, 1e300);
    expect_noted_output("lockstep histogram --bins 3 huge.npy", "0\n1\n0\n", "--range");
    SAVE("nan.npy", "f8", "(1,)", double, NAN);
    expect_noted_output("lockstep histogram --bins 2 nan.npy", "0\n0\n", "--range 0 1");
}

Test(command_histogram, counts_nothing_without_finite_samples)
{
    save_npy("empty.npy", "f4", "(0, 3)", false, "", 0);
    SAVE("infinite.npy", "f8", "(2,)", double, INFINITY, -INFINITY);
    expect_noted_output("lockstep histogram --bins 2 empty.npy", "0\n0\n", "--range 0 1");
    expect_output("lockstep histogram --edges 1,2,3 --weights empty.npy empty.npy", "0\n0\n");
    expect_noted_output("lockstep histogram --bins 2 infinite.npy", "0\n0\n", "left out 2 of 2");
}

Test(command_histogram, finds_a_range_that_holds_samples_of_any_size)
{
    static const double pairs[][2] = {
        {1, 1 + DBL_EPSILON}, {0, DBL_TRUE_MIN},    {0, 1500 * DBL_TRUE_MIN}, {0x1p60, 0x1p60},
        {DBL_MAX, DBL_MAX},   {-DBL_MAX, -DBL_MAX}, {-DBL_MAX, DBL_MAX},      {0.0, -0.0},
    };
    FOR_EACH(pair, pairs) {
        save_npy("x.npy", "f8", "(2,)", false, *pair, sizeof *pair);
        expect_noted_output("for n in 1 1000; do lockstep histogram --bins $n x.npy; done | "
                            "awk '{ sum += $1 } END { print NR, sum }'",
                            "1001 4\n", "using --range");
    }
}

Test(command_histogram, cuts_a_range_whose_width_overflows)
{
    SAVE("x.npy", "f8", "(4,)", double, -0x1p1023, -DBL_TRUE_MIN, 0, 0x1p1023);
    expect_noted_output("lockstep histogram --bins 4 x.npy --edges-out e", "1\n1\n1\n1\n",
                        "--range");
    EXPECT_NPY("e", "<f8", "(5,)", double, -0x1p1023, -0x1p1022, 0, 0x1p1022, 0x1p1023);
    expect_output("lockstep histogram --bins 2 --range -1e308 1e308 x.npy", "2\n2\n");
}

Test(command_histogram, takes_edges_from_a_list_or_a_file)
{
    SAVE("x.npy", "f4", "(7,)", float, -INFINITY, -1, 0, 2.5F, 10, NAN, INFINITY);
    expect_output("lockstep histogram --edges -1,2.5,1e1 x.npy", "2\n2\n");
    expect_output("lockstep histogram --edges=-inf,0,inf x.npy", "2\n4\n");
    expect_output("lockstep histogram --edges '-1, 0, 3' x.npy", "1\n2\n");

    SAVE("a,b.npy", "i1", "(3,)", int8_t, -1, 0, 3);
    expect_output("lockstep histogram --edges 5,6,7,8 --edges a,b.npy x.npy", "1\n2\n");
    expect_output("cat x.npy a,b.npy | lockstep histogram --edges - -", "1\n2\n");
}

Test(command_histogram, writes_the_edges_that_it_used)
{
    SAVE("x.npy", "u1", "(3,)", uint8_t, 0, 1, 1);
    expect_output("lockstep histogram x.npy --edges-out integers -o y && "
                  "lockstep histogram x.npy --range 0 0.4 --bins 4 --edges-out even -o y && "
                  "lockstep histogram x.npy --edges 0.1,inf --edges-out listed -o y",
                  "");
    EXPECT_NPY("integers", "<f8", "(3,)", double, 0, 1, 2);
    EXPECT_NPY("even", "<f8", "(5,)", double, 0, 0.1, 0.2, 0.30000000000000004, 0.4);
    EXPECT_NPY("listed", "<f8", "(2,)", double, 0.1, INFINITY);
}

Test(command_histogram, sums_weights_exactly_in_every_kind_of_bin)
{
    SAVE("x.npy", "i2", "(6,)", int16_t, 0, 2, 0, 0, 3, 3);
    SAVE("w.npy", "f8", "(6,)", double, 1e30, -2.5, 0.125, -1e30, INFINITY, -INFINITY);
    expect_output("lockstep histogram x.npy --weights w.npy", "0.125\n0\n-2.5\nnan\n");
    expect_output("lockstep histogram x.npy --weights w.npy --edges 0,2", "-2.375\n");
    expect_output("lockstep histogram x.npy --weights w.npy --bins 2 --range 0 2", "0.125\n-2.5\n");
    expect_noted_output("lockstep histogram x.npy --weights w.npy --bins 2", "0.125\nnan\n",
                        "--range 0 3");
}

Test(command_histogram, widens_sums_as_reduce_does)
{
    SAVE("x.npy", "b1", "(2,)", uint8_t, 1, 1);
    SAVE("i.npy", "i1", "(2,)", int8_t, -128, -128);
    SAVE("u.npy", "u4", "(2,)", uint32_t, UINT32_MAX, 1);
    SAVE("f.npy", "f4", "(2,)", float, 0x1p24F, 1);
    expect_output("for w in x i u f; do lockstep histogram x.npy --weights $w.npy -o $w; done; "
                  "lockstep histogram x.npy --weights f.npy --widen -o d",
                  "");
    EXPECT_NPY("x", "<i8", "(2,)", int64_t, 0, 2);
    EXPECT_NPY("i", "<i8", "(2,)", int64_t, 0, -256);
    EXPECT_NPY("u", "<u8", "(2,)", uint64_t, 0, (uint64_t)1 << 32);
    EXPECT_NPY("f", "<f4", "(2,)", float, 0, 0x1p24F);
    EXPECT_NPY("d", "<f8", "(2,)", double, 0, 0x1p24 + 1);
}

Test(command_histogram, pairs_weights_in_logical_order)
{
    SAVE_BY_COLUMN("x.npy", "u1", "(2, 2)", uint8_t, 0, 2, 1, 3);
    SAVE("rows.npy", "i4", "(2, 2)", int32_t, 5, 6, 7, 8);
    SAVE("flat.npy", "i4", "(4,)", int32_t, 5, 6, 7, 8);
    expect_output("lockstep histogram x.npy --weights rows.npy", "5\n6\n7\n8\n");
    expect_output("lockstep histogram x.npy --weights flat.npy", "5\n6\n7\n8\n");
    expect_output("lockstep histogram flat.npy --edges 5,6,7,8,9 --weights x.npy", "0\n1\n2\n3\n");
}

COMMAND_SUITE_ON_CPU(command_histogram_operands);

Test(command_histogram_operands, a_refusal_names_the_file_and_the_cause)
{
    SAVE("x.npy", "i1", "(3,)", int8_t, 1, -3, 2);
    SAVE("large.npy", "u8", "()", uint64_t, UINT64_MAX);
    SAVE("wide.npy", "f4", "(1, 2)", float, 1, 2);
    SAVE("tall.npy", "f4", "(2, 1)", float, 1, 2);
    SAVE("one.npy", "f4", "(1,)", float, 1);
    SAVE("nan.npy", "f4", "(3,)", float, 1, 2, NAN);
    SAVE("close.npy", "i8", "(2,)", int64_t, INT64_MAX - 1, INT64_MAX);

    static const char *const cases[][2] = {
        {"lockstep histogram x.npy", "x.npy holds -3"},
        {"lockstep histogram large.npy", "large.npy holds 18446744073709551615"},
        {"lockstep histogram x.npy --range 1 1.0000000000000002", "too narrow"},
        {"lockstep histogram x.npy --edges missing.npy", "missing.npy"},
        {"lockstep histogram x.npy --edges wide.npy", "wide.npy has shape (1, 2)"},
        {"lockstep histogram x.npy --edges one.npy", "at least two numbers, but one.npy"},
        {"lockstep histogram x.npy --edges x.npy", "in x.npy entry 0 is 1 and the next is -3"},
        {"lockstep histogram x.npy --edges nan.npy", "entry 1 is 2 and the next is nan"},
        {"lockstep histogram x.npy --edges close.npy", "must rise as float64"},
        {"lockstep histogram x.npy --weights missing.npy", "missing.npy"},
        {"lockstep histogram x.npy --weights one.npy", "3 samples, but one.npy holds 1 weights"},
        {"lockstep histogram wide.npy --weights tall.npy", "in tall.npy have shape (2, 1)"},
        {"lockstep histogram one.npy --chart --edges-out missing/e", "missing/e"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++)
        expect_error(cases[i][0], 1, cases[i][1]);
}
