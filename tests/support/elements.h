/* The ten types, and access to elements whose type is known only at run time. */
#ifndef TESTS_ELEMENTS_H
#define TESTS_ELEMENTS_H

#include <lockstep/array.h>

#include <stdbool.h>
#include <string.h>

#define FOR_EACH_TYPE(type) for (lks_type type = LKS_I8; (type) <= LKS_F64; (type)++)
#define FOR_EACH_INTEGER_TYPE(type) for (lks_type type = LKS_I8; (type) <= LKS_U64; (type)++)
#define FOR_EACH_INDEX_TYPE(type) for (lks_type type = LKS_I32; (type) <= LKS_U64; (type)++)
#define FOR_EACH_FLOAT_TYPE(type) for (lks_type type = LKS_F32; (type) <= LKS_F64; (type)++)

static inline bool is_float(lks_type type)
{
    return type == LKS_F32 || type == LKS_F64;
}

static inline bool is_signed_integer(lks_type type)
{
    return type == LKS_I8 || type == LKS_I16 || type == LKS_I32 || type == LKS_I64;
}

/* In bytes. */
static inline int width_of(lks_type type)
{
    static const int widths[] = {0, 1, 1, 2, 2, 4, 4, 8, 8, 4, 8};
    return widths[type];
}

static inline uint64_t sign_bit(lks_type type)
{
    return ~(UINT64_MAX >> 1) >> (64 - 8 * width_of(type)) % 64;
}

/* The number of elements; 0 for an operand that is left out. */
static inline int64_t size_of(const lks_array *view)
{
    int64_t size = view->type != 0;
    for (int axis = 0; axis < view->rank; axis++)
        size *= view->shape[axis];
    return size;
}

/* The distance from `data` to the element at a logical position, in elements. */
static inline int64_t offset_of(const lks_array *view, int64_t position)
{
    int64_t offset = 0;
    for (int axis = view->rank - 1; axis >= 0; axis--) {
        offset += position % view->shape[axis] * view->stride[axis];
        position /= view->shape[axis];
    }
    return offset;
}

/* Whether the elements follow each other in memory, in logical order. */
bool is_dense(const lks_array *view);

/* `n` elements of a dense view, from the logical position `start` on. */
static inline lks_array part_of(const lks_array *view, int64_t start, int64_t n)
{
    char *data = view->data; /* may be NULL if there are no elements */
    return lks_vector(start == 0 ? data : data + start * width_of(view->type), view->type, n);
}

/* The product of the extents whose bits are set in `axes`. */
int64_t size_along(const lks_array *view, uint32_t axes);

/* The view with those axes moved behind the others: each line along them becomes a row. */
lks_array with_axes_last(const lks_array *view, uint32_t axes);

/* These two take views of one type and size, with any strides. The second returns the first logical
 * position at which their bits differ, or -1. */
void copy_elements(const lks_array *from, const lks_array *to);
int64_t first_difference(const lks_array *a, const lks_array *b);

/* Below, `i` is an offset_of, which in a dense view is the logical position itself. */

static inline uint64_t get_bits(const lks_array *view, int64_t i)
{
    const char *address = (const char *)view->data + i * width_of(view->type);
    union {
        uint8_t u8;
        uint16_t u16;
        uint32_t u32;
        uint64_t u64;
    } bits;
    switch (width_of(view->type)) {
    case 1: memcpy(&bits.u8, address, 1); return bits.u8;
    case 2: memcpy(&bits.u16, address, 2); return bits.u16;
    case 4: memcpy(&bits.u32, address, 4); return bits.u32;
    default: memcpy(&bits.u64, address, 8); return bits.u64;
    }
}

/* Keeps the low bits. */
static inline void set_bits(const lks_array *view, int64_t i, uint64_t bits)
{
    char *address = (char *)view->data + i * width_of(view->type);
    switch (width_of(view->type)) {
    case 1: memcpy(address, &(uint8_t){(uint8_t)bits}, 1); break;
    case 2: memcpy(address, &(uint16_t){(uint16_t)bits}, 2); break;
    case 4: memcpy(address, &(uint32_t){(uint32_t)bits}, 4); break;
    default: memcpy(address, &bits, 8);
    }
}

/* An integer's value modulo 2^64. */
static inline uint64_t get_integer(const lks_array *view, int64_t i)
{
    const uint64_t sign = is_signed_integer(view->type) ? sign_bit(view->type) : 0;
    return (get_bits(view, i) ^ sign) - sign;
}

/* An offset, a parent or an index. */
static inline int64_t get_index(const lks_array *view, int64_t i)
{
    return (int64_t)get_integer(view, i);
}

/* An element of any type, converted to double. */
static inline double get_real(const lks_array *view, int64_t i)
{
    if (view->type == LKS_F32)
        return ((const float *)view->data)[i];
    if (view->type == LKS_F64)
        return ((const double *)view->data)[i];
    const uint64_t integer = get_integer(view, i);
    return is_signed_integer(view->type) ? (double)(int64_t)integer : (double)integer;
}

/* Rounds to the view's type, which is a float. */
static inline void set_real(const lks_array *view, int64_t i, double value)
{
    if (view->type == LKS_F32)
        ((float *)view->data)[i] = (float)value;
    else
        ((double *)view->data)[i] = value;
}

#endif
