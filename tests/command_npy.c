/* The command's .npy reader: the forms that it takes, and what it says of the others. */
#include "command.h"

#include <stdio.h>

COMMAND_SUITE_ON_CPU(command_npy);

/* A split by no bits prints the elements as they are, in logical order. */
#define PRINT "lockstep split --bits 0 "

#define HEADER(descr, shape) "{'descr': " descr ", 'fortran_order': False, 'shape': " shape "}"

Test(command_npy, reads_every_type_in_either_byte_order)
{
    static const struct element {
        const char *code, *big_endian, *text;
        int width;
    } elements[] = {
        {"b1", "\x80", "1\n", 1},
        {"i1", "\xfe", "-2\n", 1},
        {"u1", "\xfe", "254\n", 1},
        {"i2", "\xfe\x01", "-511\n", 2},
        {"u2", "\xfe\x01", "65025\n", 2},
        {"i4", "\xff\x00\x01\x02", "-16776958\n", 4},
        {"u4", "\xff\x00\x01\x02", "4278190338\n", 4},
        {"i8", "\x80\x00\x00\x00\x00\x00\x01\x02", "-9223372036854775550\n", 8},
        {"u8", "\x80\x00\x00\x00\x00\x00\x01\x02", "9223372036854776066\n", 8},
        {"f4", "\xc0\x49\x0f\xdb", "-3.1415927\n", 4},
        {"f8", "\x40\x09\x21\xfb\x54\x44\x2d\x18", "3.141592653589793\n", 8},
    };
    FOR_EACH(element, elements) {
        for (const char *order = "<>"; *order; order++) {
            char header[96], data[16];
            const int width = element->width;
            for (int i = 0; i < 2 * width; i++)
                data[i] = element->big_endian[*order == '>' ? i % width : width - 1 - i % width];
            (void)snprintf(header, sizeof header, HEADER("'%c%s'", "(2,)"), *order, element->code);
            save_raw("x.npy", 1, header, data, 2 * (size_t)width);
            expect_output("lockstep scan --op min x.npy | uniq", element->text);
            expect_output("lockstep reduce --op max x.npy", element->text);
        }
    }
}

Test(command_npy, reads_headers_as_any_program_spells_them)
{
    static const char *const headers[] = {
        "{'descr': '<i2', 'fortran_order': False, 'shape': (3,), }          \n",
        "{'descr':'=i2','fortran_order':False,'shape':(3,)}",
        "{\"shape\": (3L, 1L), \"descr\": \"|i2\", \"fortran_order\": True}\r\n",
        " {\n\tu'fortran_order' : False ,\n u'shape' : ( 1 , 3 , ) , u'descr' : b'i2' }\t",
        HEADER("'int16'", "(3)"),
        HEADER("'<h'", "[1, 1, 1, 1, 1, 1, 1, 3]"),
    };
    for (int i = 0; i < COUNT_OF(headers); i++) {
        save_raw("x.npy", 1 + i % 3, headers[i], ELEMENTS(int16_t, 1, -2, 300));
        expect_output(PRINT "x.npy", "1\n-2\n300\n");
    }

    static char padded[70000];
    (void)snprintf(padded, sizeof padded, "%-69998s\n", HEADER("'<u1'", "()"));
    save_raw("x.npy", 2, padded, "\7", 1);
    expect_output(PRINT "x.npy", "7\n");

    static const char zero_padded[] = "\x93NUMPY\1\0\x38\0" HEADER("'u1'", "()") "\0\0\0\0\x09";
    save_bytes("x.npy", zero_padded, sizeof zero_padded - 1);
    expect_output(PRINT "x.npy", "9\n");
}

Test(command_npy, reads_column_major_files_in_logical_order)
{
    SAVE_BY_COLUMN("x.npy", "u1", "(2, 3, 2)", uint8_t, 0, 6, 2, 8, 4, 10, 1, 7, 3, 9, 5, 11);
    expect_output(PRINT "x.npy | xargs", "0 1 2 3 4 5 6 7 8 9 10 11\n");
}

Test(command_npy, reads_pipes_and_standard_input)
{
    enum { COUNT = 100001 };
    static int32_t ramp[COUNT];
    for (int i = 0; i < COUNT; i++)
        ramp[i] = i;
    save_npy("x.npy", "i4", "(100001,)", false, ramp, sizeof ramp);
    expect_output("cat x.npy | lockstep reduce -", "5000050000\n");
    expect_output("cat x.npy | lockstep reduce /dev/stdin", "5000050000\n");
    expect_output("lockstep reduce - <x.npy", "5000050000\n");
    expect_error("head -c 300000 x.npy | lockstep reduce -", 1, "standard input: truncated file");

    SAVE("v.npy", "f8", "(2,)", double, 3, 4);
    expect_output("cat v.npy v.npy | lockstep matmul - -", "25\n");
    expect_noted_output("cat v.npy x.npy >both && lockstep reduce both", "7\n", "ignoring");
}

