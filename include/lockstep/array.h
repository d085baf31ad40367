/* Arrays: views of the caller's host, device or managed memory. A view owns nothing. */
#ifndef LOCKSTEP_ARRAY_H
#define LOCKSTEP_ARRAY_H

#include "status.h"

#include <limits.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
    LKS_I8 = 1,
    LKS_U8 = 2,
    LKS_I16 = 3,
    LKS_U16 = 4,
    LKS_I32 = 5,
    LKS_U32 = 6,
    LKS_I64 = 7,
    LKS_U64 = 8,
    LKS_F32 = 9,
    LKS_F64 = 10,
} lks_type;

#define LKS_MAX_RANK 8

typedef struct {
    void *data;   /* the element at index 0, 0, ...; aligned to the element's size */
    int32_t type; /* an lks_type; 0 marks an operand that is left out (LKS_NONE) */
    int32_t rank; /* 0 is a scalar */
    int64_t shape[LKS_MAX_RANK];
    int64_t stride[LKS_MAX_RANK]; /* in elements; may be negative, and in an input zero */
} lks_array;

/* Contiguous views that take their type from the pointer, const or not; bool counts as LKS_U8.
 * A matrix is row-major. */
#define LKS_SCALAR(data) lks_scalar(LKS_DATA_(data), LKS_TYPE_OF(data))
#define LKS_VECTOR(data, n) lks_vector(LKS_DATA_(data), LKS_TYPE_OF(data), (int64_t)(n))
#define LKS_MATRIX(data, rows, columns)                                                            \
    lks_matrix(LKS_DATA_(data), LKS_TYPE_OF(data), (int64_t)(rows), (int64_t)(columns))
#define LKS_NONE lks_scalar(NULL, 0)

/* Compilers take a pointer passed as const for one that is only read, and would warn that an output
 * is uninitialised. */
#define LKS_DATA_(data) lks_writable_((void *)(data))
static inline void *lks_writable_(void *data)
{
    return data;
}

/* The same views, for a type that is known only at run time. */
static inline lks_array lks_scalar(const void *data, int32_t type)
{
    lks_array view = {(void *)data, type, 0, {0}, {0}};
    return view;
}

static inline lks_array lks_vector(const void *data, int32_t type, int64_t n)
{
    lks_array view = {(void *)data, type, 1, {n}, {1}};
    return view;
}

static inline lks_array lks_matrix(const void *data, int32_t type, int64_t rows, int64_t columns)
{
    lks_array view = {(void *)data, type, 2, {rows, columns}, {columns, 1}};
    return view;
}

/* Views of views. None touches the data. On a bad argument each sets lks_last_error() and returns a
 * view with a negative type, which every call refuses, naming the cause. So they can be nested. */

/* The entries start, start + step, ... of an axis, up to but without `stop`. Indices do not wrap:
 * lks_slice(view, 0, n - 1, -1, -1) reverses n entries. */
LKS_API lks_array lks_slice(lks_array view, int axis, int64_t start, int64_t stop, int64_t step);

/* Swaps two axes. */
LKS_API lks_array lks_transpose(lks_array view, int axis, int other_axis);

/* The same elements in the same logical order, under another shape. It fails if no strides can
 * express that, which never happens to a contiguous view. */
LKS_API lks_array lks_reshape(lks_array view, int rank, const int64_t *shape);

/* An element's size in bytes; 0 if `type` is no lks_type. */
LKS_API size_t lks_type_size(int32_t type);

/* "I8" to "F64"; NULL if `type` is no lks_type. */
LKS_API const char *lks_type_name(int32_t type);

#ifdef __cplusplus
}
#endif

/* LKS_TYPE_OF(pointer) is the lks_type of what it points to. */
#define LKS_C_TYPES_(X)                                                                            \
    X(char, CHAR_MIN < 0 ? LKS_I8 : LKS_U8)                                                        \
    X(signed char, LKS_I8)                                                                         \
    X(unsigned char, LKS_U8)                                                                       \
    X(short, LKS_I16)                                                                              \
    X(unsigned short, LKS_U16)                                                                     \
    X(int, LKS_I32)                                                                                \
    X(unsigned, LKS_U32)                                                                           \
    X(long, sizeof(long) == 8 ? LKS_I64 : LKS_I32)                                                 \
    X(unsigned long, sizeof(long) == 8 ? LKS_U64 : LKS_U32)                                        \
    X(long long, LKS_I64)                                                                          \
    X(unsigned long long, LKS_U64)                                                                 \
    X(float, LKS_F32)                                                                              \
    X(double, LKS_F64)

#ifdef __cplusplus
extern "C++" {
#define LKS_OVERLOAD_(T, type)                                                                     \
    constexpr lks_type lks_type_of_(const T *)                                                     \
    {                                                                                              \
        return (type);                                                                             \
    }
LKS_C_TYPES_(LKS_OVERLOAD_)
LKS_OVERLOAD_(bool, LKS_U8)
}
#define LKS_TYPE_OF(pointer) lks_type_of_(static_cast<decltype(&*(pointer))>(nullptr))
#else
#define LKS_ASSOCIATION_(T, type) , T : (type) /* NOLINT(bugprone-macro-parentheses): a type */
#define LKS_TYPE_OF(pointer) _Generic(*(pointer), _Bool : LKS_U8 LKS_C_TYPES_(LKS_ASSOCIATION_))
#endif

#endif
