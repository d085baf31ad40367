/* The lockstep command: sorts the words of the command line, and runs the subcommand. */
#include "backends.h"
#include "command.h"
#include "help.h"
#include "message.h"
#include "npy.h"
#include "results.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

static const struct command *const commands[] = {
    &info_command,      &check_command, &reduce_command, &scan_command,  &nonzero_command,
    &histogram_command, &split_command, &sort_command,   &top_k_command, &matmul_command,
    &compare_command,   &diff_command,  &join_command,   NULL,
};

struct option backend_option = {
    .name = "backend",
    .takes = TEXT,
    .placeholder = "NAME",
    .help = "auto, cpu, cpu:ISA, cuda, cuda:N or verify",
};
struct option threads_option = {
    .name = "threads",
    .takes = INTEGER,
    .placeholder = "N",
    .help = "the most CPU threads to use; 0 leaves it to OpenMP",
    .most = LKS_MAX_THREADS,
};
struct option output_option = {
    .name = "output",
    .letter = 'o',
    .takes = TEXT,
    .placeholder = "FILE",
    .help = "write the result as .npy, instead of printing it",
};
static struct option help_option = {.name = "help", .letter = 'h', .help = "show this help"};
static struct option version_option = {.name = "version", .help = "show the version"};

static struct option *const *const common_options =
    OPTIONS(&backend_option, &threads_option, &help_option, &version_option);

struct invocation {
    const struct command *command;
    const char *files[MAX_FILES];
    int file_count;
};

static bool take_operand(struct invocation *invocation, const char *word)
{
    const struct command *command = invocation->command;
    if (command) {
        if (invocation->file_count == command->files)
            return FAIL("unexpected operand '%s': %s takes %s", word, command->name,
                        command->files > 0 ? command->operands : "none");
        invocation->files[invocation->file_count++] = word;
        return true;
    }
    if (strcmp(word, "help") == 0) {
        help_option.given = true;
        return true;
    }
    for (const struct command *const *known = commands; *known; known++)
        if (strcmp(word, (*known)->name) == 0)
            invocation->command = *known;
    return invocation->command || FAIL("unknown command '%s'", word);
}

static bool take_option(const struct command *command, char ***words)
{
    struct option *option = option_find(common_options, **words);
    if (!option && command)
        option = option_find(command->options, **words);
    if (option)
        return option_parse(option, words);
    return command ? FAIL("%s has no option '%s'", command->name, **words)
                   : FAIL("unknown option '%s'; a command's own options follow its name", **words);
}

static bool is_complete(const struct invocation *invocation)
{
    const struct command *command = invocation->command;
    if (!command)
        return FAIL("no command given");
    for (struct option *const *list = command->options; list && *list; list++) {
        if ((*list)->required && !(*list)->given)
            return FAIL("%s needs --%s %s", command->name, (*list)->name, (*list)->placeholder);
        if ((*list)->given && (*list)->excludes && (*list)->excludes->given)
            return FAIL("give --%s or --%s, not both", (*list)->name, (*list)->excludes->name);
    }
    return invocation->file_count == command->files ||
           FAIL("missing file: %s takes %s", command->name, command->operands);
}

static bool parse(struct invocation *invocation, char **words)
{
    bool only_operands = false;
    while (*words) {
        if (only_operands || (*words)[0] != '-' || (*words)[1] == 0) {
            if (!take_operand(invocation, *words++))
                return false;
        } else if (strcmp(*words, "--") == 0) {
            only_operands = true;
            words++;
        } else if (!take_option(invocation->command, &words)) {
            return false;
        }
    }
    return help_option.given || version_option.given || is_complete(invocation);
}

static int run_job(const struct invocation *invocation)
{
    struct job job = {.results = {{.path = output_option.text}}};
    const int code = open_chosen_backend(&job.context);
    if (code != EXIT_SUCCESS)
        return code;

    bool ok = true;
    for (int i = 0; ok && i < invocation->file_count; i++) {
        job.names[i] = npy_name(invocation->files[i]);
        ok = npy_load(invocation->files[i], &job.inputs[i]);
    }
    ok = ok && invocation->command->compute(&job) && deliver(job.results);

    for (int i = 0; i < MAX_FILES; i++)
        array_free(&job.inputs[i]);
    for (int i = 0; i < MAX_RESULTS; i++) {
        array_free(&job.results[i].array);
        free(job.results[i].text);
    }
    lks_context_destroy(job.context);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int run(const struct invocation *invocation)
{
    const struct command *command = invocation->command;
    if (command->untraced) {
        unsetenv("LOCKSTEP_TRACE");
        unsetenv("LOCKSTEP_DUMP");
    }
    return command->run ? command->run(invocation->files) : run_job(invocation);
}

int main(int argc, char **argv)
{
    struct invocation invocation = {0};
    const bool parsed = parse(&invocation, argv + (argc > 0));
    const struct command *command = invocation.command;
    if (!parsed) {
        (void)fprintf(stderr, "Try 'lockstep %s%s--help'.\n", command ? command->name : "",
                      command ? " " : "");
        return EXIT_USAGE;
    }

    (void)signal(SIGXFSZ, SIG_IGN); /* a limit on file sizes is then a failed write */
    int code = EXIT_SUCCESS;
    if (version_option.given)
        printf("lockstep %s\n", lks_version());
    else if (!command)
        print_overview(commands, common_options);
    else if (help_option.given)
        print_command_help(command, common_options);
    else
        code = run(&invocation);
    if (flush_stdout())
        return code;
    return command && command->compares ? EXIT_TROUBLE : EXIT_FAILURE;
}
