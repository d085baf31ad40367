/* Arrays in host memory that the command owns. */
#ifndef TOOLS_ARRAY_H
#define TOOLS_ARRAY_H

#include "../src/trace/npy_format.h"
#include "dtype.h"

#include <stdbool.h>

/* The elements fill one block, in row- or column-major order. {0} is no array: its view is
 * LKS_NONE, and it may be freed. */
struct array {
    lks_array view;
    const struct dtype *dtype;
    int64_t count;
};

/* Describes an array that has no memory yet. Silently false if it would pass 2^63 bytes. */
bool array_lay_out(struct array *array, const struct dtype *dtype, int rank, const int64_t *shape,
                   bool column_major);

/* Allocates a row-major array for a result, or reports why not. */
bool array_create(struct array *array, const struct dtype *dtype, int rank, const int64_t *shape);
bool array_create_vector(struct array *array, const struct dtype *dtype, int64_t count);

void array_free(struct array *array);

size_t array_bytes(const struct array *array);

/* The element at `index` in memory order, from an array of the matching kind, or as a float from
 * any. */
int64_t array_signed_at(const struct array *array, int64_t index);
uint64_t array_unsigned_at(const struct array *array, int64_t index);
double array_float_at(const struct array *array, int64_t index);

/* Turns every nonzero byte of a boolean array into 1. Other arrays stay as they are. */
void array_normalize(struct array *array);

#endif
