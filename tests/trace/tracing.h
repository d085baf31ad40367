/* What the tests of traces share. They work in a scratch folder, as those of the command do. */
#ifndef TESTS_TRACING_H
#define TESTS_TRACING_H

#include "command.h"

/* These ignore a launcher that the tests themselves may run under. */
#define TRACE_SUITE(name) TestSuite(name, .init = enter_unlaunched, .fini = leave_scratch)
#define TRACE_SUITE_ON_CPU(name)                                                                   \
    TestSuite(name, .init = enter_unlaunched_on_cpu, .fini = leave_scratch)

void enter_unlaunched(void);
void enter_unlaunched_on_cpu(void);

/* A context that logs to `trace`. It uses up LOCKSTEP_DUMP and LOCKSTEP_RANK, and leaves later
 * contexts untraced. A NULL `backend` is the configuration's. The
 * process starts each trace only once, so a second context adds to it. */
lks_context *traced_context(const char *trace, const char *backend);

/* The same as one of several ranks, on the configuration's backend. */
lks_context *rank_context(const char *trace, int rank, int ranks);

/* The status of making one on the CPU. */
lks_status try_tracing(const char *trace);

/* The caller frees it. */
char *read_text(const char *path);
void save_text(const char *path, const char *text);

void expect_text(const char *path, const char *text);
void expect_in_text(const char *path, const char *part);
void expect_same_texts(const char *path, const char *other);

/* The line ends with `code`, has no messages, and prints something that holds `part`. */
void expect_report(const char *line, int code, const char *part);

#endif
