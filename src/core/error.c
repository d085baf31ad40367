#include "core/error.h"

#include <stdarg.h>
#include <stdio.h>

static _Thread_local char message[512];

const char *lks_last_error(void)
{
    return message;
}

void lks_set_error(const char *format, ...)
{
    char text[sizeof message]; /* an argument may be the present message */
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    memcpy(message, text, strlen(text) + 1);
}