Test(command_npy, refuses_a_file_that_is_cut_anywhere)
{
    save_raw("x.npy", 2, HEADER("'<i4'", "(2,)"), ELEMENTS(int32_t, 1, 2));
    expect_output("wc -c <x.npy && lockstep reduce x.npy", "75\n3\n");
    static const int lengths[] = {1, 5, 6, 7, 8, 11, 12, 40, 66, 67, 74};
    FOR_EACH(length, lengths) {
        char line[96];
        (void)snprintf(line, sizeof line, "head -c %d x.npy >cut && lockstep reduce cut", *length);
        expect_error(line, 1, "cut: truncated file");
    }
}

Test(command_npy, names_what_is_wrong_with_a_header)
{
    static const char *const cases[][2] = {
        {HEADER("'<c16'", "()"), "'<c16' (complex numbers)"},
        {HEADER("'|O'", "()"), "'|O' (pickled Python objects)"},
        {HEADER("'<f2'", "()"), "'<f2' (float16)"},
        {HEADER("'<f16'", "()"), "'<f16' (long double)"},
        {HEADER("'|S5'", "()"), "'|S5' (byte strings)"},
        {HEADER("'<U2'", "()"), "'<U2' (Unicode strings)"},
        {HEADER("'<M8[ns]'", "()"), "'<M8[ns]' (datetime64)"},
        {HEADER("[('x', '<f4'), ('y', '<f4')]", "()"), "structured dtype"},
        {HEADER("'<i3'", "()"), "unknown dtype '<i3'"},
        {HEADER("''", "()"), "unknown dtype ''"},
        {HEADER("'\x1b[2J'", "()"), "unknown dtype '.[2J'"},
        {HEADER("'<i4'", "(1, 1, 1, 1, 1, 1, 1, 1, 1, 1)"), "10 axes; at most 8"},
        {HEADER("'<i4'", "(-1,)"), "negative extent"},
        {HEADER("'<i4'", "(1.0,)"), "expected ',' or the end of the shape"},
        {HEADER("'<i4'", "(,)"), "expected a whole number"},
        {HEADER("'<i4'", "1"), "expected a shape"},
        {HEADER("'<i4'", "(9223372036854775808,)"), "an extent overflows"},
        {HEADER("'<i4'", "(4294967296, 4294967296)"), "size in bytes overflows"},
        {HEADER("'<i4'", "(4611686018427387904,)"), "size in bytes overflows"},
        {HEADER("'<i4'", "(), 'shape': ()"), "repeated key 'shape'"},
        {HEADER("'<i4'", "(), 'units': 'm'"), "unknown key 'units'"},
        {HEADER("'<i4'", "()") " x", "expected only padding"},
        {"{'descr': '<i4', 'shape': ()}", "no key 'fortran_order'"},
        {"{'descr': '<i4', 'fortran_order': 0, 'shape': ()}", "expected True or False"},
        {"{'descr': '<i4", "expected a closing quote"},
        {"", "expected '{'"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        save_raw("x.npy", 1, cases[i][0], ELEMENTS(int64_t, 0, 0));
        expect_error("lockstep reduce x.npy", 1, cases[i][1]);
    }
}

/* No machine could allocate these sizes, so a reader that tried would speak of memory. */
Test(command_npy, does_not_believe_absurd_sizes)
{
    static const char cause[] = "needs 8000000000000000000 bytes, but only 8 follow";
    SAVE("x.npy", "f8", "(1000000000, 1000000000)", double, 1);
    expect_error("lockstep reduce x.npy", 1, cause);
    expect_error("cat x.npy | lockstep reduce -", 1, cause);

    save_bytes("x.npy", "\x93NUMPY\2\0\xff\xff\xff\xff{", 13);
    expect_error("lockstep reduce x.npy", 1, "the header is too long: it claims 4294967295 bytes");
}

Test(command_npy, says_what_another_kind_of_file_is)
{
    static const char *const cases[][2] = {
        {"", "it is empty"},
        {"PK\3\4\x14 and so on", ".npz"},
        {"1.5, 2.5\r\n", "text"},
        {"\xef\xbb\xbf"
         "1;2\n",
         "text"},
        {"\x1f\x8b\x08", "gzip"},
        {"\1\2\3\4\5\6\7\x10", "does not start with"},
        {"\x93NUMPY\4\1", "version 4.1"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        save_bytes("x", cases[i][0], strlen(cases[i][0]));
        expect_error("lockstep reduce x", 1, cases[i][1]);
    }
    expect_error("lockstep reduce absent.npy", 1, "cannot read absent.npy: No such file");
    expect_error("lockstep reduce .", 1, "Is a directory");
}
