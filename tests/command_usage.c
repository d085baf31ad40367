/* The command line: help, options, exit codes, and `lockstep info`. */
#include "command.h"

#include <stdio.h>

COMMAND_SUITE_ON_CPU(command_usage);

Test(command_usage, help_covers_every_command_and_its_options)
{
    static const char *const commands[][2] = {
        {"info", "--backend NAME"}, {"check", "--size N"},          {"reduce", "--op OP"},
        {"scan", "--exclusive"},    {"histogram", "--range LO HI"}, {"split", "--first-bit N"},
        {"matmul", "-o, --output"}, {"nonzero", "-o, --output"},    {"reduce", "--axis A,B,..."},
        {"scan", "--offsets FILE"}, {"sort", "--descending"},       {"top-k", "-k, --k N"},
    };
    const struct outcome overview = *shell("lockstep --help");
    cr_expect(overview.code == 0 && !overview.err[0]);
    expect_output("lockstep -h", overview.out);

    for (int i = 0; i < COUNT_OF(commands); i++) {
        char line[64];
        cr_expect(mentions(overview.out, commands[i][0]), "%s is not listed", commands[i][0]);
        (void)snprintf(line, sizeof line, "lockstep %s --help", commands[i][0]);
        const struct outcome help = *shell(line);
        cr_expect(help.code == 0 && strstr(help.out, commands[i][1]), "%s:\n%s", line, help.out);
        (void)snprintf(line, sizeof line, "lockstep help %s", commands[i][0]);
        expect_output(line, help.out);
    }
    expect_output("lockstep --version | grep -c -x 'lockstep [0-9]*\\.[0-9]*\\.[0-9]*'", "1\n");
}

Test(command_usage, options_take_every_form_and_place)
{
    SAVE("x.npy", "i4", "(3,)", int32_t, 4, -9, 7);
    SAVE("-x.npy", "i4", "(1,)", int32_t, 5);
    expect_output("lockstep --backend cpu --threads 2 reduce --op max x.npy", "7\n");
    expect_output("lockstep --backend=cpu:portable reduce x.npy --threads=3 --op=min", "-9\n");
    expect_output("lockstep reduce --op min --op max x.npy", "7\n");
    expect_output("lockstep reduce -- -x.npy", "5\n");
    expect_output("lockstep histogram x.npy --bins 2 --range -10 10", "1\n2\n");
    expect_output("lockstep histogram --range=-10,-2 --bins=2 x.npy", "1\n0\n");
    expect_output("lockstep reduce x.npy -oa && lockstep reduce x.npy --output=b && cmp a b", "");
    EXPECT_NPY("a", "<i8", "()", int64_t, 2);
}

