/* What the examples share: giving up on an error, arrays in lockstep's memory, and digests.
 *
 * Every call takes the NULL context, so LOCKSTEP_BACKEND chooses where it runs. An array that is
 * made here may lie on a GPU, so the host reads and writes it only through lockstep. */
#ifndef EXAMPLES_EXAMPLE_H
#define EXAMPLES_EXAMPLE_H

#include <lockstep/lockstep.h>

#include <inttypes.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

/* Each example defines its name, which starts its messages. */
extern const char program[];

/* Two arguments of a call: the number of the arrays, and a pointer to them. */
#define ARRAYS(...)                                                                                \
    (int)(sizeof((lks_array[]){__VA_ARGS__}) / sizeof(lks_array)), ((lks_array[]){__VA_ARGS__})

__attribute__((format(printf, 1, 2))) static inline _Noreturn void fail(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    (void)fprintf(stderr, "%s: ", program);
    (void)vfprintf(stderr, format, values);
    (void)fputc('\n', stderr);
    va_end(values);
    exit(EXIT_FAILURE);
}

static inline void must(lks_status status)
{
    if (status != LKS_OK)
        fail("%s", lks_last_error());
}

static inline _Noreturn void usage(const char *text)
{
    (void)fprintf(stderr, "Usage: %s %s\n", program, text);
    exit(2);
}

/* The one argument of a program, or `fallback` without one. It is 0 unless that is an integer. */
static inline int64_t optional_integer(int argc, char **argv, int64_t fallback)
{
    if (argc < 2)
        return fallback;
    char *end;
    const int64_t value = strtoll(argv[1], &end, 10);
    return argc == 2 && !*end ? value : 0;
}

/* What main returns, once it has printed everything. */
static inline int finish(void)
{
    if (fflush(stdout) != 0 || ferror(stdout))
        fail("cannot write the output");
    return EXIT_SUCCESS;
}

static inline lks_array new_vector(lks_type type, int64_t n)
{
    void *data;
    must(lks_alloc(NULL, (size_t)n * lks_type_size(type), &data));
    return lks_vector(data, type, n);
}

static inline lks_array new_matrix(lks_type type, int64_t rows, int64_t columns)
{
    return lks_matrix(new_vector(type, rows * columns).data, type, rows, columns);
}

/* A new matrix, with the elements of one in any memory. */
static inline lks_array upload(lks_array matrix)
{
    const lks_array copy = new_matrix((lks_type)matrix.type, matrix.shape[0], matrix.shape[1]);
    must(lks_copy(NULL, matrix, copy));
    return copy;
}

#define RELEASE(...) release(ARRAYS(__VA_ARGS__))
static inline void release(int count, const lks_array *arrays)
{
    for (int i = 0; i < count; i++)
        must(lks_free(NULL, arrays[i].data));
}

/* Views of the entries of a vector or the rows of a matrix, and of columns, from `start` on. */
static inline lks_array rows_of(lks_array array, int64_t start, int64_t count)
{
    return lks_slice(array, 0, start, start + count, 1);
}

static inline lks_array columns_of(lks_array matrix, int64_t start, int64_t count)
{
    return lks_slice(matrix, 1, start, start + count, 1);
}

static inline lks_kernel *new_kernel(lks_kernel_source source)
{
    lks_kernel *kernel;
    source.size = sizeof source;
    must(lks_kernel_create(&source, &kernel));
    return kernel;
}

enum { BOTH_AXES = 1 << 0 | 1 << 1 };

#define RUN(kernel, axes, ...) must(lks_kernel_run(NULL, kernel, axes, ARRAYS(__VA_ARGS__)))

/* For a kernel that is needed once. Making it again would find its code in the cache. */
#define RUN_ONCE(source, axes, ...) run_once(source, axes, ARRAYS(__VA_ARGS__))
static inline void run_once(lks_kernel_source source, uint32_t axes, int count,
                            const lks_array *arguments)
{
    lks_kernel *kernel = new_kernel(source);
    must(lks_kernel_run(NULL, kernel, axes, count, arguments));
    lks_kernel_destroy(kernel);
}

static inline uint64_t digest_of(lks_array array)
{
    uint64_t digest;
    must(lks_digest(NULL, array, LKS_NONE, LKS_SCALAR(&digest)));
    return digest;
}

static inline void print_digest(uint64_t digest)
{
    printf("digest %016" PRIx64 "\n", digest);
}

#endif
