/* Messages to standard error, and exit codes. */
#ifndef TOOLS_MESSAGE_H
#define TOOLS_MESSAGE_H

#include <lockstep/lockstep.h>

#include <stdbool.h>

enum { EXIT_USAGE = 2 };                       /* beside EXIT_SUCCESS and EXIT_FAILURE */
enum { EXIT_DIFFERENT = 1, EXIT_TROUBLE = 2 }; /* of a command that compares, as of cmp */

/* Prints one line, after the program's name. */
void report(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Reports a failure and yields false. */
#define FAIL(...) (report(__VA_ARGS__), false)

/* The library's latest error, without the name of the function that set it. */
const char *library_error(void);

/* Whether `status` is LKS_OK; if not, reports the library's error. */
bool succeeded(lks_status status);

/* Flushes standard output, and reports if any of it could not be written. */
bool flush_stdout(void);

#endif
