#include "views.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "a LOGICAL's lowest byte is its first");

static int family_of(descriptor *array)
{
    return array->type & CFI_type_mask;
}

static int kind_of(descriptor *array)
{
    return array->type >> CFI_type_kind_shift;
}

/* 0 if there is none. */
static int32_t type_of(descriptor *array)
{
    static const int32_t types[][9] = {
        [CFI_type_Integer] = {[1] = LKS_I8, [2] = LKS_I16, [4] = LKS_I32, [8] = LKS_I64},
        [CFI_type_Logical] = {[1] = LKS_U8, [2] = LKS_U16, [4] = LKS_U32, [8] = LKS_U64},
        [CFI_type_Real] = {[4] = LKS_F32, [8] = LKS_F64},
    };
    const unsigned family = (unsigned)family_of(array), kind = (unsigned)kind_of(array);
    return family <= CFI_type_Real && kind <= 8 ? types[family][kind] : 0;
}

static void check_type(struct call *call, const char *name, descriptor *array, unsigned use)
{
    static const char *const families[] = {
        [CFI_type_Integer] = "INTEGER", [CFI_type_Logical] = "LOGICAL", [CFI_type_Real] = "REAL"};
    switch (family_of(array)) {
    case CFI_type_Integer:
    case CFI_type_Logical:
    case CFI_type_Real:
        if (!type_of(array))
            lks_refuse_(call, "%s is %s(%d), and lockstep has no type of that kind", name,
                        families[family_of(array)], kind_of(array));
        else if (family_of(array) == CFI_type_Logical && !(use & LOGICALS))
            lks_refuse_(call, "%s is LOGICAL, and needs to hold numbers", name);
        break;
    case CFI_type_Complex:
        lks_refuse_(call, "%s is COMPLEX: pass its real and imaginary parts one at a time", name);
        break;
    case CFI_type_Character:
        lks_refuse_(call, "%s is CHARACTER, and needs to be INTEGER, REAL or LOGICAL", name);
        break;
    default: lks_refuse_(call, "%s has a derived type: pass one component at a time", name);
    }
}

/* gfortran gives no address to an array that has none, but also to an empty temporary. */
static bool is_unallocated(descriptor *array)
{
    for (int d = 0; d < array->rank && !array->base_addr; d++)
        if (array->dim[d].extent == 0)
            return false;
    return !array->base_addr;
}

/* gfortran takes the difference of the bounds, even if it is negative. */
ptrdiff_t lks_extent_of(descriptor *array, int d)
{
    return array->dim[d].extent > 0 ? array->dim[d].extent : 0;
}

static bool is_empty(descriptor *array)
{
    for (int d = 0; d < array->rank; d++)
        if (lks_extent_of(array, d) == 0)
            return true;
    return false;
}

static void check_layout(struct call *call, const char *name, descriptor *array, unsigned use)
{
    if (is_unallocated(array))
        lks_refuse_(call, "%s is not allocated, or is a pointer that is not associated", name);
    else if (array->rank > 0 && array->dim[array->rank - 1].extent == -1)
        lks_refuse_(call,
                    "%s has no known size: it is an assumed-size array, or its last upper bound "
                    "is 2 below the lower. Pass a section, such as x(1:n)",
                    name);
    else if (array->rank > LKS_MAX_RANK && use & SHAPED)
        lks_refuse_(call, "%s has rank %d, and may have %d at most where its shape matters", name,
                    array->rank, LKS_MAX_RANK);
}

static lks_array lay_out(struct call *call, const char *name, descriptor *array)
{
    const bool empty = is_empty(array), merges = array->rank > LKS_MAX_RANK;
    const int64_t width = (int64_t)array->elem_len;
    lks_array view = lks_scalar(array->base_addr, type_of(array));
    if (merges && empty)
        return lks_vector(view.data, view.type, 0);

    for (int d = array->rank - 1; d >= 0; d--) {
        const int64_t extent = lks_extent_of(array, d), bytes = array->dim[d].sm;
        if (bytes % width != 0 && extent > 1 && !empty) {
            lks_refuse_(call,
                        "%s has a stride of %td bytes in dimension %d, which is no multiple of "
                        "its elements' %zu",
                        name, array->dim[d].sm, d + 1, array->elem_len);
            return REFUSED;
        }
        const int64_t stride = bytes / width;
        if (merges && extent == 1)
            continue;
        if (merges && view.rank > 0 && view.stride[view.rank - 1] == stride * extent) {
            view.shape[view.rank - 1] *= extent;
        } else if (view.rank < LKS_MAX_RANK) {
            view.shape[view.rank++] = extent;
        } else {
            lks_refuse_(call, "%s has rank %d, and its strides keep more than %d dimensions apart",
                        name, array->rank, LKS_MAX_RANK);
            return REFUSED;
        }
        view.stride[view.rank - 1] = stride;
    }
    return view;
}

