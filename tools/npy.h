/* NumPy's .npy files: a magic string, a version, a header's length, the header, the elements. */
#ifndef TOOLS_NPY_H
#define TOOLS_NPY_H

#include "array.h"

#include <stdio.h>

/* Reads the file at `path`, or standard input for "-", or reports why not. The elements arrive in
 * this machine's byte order, and booleans as 0 or 1. Free `array` after a failure too. */
bool npy_load(const char *path, struct array *array);

/* What messages call the input at `path`. */
const char *npy_name(const char *path);

/* Lays `array` out as the `length` bytes of `header` describe it, or reports what is wrong in the
 * file called `name`. *swapped tells whether the elements have the other byte order. */
bool npy_parse_header(const char *name, const char *header, size_t length, struct array *array,
                      bool *swapped);

/* Writes a row-major array and flushes the stream. A failure sets errno. */
bool npy_write(FILE *stream, const struct array *array);

#endif
