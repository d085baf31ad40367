/* gcc and clang write "map:2:5: error: ...", and NVRTC "map(2): error: ...". */
#include "jit/source.h"
#include "jit/toolchain.h"

#include <stdlib.h>

static const char *start_of_line(const char *log, const char *at)
{
    while (at > log && at[-1] != '\n')
        at--;
    return at;
}

/* Without the prefix that translation gave the user's own names. */
static void set_message(const char *start)
{
    char message[256];
    size_t length = 0;
    while (*start && *start != '\n' && length < sizeof message - 1) {
        if (strncmp(start, LKS_OWN, strlen(LKS_OWN)) == 0)
            start += strlen(LKS_OWN);
        else
            message[length++] = *start++;
    }
    lks_set_error("%.*s", (int)length, message);
}

/* The first place in the user's text that the log names for the error at `line`. One inside one of
 * our macros is followed by a note on where that was used. */
static void quote_place(const lks_kernel *kernel, const char *line)
{
    const char *end = strchr(line, '\n'), *next_error = end ? strstr(end, ": error") : NULL;
    end = next_error ? start_of_line(line, next_error) - 1 : line + strlen(line);
    for (; line && line < end; line = strchr(line + 1, '\n')) {
        const char *start = line + (*line == '\n');
        for (enum part part = PARAMS; part < PARTS; part++) {
            const size_t length = strlen(lks_part_names[part]);
            if (!kernel->original[part] || strncmp(start, lks_part_names[part], length) != 0 ||
                (start[length] != ':' && start[length] != '('))
                continue;
            const long number = strtol(start + length + 1, NULL, 10);
            if (number > 0) {
                lks_quote_line(part, kernel->original[part], (int)lks_min(number, INT_MAX));
                return;
            }
        }
    }
}

lks_status lks_diagnose(const lks_kernel *kernel, const char *log)
{
    static const char *const unlinked[] = {"undefined reference", "undefined symbol",
                                           "Unresolved extern"};
    for (size_t i = 0; i < LKS_COUNT_OF(unlinked); i++)
        if (strstr(log, unlinked[i])) {
            set_message(strstr(log, unlinked[i]));
            return LKS_ERROR_COMPILE;
        }
    for (const char *error = log; (error = strstr(error, ": error")); error++) {
        const char *text = strchr(error + 1, ':');
        if (!text || strpbrk(start_of_line(log, error), ":(") == error) /* it blames no line */
            continue;
        set_message(text + 1 + (text[1] == ' '));
        quote_place(kernel, start_of_line(log, error));
        return LKS_ERROR_COMPILE;
    }
    return LKS_FAIL(LKS_ERROR_UNAVAILABLE, "the compiler does not work: %.300s", log);
}
