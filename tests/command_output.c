/* What the command prints and writes, and what it leaves behind when it cannot. */
#include "command.h"

#include <float.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

COMMAND_SUITE_ON_CPU(command_output);

/* Moving values under equal keys prints them as they are. */
static const char *print_floats(const char *dtype, const void *data, size_t size, int count)
{
    static const uint8_t keys[512];
    char shape[16];
    cr_assert(count <= COUNT_OF(keys));
    (void)snprintf(shape, sizeof shape, "(%d,)", count);
    save_npy("keys.npy", "u1", shape, false, keys, (size_t)count);
    save_npy("values.npy", dtype, shape, false, data, size);
    return shell("lockstep split keys.npy --values values.npy | xargs")->out;
}

Test(command_output, floats_have_the_fewest_digits)
{
    static const double doubles[] = {
        0,    -0.0, 2,       0.1,     0.1 + 0.2, -1234.5, 1e15,      1e16,     1e23,
        1e-4, 1e-5, 0x1p-44, DBL_MAX, 0x1p-1074, -NAN,    -INFINITY, INFINITY,
    };
    cr_expect_str_eq(print_floats("f8", doubles, sizeof doubles, COUNT_OF(doubles)),
                     "0 -0 2 0.1 0.30000000000000004 -1234.5 1000000000000000 1e+16 1e+23 0.0001 "
                     "1e-05 5.684341886080802e-14 1.7976931348623157e+308 5e-324 nan -inf inf\n");

    static const float floats[] = {0.1F, 640000.0625F, 0x1p24F, 0x1p87F, FLT_MAX, 0x1p-149F};
    cr_expect_str_eq(print_floats("f4", floats, sizeof floats, COUNT_OF(floats)),
                     "0.1 640000.06 16777216 1.5474251e+26 3.4028235e+38 1e-45\n");
}

Test(command_output, floats_read_back_to_the_same_bits)
{
    double doubles[500];
    float floats[COUNT_OF(doubles)];
    for (int i = 0; i < COUNT_OF(doubles); i++) {
        const double fraction = 2 * random_fraction() - 1;
        doubles[i] = ldexp(fraction, i % 2 ? (int)random_below(2090) - 1066 : i % 80 - 20);
        floats[i] = (float)ldexp(fraction, (int)random_below(270) - 143);
    }
    char *text = (char *)print_floats("f8", doubles, sizeof doubles, COUNT_OF(doubles));
    FOR_EACH(value, doubles)
        cr_assert(strtod(text, &text) == *value, "%a", *value);
    text = (char *)print_floats("f4", floats, sizeof floats, COUNT_OF(floats));
    FOR_EACH(value, floats)
        cr_assert(strtof(text, &text) == *value, "%a", *value);
}

static void save_input(void)
{
    SAVE("x.npy", "i4", "(3,)", int32_t, 1, 2, 3);
}

static void expect_scan_in(const char *path)
{
    EXPECT_NPY(path, "<i8", "(3,)", int64_t, 1, 3, 6);
}

Test(command_output, a_file_is_replaced_with_its_mode_kept)
{
    save_input();
    expect_output("umask 027 && echo old >old && chmod 604 old && lockstep scan x.npy -o new && "
                  "lockstep scan x.npy -o old && lockstep scan x.npy -o x.npy && "
                  "stat -c %a new old && ls -A",
                  "640\n604\nnew\nold\nx.npy\n");
    expect_scan_in("new");
    expect_scan_in("old");
    expect_scan_in("x.npy");
}

Test(command_output, links_are_followed)
{
    save_input();
    expect_output("mkdir d && echo old >d/old && ln -s old d/hop && ln -s d/hop link && "
                  "ln -s ../new d/dangling && lockstep scan x.npy -o link && "
                  "lockstep scan x.npy -o d/dangling && readlink link d/hop d/dangling",
                  "d/hop\nold\n../new\n");
    expect_scan_in("d/old");
    expect_scan_in("new");
    expect_error("ln -s loop loop && lockstep scan x.npy -o loop", 1, "symbolic links");
}

Test(command_output, streams_are_written_in_place)
{
    save_input();
    expect_output("lockstep scan x.npy -o - | lockstep reduce -", "10\n");

    /* A link like /dev/stdout, which a faulty command run by root might replace. */
    expect_output("ln -s /proc/self/fd/1 stdout && lockstep scan x.npy -o stdout | cat >piped", "");
    expect_scan_in("piped");
    expect_output("echo first >log && lockstep scan x.npy -o stdout >>log && "
                  "head -n 1 log && tail -c +7 log >appended",
                  "first\n");
    expect_scan_in("appended");

    /* The shell holds both ends, so that nothing waits if the pipe is not written. */
    expect_output("mkfifo pipe && exec 3<>pipe && lockstep scan x.npy -o pipe && test -p pipe && "
                  "dd bs=4096 count=1 iflag=nonblock status=none if=pipe of=received",
                  "");
    expect_scan_in("received");
}

Test(command_output, a_failed_write_to_standard_output_is_a_failure)
{
    save_input();
    expect_error("lockstep reduce x.npy >/dev/full", 1, "standard output: No space left");
    expect_error("lockstep scan x.npy -o - >/dev/full", 1, "No space left");
    expect_error("lockstep --help >/dev/full", 1, "standard output: No space left");
    expect_error("lockstep check --backend cpu --size 1 --rows copy >/dev/full", 1,
                 "standard output");
}

/* Each line tries to replace `old` and to make `new`. */
#define SPLIT "split x.npy --bits 12 -o old --keys-out new "

static void expect_no_change(const char *line, int code, const char *cause)
{
    save_input();
    save_bytes("old", "kept\n", 5);
    expect_error(line, code, cause);
    expect_output("cat old && ls -A", "kept\nold\nx.npy\n");
}

Test(command_output, a_failure_changes_no_file)
{
    expect_no_change("lockstep " SPLIT "--first-bit 30", 1, "32 bits");
    expect_no_change("lockstep " SPLIT "--offsets-out absent/last", 1, "absent/last: No such file");
    expect_no_change("lockstep " SPLIT "--offsets-out .", 1, "Is a directory");
    expect_no_change("lockstep " SPLIT "--offsets-out ./new", 1, "new and ./new, are the same");
    expect_no_change("lockstep " SPLIT "--offsets-out - >/dev/full", 1, "No space left");
    /* ThreadSanitizer would map a file of its own in TMPDIR, which the limit cuts short. */
    expect_no_change("ulimit -f 8; TMPDIR=absent lockstep " SPLIT "--offsets-out last", 1,
                     "File too large");
    expect_no_change("lockstep split x.npy --keys-out old >/dev/full", 1, "standard output");
    expect_no_change("lockstep split x.npy --keys-out old >&-", 1, "standard output");
}

Test(command_output, a_late_failure_or_a_signal_changes_no_file)
{
    require_faulty_command();
    expect_no_change("faulty late-full-disk " SPLIT, 1, "old: No space left");
    expect_no_change("faulty rename " SPLIT "--offsets-out last.npy", 1, "last.npy: Operation not");
    expect_no_change("faulty signal " SPLIT, 128 + SIGTERM, "");
}

Test(command_output, a_signal_waits_while_files_are_put_in_place)
{
    require_faulty_command();
    save_input();
    save_bytes("first", "old", 3);
    expect_error("faulty late-signal split x.npy -o first --keys-out second", 128 + SIGTERM, "");
    expect_output("cmp first second && ls -A", "first\nsecond\nx.npy\n");
    EXPECT_NPY("second", "<i4", "(3,)", int32_t, 1, 2, 3);
}