lks_array lks_view_(struct call *call, const char *name, descriptor *array, unsigned use)
{
    if (!array && use & OPTIONAL)
        return LKS_NONE;
    if (!array) {
        lks_refuse_(call, "%s is absent, and cannot be left out", name);
        return REFUSED;
    }
    check_type(call, name, array, use);
    check_layout(call, name, array, use);
    return call->status == LKS_OK ? lay_out(call, name, array) : REFUSED;
}

/* The same part of each element, which starts at a byte and has a smaller type. */
static lks_array part_of(lks_array view, size_t byte, int32_t type)
{
    for (int axis = 0; axis < view.rank; axis++)
        view.stride[axis] *= (int64_t)(lks_type_size(view.type) / lks_type_size(type));
    view.data = view.data ? (char *)view.data + byte : NULL;
    view.type = type;
    return view;
}

lks_array lks_truths(struct call *call, const char *name, descriptor *array, unsigned use)
{
    const lks_array view = lks_view_(call, name, array, use | LOGICALS);
    if (call->status == LKS_OK && family_of(array) != CFI_type_Logical)
        lks_refuse_(call, "%s holds truth values, and needs to be LOGICAL", name);
    return call->status == LKS_OK ? part_of(view, 0, LKS_U8) : REFUSED;
}

lks_array lks_results_(struct call *call, int op, descriptor *out, unsigned use)
{
    if (op != LKS_ANY && op != LKS_ALL)
        return lks_view_(call, "out", out, use);
    call->logicals = out;
    return lks_truths(call, "out", out, use);
}

/* Through lks_copy, since `out` may be on a device: byte 1, then 2 and 3, then 4 to 7. */
lks_status lks_clear_high_bytes(struct call *call, descriptor *out)
{
    static const uint32_t zero = 0;
    const lks_array whole = lay_out(call, "out", out);
    int64_t size = 1;
    for (int axis = 0; axis < whole.rank; axis++)
        size *= whole.shape[axis];

    lks_status status = LKS_OK;
    for (size_t byte = 1; byte < out->elem_len && status == LKS_OK; byte *= 2) {
        const int32_t type = byte == 1 ? LKS_U8 : byte == 2 ? LKS_U16 : LKS_U32;
        const lks_array zeros = {(void *)&zero, type, 1, {size}, {0}};
        status = lks_copy(call->context, zeros, part_of(whole, byte, type));
    }
    return status;
}

int lks_axis(struct call *call, int dim, const char *name, int rank)
{
    if (dim < 1 || dim > rank)
        lks_refuse_(call, "dim is %d, and %s has rank %d", dim, name, rank);
    return call->status == LKS_OK ? rank - dim : -1;
}

uint32_t lks_axes_(struct call *call, descriptor *dim, const char *name, int rank)
{
    if (dim->rank > 1)
        lks_refuse_(call, "dim has rank %d, and needs to be a scalar or a list", dim->rank);
    check_layout(call, "dim", dim, NUMBERS);

    uint32_t axes = 0;
    const int64_t count = dim->rank == 0 ? 1 : lks_extent_of(dim, 0);
    for (int64_t i = 0; i < count && call->status == LKS_OK; i++) {
        const int d = *(const int *)((const char *)dim->base_addr + (i ? i * dim->dim[0].sm : 0));
        const int axis = lks_axis(call, d, name, rank);
        if (axis < 0)
            break;
        if (axes >> axis & 1)
            lks_refuse_(call, "dim lists %d twice", d);
        axes |= 1U << axis;
    }
    return call->status == LKS_OK ? axes : UINT32_MAX;
}
