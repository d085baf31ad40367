#include "array.h"

#include "message.h"

#include <stdlib.h>

bool array_lay_out(struct array *array, const struct dtype *dtype, int rank, const int64_t *shape,
                   bool column_major)
{
    *array = (struct array){.view = {.type = (int32_t)dtype->type, .rank = rank}, .dtype = dtype};
    for (int axis = 0; axis < rank; axis++)
        array->view.shape[axis] = shape[axis];

    const int64_t most = PTRDIFF_MAX / (int64_t)lks_type_size(array->view.type);
    int64_t stride = 1;
    bool empty = false;
    for (int i = 0; i < rank; i++) {
        const int axis = column_major ? i : rank - 1 - i;
        array->view.stride[axis] = stride;
        if (shape[axis] == 0)
            empty = true;
        else if (shape[axis] <= most / stride)
            stride *= shape[axis];
        else
            return false;
    }
    array->count = empty ? 0 : stride;
    return true;
}

bool array_create(struct array *array, const struct dtype *dtype, int rank, const int64_t *shape)
{
    if (array_lay_out(array, dtype, rank, shape, false))
        array->view.data = malloc(array->count > 0 ? array_bytes(array) : 1);
    return array->view.data || FAIL("not enough memory for an array of %s with shape %s",
                                    dtype->name, format_shape(&array->view).text);
}

bool array_create_vector(struct array *array, const struct dtype *dtype, int64_t count)
{
    return array_create(array, dtype, 1, &count);
}

void array_free(struct array *array)
{
    free(array->view.data);
    *array = (struct array){0};
}

size_t array_bytes(const struct array *array)
{
    return (size_t)array->count * lks_type_size(array->view.type);
}

uint64_t array_unsigned_at(const struct array *array, int64_t index)
{
    const void *data = array->view.data;
    switch (lks_type_size(array->view.type)) {
    case 1: return ((const uint8_t *)data)[index];
    case 2: return ((const uint16_t *)data)[index];
    case 4: return ((const uint32_t *)data)[index];
    default: return ((const uint64_t *)data)[index];
    }
}

int64_t array_signed_at(const struct array *array, int64_t index)
{
    const uint64_t sign = (uint64_t)1 << (8 * lks_type_size(array->view.type) - 1);
    return (int64_t)((array_unsigned_at(array, index) ^ sign) - sign);
}

double array_float_at(const struct array *array, int64_t index)
{
    if (array->dtype->kind == SIGNED)
        return (double)array_signed_at(array, index);
    if (array->dtype->kind != FLOATING)
        return (double)array_unsigned_at(array, index);
    const void *data = array->view.data;
    return array->view.type == LKS_F32 ? ((const float *)data)[index]
                                       : ((const double *)data)[index];
}

void array_normalize(struct array *array)
{
    uint8_t *bytes = array->view.data;
    const int64_t count = array->dtype->kind == BOOLEAN ? array->count : 0;
    for (int64_t i = 0; i < count; i++)
        bytes[i] = bytes[i] != 0;
}
