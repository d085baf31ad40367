/* A row of the table: one call with its operands, and the digest that it must give. digests.txt
 * explains the notation. Nothing here calls the library, so the tests' reference can use it too. */
#ifndef TOOLS_TABLE_ROW_H
#define TOOLS_TABLE_ROW_H

#include <lockstep/lockstep.h>

#include <stdbool.h>

/* The lines of digests.txt with single spaces, and empty where there is no row. NULL ends them. */
extern const char *const table_lines[];

/* Each function has a letter for each argument: an operator, a kind of scan, an order (d), an
 * integer (n), a real number (x), or an array that it reads or writes. The kernels come last. */
#define ROW_FUNCTIONS(X)                                                                           \
    X(copy, "rw")                                                                                  \
    X(reduce, "orw")                                                                               \
    X(reduce_axes, "ornw")                                                                         \
    X(reduce_segments, "orrw")                                                                     \
    X(reduce_parents, "orrw")                                                                      \
    X(dot, "orrw")                                                                                 \
    X(round_partial, "rw")                                                                         \
    X(scan, "okrw")                                                                                \
    X(scan_axis, "okrnw")                                                                          \
    X(scan_segments, "okrrw")                                                                      \
    X(nonzero, "rww")                                                                              \
    X(select, "rrww")                                                                              \
    X(gather, "rrw")                                                                               \
    X(bincount, "rrw")                                                                             \
    X(histogram, "rrxxw")                                                                          \
    X(histogram_edges, "rrrw")                                                                     \
    X(split, "nnrrwww")                                                                            \
    X(sort, "drrww")                                                                               \
    X(top_k, "drww")                                                                               \
    X(matmul, "xrrxw")                                                                             \
    X(digest, "rrw")                                                                               \
    X(compare, "rrw")                                                                              \
    X(kernel, "rrwwwww")                                                                           \
    X(kernel_map, "rrw")                                                                           \
    X(kernel_math, "rrwwwww")

enum function {
#define ENUMERATE(name, signature) CALL_##name,
    ROW_FUNCTIONS(ENUMERATE)
#undef ENUMERATE
};

enum { MAX_ARRAYS = 7, DIGEST_DIGITS = 16 };

/* The arguments of each kind are in the order of the call. */
struct row {
    uint64_t digest;
    enum function function;
    lks_op op;
    lks_scan_kind kind;
    lks_order order;
    int integers[2];
    double reals[2];

    int array_count;
    lks_array arrays[MAX_ARRAYS]; /* row-major, in host memory, and apart from each other */
    struct use {
        bool written;
        bool column_major; /* how the library is to get it */
        bool in_place;     /* the library is to get the first array, of which this is a copy */
    } uses[MAX_ARRAYS];
};

/* Reads a line and makes its arrays. Returns NULL, or what is wrong. Free the row either way. */
const char *row_create(struct row *row, const char *line);
void row_free(struct row *row);

int64_t element_count(const lks_array *array);
size_t byte_count(const lks_array *array);

#endif
