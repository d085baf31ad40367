/* The snippets check no status, so each of these also demands that no call has failed. */
#ifndef TESTS_MANUAL_EXPECT_H
#define TESTS_MANUAL_EXPECT_H

#include <lockstep/lockstep.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static inline void expect(int holds, const char *condition, const char *file, int line)
{
    if (holds && !*lks_last_error())
        return;
    (void)fprintf(stderr, "%s:%d: expected %s. %s\n", file, line, condition, lks_last_error());
    exit(EXIT_FAILURE);
}

#define EXPECT(condition) expect(condition, #condition, __FILE__, __LINE__)

/* The array starts with these elements. */
#define EXPECT_ALL(type, array, ...)                                                               \
    expect(memcmp(array, (type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__})) == 0,               \
           #array " to be " #__VA_ARGS__, __FILE__, __LINE__)

#endif
