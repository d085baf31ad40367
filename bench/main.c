/* Times lockstep, through its public API, beside the peers that this build found. */
#include "report.h"
#include "rows.h"

#include <getopt.h>
#include <regex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] =
    "Usage: lockstep-bench [--filter REGEX] [--json] [--list]\n"
    "  --filter REGEX  only the rows whose name matches, such as 'gpu/(sum|scan)/f32'\n"
    "  --json          print JSON in place of the table\n"
    "  --list          print the rows' names, and time nothing\n"
    "OMP_NUM_THREADS sets the threads of lockstep and of every peer.\n";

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

static int run_rows(const bool *chosen, const struct format *format)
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

    format->begin(&machine);
    for (int i = 0; i < row_count; i++) {
        int gpus;
        if (!chosen[i])
            continue;
        if (rows[i].side == GPU && lks_device_count(&gpus) != LKS_OK) {
            format->skipped(&rows[i], lks_last_error());
            continue;
        }
        const struct result result = measure(&rows[i], peers);
        format->row(&rows[i], &result);
        (void)fflush(stdout);
    }
    format->end();
    return fflush(stdout) == 0 && !ferror(stdout) ? EXIT_SUCCESS : EXIT_FAILURE;
}

/* Whether the filter is sound and chooses any row. */
static bool choose_rows(const char *filter, bool *chosen)
{
    regex_t pattern;
    const bool sound = regcomp(&pattern, filter, REG_EXTENDED | REG_NOSUB) == 0;
    bool any = false;
    for (int i = 0; i < row_count; i++) {
        /* Names hold "^", so a plain part of one matches too. */
        chosen[i] = strstr(rows[i].name, filter) ||
                    (sound && regexec(&pattern, rows[i].name, 0, NULL, 0) == 0);
        any |= chosen[i];
    }
    if (sound)
        regfree(&pattern);
    if (!any)
        (void)fprintf(stderr, "--filter '%s' %s\n", filter,
                      sound ? "matches no row: see --list" : "is no regular expression");
    return any;
}

int main(int argc, char **argv)
{
    static const struct option options[] = {{"filter", required_argument, NULL, 'f'},
                                            {"json", no_argument, NULL, 'j'},
                                            {"list", no_argument, NULL, 'l'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    const struct format *format = &table_format;
    const char *filter = "";
    bool list = false, understood = true;
    for (int option; (option = getopt_long(argc, argv, "", options, NULL)) != -1;)
        switch (option) {
        case 'f': filter = optarg; break;
        case 'j': format = &json_format; break;
        case 'l': list = true; break;
        case 'h': return fputs(usage, stdout) < 0;
        default: understood = false;
        }
    if (!understood || optind < argc) {
        (void)fputs(usage, stderr);
        return 2;
    }

    bool chosen[row_count];
    if (!choose_rows(filter, chosen))
        return 2;
    if (!list)
        return run_rows(chosen, format);
    for (int i = 0; i < row_count; i++)
        if (chosen[i])
            puts(rows[i].name);
    return EXIT_SUCCESS;
}
