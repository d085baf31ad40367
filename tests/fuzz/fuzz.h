/* What the libFuzzer targets share. scripts/fuzz builds each with the sources that it needs, and
 * runs it in a folder of its own, on seeds/NAME and with the words of NAME.dict. */
#ifndef TESTS_FUZZ_H
#define TESTS_FUZZ_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* libFuzzer then saves the input. */
#define REQUIRE(condition) ((condition) ? (void)0 : violated(__FILE__, __LINE__, #condition))
_Noreturn void violated(const char *file, int line, const char *condition);

struct bytes {
    const char *at;
    size_t size;
};

/* Takes what precedes the first `separator` off *rest, and that too. Without one it takes all, and
 * rest->at becomes NULL. */
struct bytes take_until(struct bytes *rest, const char *separator);

/* Parts an input that stands for several files or texts. */
#define DIVIDER "----\n"

bool starts_with(struct bytes bytes, const char *start);

/* The caller closes it. */
FILE *open_bytes(struct bytes bytes);

void save(const char *path, struct bytes bytes);

/* Whether it has only printable ASCII and line ends, and so nothing that a terminal would obey. */
bool is_plain(const char *text);

/* What the command's code prints between these two calls. It lasts until the next capture. */
struct printed {
    const char *out, *err;
};
void start_capture(void);
struct printed end_capture(void);

/* Whether `err` is one plain line from report(). */
bool is_message(const char *err);

#endif
