/* Calls of users' kernels, on operands in the arena. */
#ifndef TESTS_KERNELS_H
#define TESTS_KERNELS_H

#include "inputs.h"

#define SOURCE(...) (&(lks_kernel_source){.size = sizeof(lks_kernel_source), __VA_ARGS__})

/* Ends the test on a failure. The kernel lasts as long as the process. */
#define KERNEL(...) new_kernel(SOURCE(__VA_ARGS__))
const lks_kernel *new_kernel(const lks_kernel_source *source);

/* The count and the array of a call's arguments. */
#define ARGUMENTS(...)                                                                             \
    COUNT_OF(((lks_array[]){__VA_ARGS__})), (lks_array[])                                          \
    {                                                                                              \
        __VA_ARGS__                                                                                \
    }

struct kernel_trial {
    const lks_kernel *kernel;
    uint32_t axes;
    enum memory memory; /* of the arguments that are in the arena */
    lks_context *context;
    int count;
    lks_array arguments[LKS_MAX_PARAMETERS];
    lks_array expected[LKS_MAX_PARAMETERS]; /* dense, for the outputs */
};

void add_input(struct kernel_trial *trial, lks_array view);

/* Returns a dense copy, in which the test puts what the output should become. */
lks_array add_output(struct kernel_trial *trial, lks_array view);

/* Compares the outputs bit for bit, and every other byte with what it was. It draws the number of
 * threads, and ends the test if it fails. */
void check_kernel(const struct kernel_trial *trial);

/* Its steps, for a test that acts between them. */
struct kernel_trial load_kernel(const struct kernel_trial *trial);
lks_status run_kernel(const struct kernel_trial *loaded);
void assert_kernel_outputs(const struct kernel_trial *trial);

/* Of rank 1 to 5, with up to about 2^exponent elements, and at times none. */
struct shape random_shape(int exponent);

/* In any layout, filled as by fill_for. */
lks_array random_array(lks_op op, lks_type type, struct shape shape);

/* One of rank 1 at least that broadcasts to `shape`, whose rank is no less. */
struct shape random_narrowing(struct shape shape);

/* The view with the strides of zero that give it this shape. */
lks_array broadcast_to(lks_array view, struct shape shape);

/* Adds an output in any layout, which should become the reduction of the terms. */
void add_reduced(struct kernel_trial *trial, struct signature signature, lks_array terms,
                 struct shape shape);

/* What the contract's S(n) combines last: the lowest binary digit's block, or the right half. */
static inline int64_t last_block_of(int64_t n)
{
    return (n & -n) == n ? n / 2 : n & -n;
}

/* The extents of the axes that are not in `axes`. */
struct shape shape_without(struct shape shape, uint32_t axes);

#endif
