/* Writes .npy files of version 1.0, which every reader takes. */
#include "npy.h"

enum { PREFIX_LENGTH = NPY_MAGIC_LENGTH + 4, DATA_ALIGNMENT = 64 };

bool npy_write(FILE *stream, const struct array *array)
{
    char header[sizeof(struct shape_text) + 64];
    const int used =
        snprintf(header, sizeof header, "{'descr': '%c%s', 'fortran_order': False, 'shape': %s, }",
                 lks_type_size(array->view.type) == 1 ? '|' : NATIVE_ORDER, array->dtype->code,
                 format_shape(&array->view).text);
    const int length =
        (PREFIX_LENGTH + used + DATA_ALIGNMENT) / DATA_ALIGNMENT * DATA_ALIGNMENT - PREFIX_LENGTH;

    const size_t bytes = array_bytes(array);
    return fprintf(stream, NPY_MAGIC "%c%c%c%c%-*s\n", 1, 0, length % 256, length / 256, length - 1,
                   header) > 0 &&
           fwrite(array->view.data, 1, bytes, stream) == bytes && fflush(stream) == 0;
}
