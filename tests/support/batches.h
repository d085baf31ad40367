/* Calls that several threads or processes make at once, and so without the arena's mirrors. */
#ifndef TESTS_BATCHES_H
#define TESTS_BATCHES_H

#include "inputs.h"

enum { THREADS = 3, LARGE = 1 << 19 };

/* A call of each primitive, straight on the arena, that any thread or child can make once. */
extern struct batch {
    struct trial trials[PRIMITIVES];
} batches[THREADS];

void prepare_batches(int64_t n);

/* These two use no assertion. The second makes a context of its own; a NULL backend is that of the
 * configuration. */
bool gives_expected(const struct trial *trial);
bool passes(struct batch *batch, const char *backend);

/* Starts a thread for each batch. `work` returns NULL if it fails. */
void expect_of_each_thread(void *(*work)(void *batch));

#endif
