#include "npy.h"

bool npy_write(FILE *stream, const struct array *array)
{
    const size_t bytes = array_bytes(array);
    return npy_write_header(stream, &array->view, (char)array->dtype->kind) > 0 &&
           fwrite(array->view.data, 1, bytes, stream) == bytes && fflush(stream) == 0;
}
