/* lockstep info */
#include "backends.h"
#include "command.h"
#include "message.h"

#include <stdio.h>
#include <stdlib.h>

static void print_backend(const struct backend *backend)
{
    printf("  %-15s%s%s%s\n", backend->name, backend->context ? "available" : "missing",
           backend->remark[0] ? ": " : "", backend->remark);
    lks_context_destroy(backend->context);
}

static int print_choice(void)
{
    lks_context *context;
    const int code = open_chosen_backend(&context);
    if (code != EXIT_SUCCESS)
        return code;

    lks_context_info chosen = {.size = sizeof chosen};
    const bool ok = succeeded(lks_context_describe(context, &chosen));
    if (ok)
        printf("backend          %s\ninstruction set  %s\nthreads          %d\n", chosen.backend,
               chosen.isa, chosen.threads);
    lks_context_destroy(context);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int info(const char *const *operands)
{
    (void)operands;
    printf("version          %s\n", lks_version());
    const int code = print_choice(); /* when the choice fails, the list matters all the more */

    puts("\nBackends:");
    struct backend backend;
    for (int i = 0, count = backend_count(); i < count; i++) {
        backend_open_nth(&backend, i);
        print_backend(&backend);
    }
    backend_open(&backend, "verify", 0);
    print_backend(&backend);
    return code;
}

const struct command info_command = {
    .name = "info",
    .summary = "Show the backends, devices, instruction set and threads",
    .details = "Shows what the other commands would use, then every backend that this machine\n"
               "has, and why any other is missing.",
    .run = info,
    .untraced = true,
};
