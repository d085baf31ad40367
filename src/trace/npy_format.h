/* What precedes the elements in a .npy file, for the library's dumps and the command's results. */
#ifndef LKS_TRACE_NPY_FORMAT_H
#define LKS_TRACE_NPY_FORMAT_H

#include <lockstep/array.h>

#include <inttypes.h>
#include <stdio.h>

#define NPY_MAGIC "\x93NUMPY"
enum { NPY_MAGIC_LENGTH = sizeof NPY_MAGIC - 1 };

/* '<' or '>', as this machine is little- or big-endian. */
#define NATIVE_ORDER (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? '<' : '>')

/* A shape as Python writes it: "()", "(3,)", "(2, 3)". */
struct tuple_text {
    char text[LKS_MAX_RANK * 22 + 3];
};

static inline struct tuple_text format_shape(const lks_array *view)
{
    struct tuple_text shape = {"("};
    size_t length = 1;
    for (int axis = 0; axis < view->rank; axis++)
        length += (size_t)snprintf(shape.text + length, sizeof shape.text - length, "%s%" PRId64,
                                   axis > 0 ? ", " : "", view->shape[axis]);
    (void)snprintf(shape.text + length, sizeof shape.text - length, view->rank == 1 ? ",)" : ")");
    return shape;
}

/* Starts a row-major file of version 1.0, which every reader takes. `kind` is NumPy's letter: b, i,
 * u or f. A failure sets errno, and returns a negative number. */
static inline int npy_write_header(FILE *stream, const lks_array *view, char kind)
{
    enum { PREFIX_LENGTH = NPY_MAGIC_LENGTH + 4, DATA_ALIGNMENT = 64 };
    const size_t width = lks_type_size(view->type);
    char header[sizeof(struct tuple_text) + 96];
    const int used = snprintf(
        header, sizeof header, "{'descr': '%c%c%zu', 'fortran_order': False, 'shape': %s, }",
        width == 1 ? '|' : NATIVE_ORDER, kind, width, format_shape(view).text);
    const int length =
        (PREFIX_LENGTH + used + DATA_ALIGNMENT) / DATA_ALIGNMENT * DATA_ALIGNMENT - PREFIX_LENGTH;
    return fprintf(stream, NPY_MAGIC "%c%c%c%c%-*s\n", 1, 0, length % 256, length / 256, length - 1,
                   header);
}

#endif
