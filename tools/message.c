#include "message.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void report(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    (void)fputs("lockstep: ", stderr);
    (void)vfprintf(stderr, format, arguments);
    (void)fputc('\n', stderr);
    va_end(arguments);
}

const char *library_error(void)
{
    const char *message = lks_last_error(), *colon = strstr(message, ": ");
    return colon && strncmp(message, "lks_", 4) == 0 ? colon + 2 : message;
}

bool succeeded(lks_status status)
{
    return status == LKS_OK || FAIL("%s", library_error());
}

bool flush_stdout(void)
{
    if (fflush(stdout) == 0 && !ferror(stdout))
        return true;
    clearerr(stdout);
    return FAIL("cannot write to standard output: %s", strerror(errno));
}
