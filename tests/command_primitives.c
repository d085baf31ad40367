/* The subcommands that compute, on the configuration's backend. */
#include "command.h"

#include <math.h>

COMMAND_SUITE(command_primitives);

Test(command_primitives, reduce_takes_every_operator)
{
    SAVE("x.npy", "i2", "(2, 2)", int16_t, 6, -2, 7, 12);
    expect_output("for op in sum prod min max and or xor; do lockstep reduce --op $op x.npy; done",
                  "23\n-1008\n-2\n12\n4\n-1\n-13\n");
}

Test(command_primitives, reduce_locates_counts_and_tests)
{
    /* In logical order: 0, 7, -2, 7, -2, -0. */
    SAVE_BY_COLUMN("x.npy", "f4", "(2, 3)", float, 0, 7, 7, -2, -2, -0.0F);
    expect_output("for op in argmin argmax count any all; do lockstep reduce --op $op x.npy; done",
                  "2\n1\n4\n1\n0\n");
    expect_output("lockstep reduce --op any x.npy -o b && lockstep reduce --op count x.npy -o c",
                  "");
    EXPECT_NPY("b", "|b1", "()", uint8_t, 1);
    EXPECT_NPY("c", "<i8", "()", int64_t, 4);
}

Test(command_primitives, reduce_sums_exactly)
{
    SAVE("d.npy", "f8", "(3,)", double, 1e308, 1e308, -1e308);
    SAVE("f.npy", "f4", "(3,)", float, 0x1p24F, 1, 0x1p-40F);
    SAVE("i.npy", "i1", "(2,)", int8_t, 100, 100);
    expect_output("for x in d f i; do lockstep reduce --op exact $x.npy; done",
                  "1e+308\n16777218\n200\n");
    expect_output("lockstep reduce --op exact --widen f.npy", "16777217\n");

    const int64_t words[2][LKS_PARTIAL_WORDS] = {{[33] = 262144}, {[33] = 3 * 262144}};
    SAVE("x.npy", "f4", "(2, 2)", float, 0.25F, 0.75F, 1, 2);
    SAVE("first.npy", "i8", "(3,)", int64_t, 0, 2, 4);
    SAVE("one.npy", "f8", "()", double, 1);
    expect_output("lockstep reduce --op partial one.npy -o flat && "
                  "lockstep reduce --op partial --axis 1 x.npy -o rows && "
                  "lockstep reduce --op partial --offsets first.npy x.npy -o segments",
                  "");
    expect_npy("flat", "<i8", "(72,)", words[0], sizeof words[0]);
    expect_npy("rows", "<i8", "(2, 72)", words, sizeof words);
    expect_npy("segments", "<i8", "(2, 72)", words, sizeof words);
}

Test(command_primitives, nonzero_gives_logical_positions)
{
    SAVE_BY_COLUMN("x.npy", "f8", "(2, 3)", double, 0, 5, NAN, -0.0, 0, 1e-320);
    expect_output("lockstep nonzero x.npy", "1\n3\n5\n");
    SAVE("none.npy", "b1", "(2,)", uint8_t, 0, 0);
    SAVE("scalar.npy", "i2", "()", int16_t, -1);
    expect_output("lockstep nonzero none.npy -o n && lockstep nonzero scalar.npy -o s", "");
    expect_npy("n", "<i8", "(0,)", "", 0);
    EXPECT_NPY("s", "<i8", "(1,)", int64_t, 0);
}

