/* Tests of the lockstep command. Each works in a scratch folder of its own, and runs lines of shell
 * in which `lockstep` is the program in LOCKSTEP_TEST_COMMAND. */
#ifndef TESTS_COMMAND_H
#define TESTS_COMMAND_H

#include "support/harness.h"

/* A suite of such tests. The command follows the configuration's LOCKSTEP_BACKEND. */
#define COMMAND_SUITE(name) TestSuite(name, .init = enter_scratch, .fini = leave_scratch)

/* The same where the backend cannot matter, which spares each process the start of CUDA. */
#define COMMAND_SUITE_ON_CPU(name)                                                                 \
    TestSuite(name, .init = enter_scratch_on_cpu, .fini = leave_scratch)

void enter_scratch(void);
void enter_scratch_on_cpu(void);
void leave_scratch(void);

/* From here on, `faulty FAULT ARGUMENT...` runs the command with a fault of command_faults.c.
 * Skips the test unless LOCKSTEP_TEST_FAULTY_COMMAND names that program. */
void require_faulty_command(void);

/* Moves to a folder of the real data, or skips the test if there is none. */
void enter_data(const char *folder);

struct outcome {
    int code; /* the exit code, or 128 plus a signal */
    char out[1 << 14], err[1 << 14];
};

/* The outcome lasts until the next call. */
const struct outcome *shell(const char *line);

/* The line succeeds and prints exactly `out`. Its messages hold `note`, or are none. */
void expect_output(const char *line, const char *out);
void expect_noted_output(const char *line, const char *out, const char *note);

/* The line prints nothing, and ends with `code` and a message that holds `cause`. */
void expect_error(const char *line, int code, const char *cause);

void save_bytes(const char *path, const void *bytes, size_t size);

/* Saves a .npy file of version `major`.0 with exactly this header. */
void save_raw(const char *path, int major, const char *header, const void *data, size_t size);

/* Saves a row- or column-major .npy file. `dtype` is as in "f4", `shape` as in "(2, 3)", and the
 * macros end with the C type and the elements in memory order. */
void save_npy(const char *path, const char *dtype, const char *shape, bool column_major,
              const void *data, size_t size);
#define ELEMENTS(type, ...) (const type[]){__VA_ARGS__}, sizeof((const type[]){__VA_ARGS__})
#define SAVE(path, dtype, shape, ...) save_npy(path, dtype, shape, false, ELEMENTS(__VA_ARGS__))
#define SAVE_BY_COLUMN(path, dtype, shape, ...)                                                    \
    save_npy(path, dtype, shape, true, ELEMENTS(__VA_ARGS__))

/* The file is, to the byte, what numpy.save writes for these elements. `descr` is as in "<f4". */
void expect_npy(const char *path, const char *descr, const char *shape, const void *data,
                size_t size);
#define EXPECT_NPY(path, descr, shape, ...) expect_npy(path, descr, shape, ELEMENTS(__VA_ARGS__))

#endif