Test(command_usage, bad_usage_exits_with_2_before_any_file_is_read)
{
    static const char *const cases[][2] = {
        {"lockstep", "no command"},
        {"lockstep redcue x", "unknown command 'redcue'"},
        {"lockstep --op sum reduce x", "unknown option '--op'"},
        {"lockstep reduce --bins 3 x", "reduce has no option '--bins'"},
        {"lockstep reduce --o sum x", "no option '--o'"},
        {"lockstep reduce -q x", "no option '-q'"},
        {"lockstep reduce", "missing file"},
        {"lockstep matmul a", "A.npy B.npy"},
        {"lockstep reduce x y", "unexpected operand 'y'"},
        {"lockstep info x", "unexpected operand 'x'"},
        {"lockstep reduce x --op", "--op needs a value"},
        {"lockstep scan x -o --exclusive", "--output needs a value"},
        {"lockstep scan x -o ''", "--output needs a value"},
        {"lockstep reduce --op mean x", "sum, prod, min, max, and, or, xor, not 'mean'"},
        {"lockstep scan --op argmax x", "one of sum, prod, min, max, and, or, xor, not 'argmax'"},
        {"lockstep reduce --axis 8 x", "--axis takes a whole number from -8 to 7, not '8'"},
        {"lockstep reduce --axis 0,rows x", "not 'rows'"},
        {"lockstep reduce --axis 0, x", "not ''"},
        {"lockstep reduce --axis 0,1,2,3,4,5,6,7,0 x", "at most 8 numbers"},
        {"lockstep scan --axis 0,1 x", "at most 1 number"},
        {"lockstep scan --axis 0 --axis 1 x", "at most 1 number"},
        {"lockstep reduce --axis 0 --offsets o x", "give --axis or --offsets, not both"},
        {"lockstep scan --offsets o --axis 0 x", "give --axis or --offsets, not both"},
        {"lockstep nonzero --axis 0 x", "nonzero has no option '--axis'"},
        {"lockstep scan --exclusive=no x", "--exclusive takes no value"},
        {"lockstep --threads -1 info", "from 0 to 4096, not '-1'"},
        {"lockstep --threads 2x info", "not '2x'"},
        {"lockstep --backend gpu reduce x", "gpu"},
        {"lockstep --backend gpu check", "gpu"},
        {"lockstep histogram --bins 0 x", "--bins takes a whole number"},
        {"lockstep histogram --bins 99999999999999999999 x", "--bins takes a whole number"},
        {"lockstep histogram x --range 1", "needs two values"},
        {"lockstep histogram --range 1 x", "'x' is not one"},
        {"lockstep histogram --range 0 inf x", "'inf' is not one"},
        {"lockstep histogram --range ,1 x", "'' is not one"},
        {"lockstep histogram --range 2 1 x", "2 is not below 1"},
        {"lockstep histogram --bins 2147483648 x", "from 1 to 2147483647"},
        {"lockstep histogram --edges 5 x", "at least two numbers"},
        {"lockstep histogram --edges 1,2, x", "'' is not one"},
        {"lockstep histogram --edges 1,nan x", "'nan' is not one"},
        {"lockstep histogram --edges 1,2m,3 x", "'2m' is not one"},
        {"lockstep histogram --edges -1,-0,0 x", "-0 is not below 0"},
        {"lockstep histogram --edges 1,2 --bins 1 x", "give --bins or --edges, not both"},
        {"lockstep histogram --edges e --range 1 2 x", "give --range or --edges, not both"},
        {"lockstep histogram --chart -o y x", "give --chart or --output, not both"},
        {"lockstep histogram --chart --no-chart x", "give --no-chart or --chart, not both"},
        {"lockstep split --bits 17 x", "from 0 to 16"},
        {"lockstep split --positions --values v x", "not both"},
        {"lockstep sort --positions --values v x", "give --positions or --values, not both"},
        {"lockstep sort --axis 0 --flat x", "give --flat or --axis, not both"},
        {"lockstep sort --axis 0,1 x", "at most 1 number"},
        {"lockstep top-k x", "top-k needs --k N"},
        {"lockstep top-k -k -1 x", "--k takes a whole number from 0"},
        {"lockstep top-k -k 1 --largest --smallest x", "give --largest or --smallest, not both"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++)
        expect_error(cases[i][0], 2, cases[i][1]);
}

Test(command_usage, a_missing_backend_is_a_failure_and_never_a_fall_back)
{
    SAVE("x.npy", "i4", "(1,)", int32_t, 1);
    expect_error("CUDA_VISIBLE_DEVICES=-1 lockstep --backend cuda reduce x.npy", 1, "CUDA");
    expect_error("CUDA_VISIBLE_DEVICES=-1 lockstep --backend cuda check", 1, "CUDA");

    const struct outcome *info = shell("CUDA_VISIBLE_DEVICES=-1 lockstep --backend cuda info");
    const char *missing = strstr(info->out, "cuda           missing: ");
    cr_expect(info->code == 1 && missing && strstr(missing, "CUDA"), "%s", info->out);
}

Test(command_usage, info_tells_what_the_library_tells)
{
    lks_context *context = new_context("cpu");
    lks_context_info info = {.size = sizeof info};
    ASSERT_OK(lks_context_set_threads(context, 3));
    ASSERT_OK(lks_context_describe(context, &info));
    lks_context_destroy(context);

    char wanted[512];
    const struct outcome *got = shell("lockstep info --threads 3");
    (void)snprintf(wanted, sizeof wanted,
                   "backend          cpu\ninstruction set  %s\nthreads          %d\n", info.isa,
                   info.threads);
    cr_expect(got->code == 0 && strstr(got->out, wanted), "%s", got->out);

    static const char *const names[] = {"cpu:portable", "cpu:avx2", "cpu:avx512"};
    FOR_EACH(name, names) {
        const bool available = lks_context_create(*name, &context) == LKS_OK;
        lks_context_destroy(context);
        (void)snprintf(wanted, sizeof wanted, "%-15s%s", *name,
                       available ? "available" : "missing: ");
        cr_expect(strstr(got->out, wanted), "no \"%s\" in\n%s", wanted, got->out);
    }
}

Test(command_usage, info_names_the_gpu)
{
    require_gpu();
    lks_device_info device = {.size = sizeof device};
    ASSERT_OK(lks_device_describe(0, &device));
    const struct outcome *got = shell("lockstep info");
    const char *row = strstr(got->out, "cuda:0         available: ");
    cr_expect(got->code == 0 && row && strstr(row, device.name), "%s", got->out);
}