Test(command_primitives, sums_widen_as_in_numpy)
{
    SAVE("signed.npy", "i1", "(3,)", int8_t, -128, -128, -1);
    SAVE("unsigned.npy", "u4", "(2,)", uint32_t, UINT32_MAX, UINT32_MAX);
    SAVE("bool.npy", "b1", "(3,)", uint8_t, 1, 0, 1);
    expect_output("lockstep reduce signed.npy", "-257\n");
    expect_output("lockstep scan --op prod unsigned.npy -o u && lockstep scan bool.npy -o b", "");
    EXPECT_NPY("u", "<u8", "(2,)", uint64_t, UINT32_MAX, (uint64_t)UINT32_MAX * UINT32_MAX);
    EXPECT_NPY("b", "<i8", "(3,)", int64_t, 1, 1, 2);

    SAVE("float.npy", "f4", "(2,)", float, 0x1p24F, 1);
    expect_output("lockstep reduce float.npy", "16777216\n");
    expect_output("lockstep reduce --widen float.npy", "16777217\n");
}

Test(command_primitives, scan_follows_logical_order)
{
    SAVE_BY_COLUMN("x.npy", "i4", "(2, 3)", int32_t, 3, 1, 1, 5, 4, 9);
    expect_output("lockstep scan x.npy", "3\n4\n8\n9\n14\n23\n");
    expect_output("lockstep scan --exclusive --op max x.npy -o y.npy", "");
    EXPECT_NPY("y.npy", "<i4", "(6,)", int32_t, INT32_MIN, 3, 3, 4, 4, 5);

    /* Row by row the tree is (big + 1) + (-big + 1), which is 0; in memory order it is 2. */
    SAVE_BY_COLUMN("f.npy", "f8", "(2, 2)", double, 1e30, -1e30, 1, 1);
    expect_output("lockstep reduce f.npy", "0\n");
}

Test(command_primitives, booleans_stay_booleans)
{
    SAVE("x.npy", "b1", "(3,)", uint8_t, 2, 0, 1);
    expect_output("lockstep scan --exclusive --op and x.npy -o y.npy", "");
    EXPECT_NPY("y.npy", "|b1", "(3,)", uint8_t, 1, 1, 0);
}

Test(command_primitives, split_gives_keys_values_positions_and_offsets)
{
    /* In logical order the keys are 7, -8, 2, 5, 1, 6, and their digits 3, 0, 1, 2, 0, 3. */
    SAVE_BY_COLUMN("k.npy", "i2", "(2, 3)", int16_t, 7, 5, -8, 1, 2, 6);
    SAVE("v.npy", "f4", "(6,)", float, 0.5F, 1.5F, 2.5F, 3.5F, 4.5F, 5.5F);
    expect_output("lockstep split k.npy", "1\n2\n5\n6\n7\n-8\n");
    expect_output("lockstep split --first-bit 1 --bits 2 --positions k.npy", "1\n4\n2\n3\n0\n5\n");

    expect_output("lockstep split --first-bit 1 --bits 2 k.npy --values v.npy -o values "
                  "--keys-out keys --offsets-out offsets",
                  "");
    EXPECT_NPY("values", "<f4", "(6,)", float, 1.5F, 4.5F, 2.5F, 3.5F, 0.5F, 5.5F);
    EXPECT_NPY("keys", "<i2", "(6,)", int16_t, -8, 1, 2, 5, 7, 6);
    EXPECT_NPY("offsets", "<i8", "(5,)", int64_t, 0, 2, 3, 4, 6);

    expect_output("lockstep split --bits 1 k.npy --keys-out keys", "-8\n2\n6\n7\n5\n1\n");
    EXPECT_NPY("keys", "<i2", "(6,)", int16_t, -8, 2, 6, 7, 5, 1);
}

