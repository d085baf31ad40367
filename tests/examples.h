/* Tests of the programs of examples/, which lie in the folder LOCKSTEP_TEST_EXAMPLES. */
#ifndef TESTS_EXAMPLES_H
#define TESTS_EXAMPLES_H

#include "command.h"

#include <stdio.h>

/* A line of shell that runs one, as in EXAMPLE("jacobi 16"). */
#define EXAMPLE(line) "\"$LOCKSTEP_TEST_EXAMPLES\"/" line

#define SAVE_TEXT(path, literal) save_bytes(path, literal, sizeof(literal) - 1)

static inline void require_examples(void)
{
    require_path("LOCKSTEP_TEST_EXAMPLES");
}

#endif
