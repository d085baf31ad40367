/* Times lockstep, through its public API, beside the peers that this build found. */
#include "accuracy.h"
#include "report.h"
#include "rows.h"

#include <ctype.h>
#include <getopt.h>
#include <regex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] =
    "Usage: lockstep-bench [--filter REGEX] [--all-peers] [--json] [--list]\n"
    "       lockstep-bench --accuracy\n"
    "  --filter REGEX  only the rows whose name matches, such as 'gpu/(sum|scan)/f32'\n"
    "  --all-peers     give the slower peers a line each, below the fastest\n"
    "  --json          print JSON in place of the table\n"
    "  --list          print the rows' names, and time nothing\n"
    "  --accuracy      print the rounding errors of matmul, and time nothing\n"
    "OMP_NUM_THREADS sets the threads of lockstep and of every peer.\n"
    "The exit code is 1 if a call fails or a result is wrong; the other rows still run.\n";

static const struct peer *const peers[MAX_PEERS + 1] = {PEERS NULL};

static void read_cpu_name(char name[256])
{
    char line[512];
    FILE *file = fopen("/proc/cpuinfo", "r");
    (void)snprintf(name, 256, "unknown");
    while (file && fgets(line, sizeof line, file))
        if (sscanf(line, "model name : %255[^\n]", name) == 1)
            break;
    if (file)
        (void)fclose(file);
}

static int run_rows(const struct rows *rows, const struct format *format)
{
    lks_context_info context = {.size = sizeof context};
    if (lks_context_describe(NULL, &context) != LKS_OK) {
        (void)fprintf(stderr, "%s\n", lks_last_error());
        return EXIT_FAILURE;
    }
    lks_device_info device = {.size = sizeof device};
    struct machine machine = {.isa = context.isa, .threads = context.threads, .peers = peers};
    read_cpu_name(machine.cpu);
    if (lks_device_describe(0, &device) == LKS_OK)
        machine.gpu = device.name;

    bool failed = false;
    format->begin(&machine);
    for (const struct row *row = rows->at; row < rows->at + rows->count; row++) {
        int gpus;
        if (row->side == GPU && lks_device_count(&gpus) != LKS_OK) {
            format->untimed(row, "skipped", lks_last_error());
            continue;
        }
        const struct result result = measure(row, peers);
        if (result.failure[0]) {
            format->untimed(row, "failed", result.failure);
            failed = true;
        } else {
            format->row(row, &result);
        }
        (void)fflush(stdout);
    }
    format->end();
    return fflush(stdout) == 0 && !ferror(stdout) && !failed ? EXIT_SUCCESS : EXIT_FAILURE;
}

/* Names hold powers such as "2^16", so a "^" after a digit stands for itself. */
static bool compile(regex_t *pattern, const char *filter)
{
    char escaped[2 * strlen(filter) + 1], *end = escaped;
    for (const char *c = filter; *c; *end++ = *c++)
        if (*c == '^' && c > filter && isdigit((unsigned char)c[-1]))
            *end++ = '\\';
    *end = 0;
    return regcomp(pattern, escaped, REG_EXTENDED | REG_NOSUB) == 0;
}

/* Keeps the rows that the filter matches. Returns whether there are any. */
static bool choose_rows(const char *filter, struct rows *rows)
{
    regex_t pattern;
    if (!compile(&pattern, filter)) {
        (void)fprintf(stderr, "--filter '%s' is no regular expression\n", filter);
        return false;
    }
    int kept = 0;
    for (int i = 0; i < rows->count; i++)
        if (regexec(&pattern, rows->at[i].name, 0, NULL, 0) == 0)
            rows->at[kept++] = rows->at[i];
    rows->count = kept;
    regfree(&pattern);
    if (kept == 0)
        (void)fprintf(stderr, "--filter '%s' matches no row: see --list\n", filter);
    return kept > 0;
}

int main(int argc, char **argv)
{
    static const struct option options[] = {{"filter", required_argument, NULL, 'f'},
                                            {"all-peers", no_argument, NULL, 'a'},
                                            {"json", no_argument, NULL, 'j'},
                                            {"list", no_argument, NULL, 'l'},
                                            {"accuracy", no_argument, NULL, 'e'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    const struct format *format = &table_format;
    const char *filter = "";
    bool list = false, accuracy = false, understood = true;
    for (int option; (option = getopt_long(argc, argv, "", options, NULL)) != -1;)
        switch (option) {
        case 'f': filter = optarg; break;
        case 'a': format = &long_table_format; break;
        case 'j': format = &json_format; break;
        case 'l': list = true; break;
        case 'e': accuracy = true; break;
        case 'h': return fputs(usage, stdout) < 0;
        default: understood = false;
        }
    if (!understood || optind < argc || (accuracy && argc > 2)) {
        (void)fputs(usage, stderr);
        return 2;
    }

    if (accuracy)
        return report_accuracy(peers) ? EXIT_SUCCESS : EXIT_FAILURE;

    struct rows rows;
    list_rows(&rows);
    if (!choose_rows(filter, &rows))
        return 2;
    if (!list)
        return run_rows(&rows, format);
    for (int i = 0; i < rows.count; i++)
        puts(rows.at[i].name);
    return EXIT_SUCCESS;
}