Test(command_primitives, matmul_takes_vectors_matrices_and_batches)
{
    SAVE("a.npy", "f8", "(2, 2)", double, 1, 2, 3, 4);
    SAVE_BY_COLUMN("b.npy", "f8", "(2, 3)", double, 5, 7, 6, 8, 0.5, 0);
    SAVE("v.npy", "f8", "(2,)", double, 1, -2);
    expect_output("lockstep matmul a.npy b.npy", "19 22 0.5\n43 50 1.5\n");
    expect_output("lockstep matmul a.npy v.npy", "-3\n-5\n");
    expect_output("lockstep matmul v.npy v.npy", "5\n");

    /* The batch is [[1, 2]], [[3, 4]]. */
    SAVE_BY_COLUMN("rows.npy", "f8", "(2, 1, 2)", double, 1, 3, 2, 4);
    SAVE("columns.npy", "f8", "(2, 2, 1)", double, 1, 10, 100, 1000);
    expect_output("lockstep matmul rows.npy b.npy", "19 22 0.5\n\n43 50 1.5\n");
    expect_output(
        "lockstep matmul rows.npy columns.npy -o c && lockstep matmul v.npy columns.npy -o d", "");
    EXPECT_NPY("c", "<f8", "(2, 1, 1)", double, 21, 4300);
    EXPECT_NPY("d", "<f8", "(2, 1)", double, -19, -1900);

    SAVE("single.npy", "f4", "(1, 1)", float, 1.5F);
    expect_output("lockstep matmul single.npy single.npy -o c", "");
    EXPECT_NPY("c", "<f4", "(1, 1)", float, 2.25F);
}

Test(command_primitives, empty_arrays_have_results)
{
    save_npy("wide.npy", "f4", "(0, 3)", false, "", 0);
    save_npy("tall.npy", "f4", "(2, 0)", true, "", 0);
    save_npy("keys.npy", "u2", "(0,)", false, "", 0);
    expect_output("lockstep reduce --op min wide.npy", "inf\n");
    expect_output("lockstep matmul tall.npy wide.npy", "0 0 0\n0 0 0\n");
    expect_output("lockstep histogram keys.npy", "0\n");
    expect_output("lockstep scan wide.npy -o y && lockstep split --bits 1 keys.npy --offsets-out o",
                  "");
    expect_npy("y", "<f4", "(0,)", "", 0);
    EXPECT_NPY("o", "<i8", "(3,)", int64_t, 0, 0, 0);
}

COMMAND_SUITE_ON_CPU(command_operands);

Test(command_operands, a_refusal_names_the_file_and_the_cause)
{
    SAVE("f.npy", "f4", "(1, 2)", float, 1, 2);
    SAVE("d.npy", "f8", "(2, 1)", double, 1, 1 + 0x1p-52);
    SAVE("i.npy", "i1", "(3,)", int8_t, 1, -3, 2);
    SAVE("scalar.npy", "f4", "()", float, 1);
    SAVE("two.npy", "f4", "(2, 1, 1)", float, 1, 2);
    SAVE("three.npy", "f4", "(3, 1, 1)", float, 1, 2, 3);
    save_npy("tall.npy", "f4", "(4000000000, 0)", false, "", 0);
    save_npy("wide.npy", "f4", "(0, 4000000000)", false, "", 0);

    static const char *const cases[][2] = {
        {"lockstep reduce --op xor f.npy", "--op xor needs integers, but f.npy holds float32"},
        {"lockstep reduce --op partial i.npy", "--op partial needs floats, but i.npy holds int8"},
        {"lockstep split f.npy", "keys must be integers, but f.npy holds float32"},
        {"lockstep split --first-bit 1 i.npy", "pass the 8 bits of the int8 keys"},
        {"lockstep split i.npy --values f.npy", "3 keys, but f.npy holds 2 values"},
        {"lockstep matmul f.npy i.npy", "i.npy holds int8"},
        {"lockstep matmul f.npy d.npy", "f.npy holds float32 and d.npy holds float64"},
        {"lockstep matmul f.npy f.npy", "the inner extents are 2 and 1"},
        {"lockstep matmul two.npy three.npy", "the batch sizes are 2 and 3"},
        {"lockstep matmul scalar.npy f.npy", "scalar.npy has shape ()"},
        {"lockstep matmul tall.npy wide.npy", "shape (4000000000, 4000000000)"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++)
        expect_error(cases[i][0], 1, cases[i][1]);
}
