/* The text of --help, made from the tables of commands and options. */
#ifndef TOOLS_HELP_H
#define TOOLS_HELP_H

#include "command.h"

void print_overview(const struct command *const *commands, struct option *const *common);
void print_command_help(const struct command *command, struct option *const *common);

#endif
