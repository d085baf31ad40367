/* Sums 16 floats over and over, for scripts/instructions to count what a call costs. */
#include <lockstep/lockstep.h>

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { N = 16 };

static bool sum(lks_context *context, const float *x)
{
    float total = 0;
    return lks_reduce(context, LKS_SUM, LKS_VECTOR(x, N), LKS_SCALAR(&total)) == LKS_OK &&
           total == 136;
}

/* callgrind counts inside the function of this name. */
bool repeat(lks_context *context, const float *x, long calls);
__attribute__((noinline)) bool repeat(lks_context *context, const float *x, long calls)
{
    bool right = true;
    for (long i = 0; i < calls; i++)
        right &= sum(context, x);
    return right;
}

int main(int argc, char **argv)
{
    if (argc != 3) {
        (void)fputs("Usage: lockstep-tiny-call BACKEND|default CALLS\n", stderr);
        return 2;
    }
    float x[N];
    for (int i = 0; i < N; i++)
        x[i] = (float)(i + 1);

    /* The first call sets the context up, and is not counted. */
    lks_context *context = NULL;
    const bool right =
        (strcmp(argv[1], "default") == 0 || lks_context_create(argv[1], &context) == LKS_OK) &&
        sum(context, x) && repeat(context, x, strtol(argv[2], NULL, 10));
    if (!right)
        (void)fprintf(stderr, "%s\n", *lks_last_error() ? lks_last_error() : "the sum is wrong");
    lks_context_destroy(context);
    return right ? EXIT_SUCCESS : EXIT_FAILURE;
}
