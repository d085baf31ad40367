#include "help.h"

#include <stdio.h>

enum { HELP_COLUMN = 26 };

static void print_options(const char *title, struct option *const *list)
{
    printf("\n%s:\n", title);
    for (; *list; list++) {
        const struct option *option = *list;
        int column = option->letter ? printf("  -%c, ", option->letter) : printf("      ");
        column += printf("--%s %s", option->name, option->placeholder ? option->placeholder : "");
        printf("%*s%s\n", HELP_COLUMN - column, "", option->help);
    }
}

void print_overview(const struct command *const *commands, struct option *const *common)
{
    puts("Usage: lockstep COMMAND [OPTION...] [FILE.npy...]\n\n"
         "Parallel primitives that give the same bits on every backend and thread count.\n\n"
         "Commands:");
    for (; *commands; commands++)
        printf("  %-12s%s\n", (*commands)->name, (*commands)->summary);
    print_options("Options, before or after the command", common);
    puts("\n'lockstep COMMAND --help' describes a command. The file '-' is standard input.\n"
         "The exit code is 0 for success, 1 for a failure or mismatch, 2 for bad usage.\n"
         "For diff and compare, 1 is a difference and 2 any trouble.");
}

void print_command_help(const struct command *command, struct option *const *common)
{
    printf("Usage: lockstep %s [OPTION...]%s%s\n\n%s.\n\n%s\n", command->name,
           command->files > 0 ? " " : "", command->files > 0 ? command->operands : "",
           command->summary, command->details);
    if (command->options)
        print_options("Options", command->options);
    print_options("Common options", common);
}
