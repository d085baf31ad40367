/* Reads the capsules that an array's __dlpack__ returns. A capsule is borrowed, not consumed: the
 * view holds on to it, and its own destructor releases the array. */
#include "core.h"

/* The layouts and numbers of DLPack 1, and of the unversioned DLPack before it. */
struct tensor {
    char *data;
    int32_t device_type, device, rank;
    uint8_t kind, bits;
    uint16_t lanes;
    const int64_t *shape, *strides; /* without strides, it is contiguous */
    uint64_t byte_offset;
};

struct versioned_tensor {
    uint32_t major, minor;
    void *manager;
    void (*deleter)(struct versioned_tensor *);
    uint64_t flags;
    struct tensor tensor;
};

enum { READ_ONLY = 1 };
enum { ON_CPU = 1, ON_CUDA = 2, PINNED = 3, MANAGED = 13 };
enum { INT = 0, UINT = 1, FLOAT = 2, BFLOAT = 4, COMPLEX = 5, BOOL = 6 };

/* 0 if lockstep has none. */
static int32_t type_of(const struct tensor *tensor)
{
    static const uint8_t kinds[] = {
        [LKS_I8] = INT,   [LKS_I16] = INT,  [LKS_I32] = INT,  [LKS_I64] = INT,   [LKS_U8] = UINT,
        [LKS_U16] = UINT, [LKS_U32] = UINT, [LKS_U64] = UINT, [LKS_F32] = FLOAT, [LKS_F64] = FLOAT,
    };
    const int kind = tensor->kind == BOOL && tensor->bits == 8 ? UINT : tensor->kind;
    for (int32_t type = LKS_I8; type <= LKS_F64; type++)
        if (kinds[type] == kind && 8 * lks_type_size(type) == tensor->bits && tensor->lanes == 1)
            return type;
    return 0;
}

static PyObject *refuse_type(const struct tensor *tensor)
{
    static const char *const names[] = {[INT] = "int",
                                        [UINT] = "uint",
                                        [FLOAT] = "float",
                                        [BFLOAT] = "bfloat",
                                        [COMPLEX] = "complex"};
    const char *name = tensor->kind < COUNT_OF(names) ? names[tensor->kind] : NULL;
    const char *taken = "lockstep takes bool, integers, float32 and float64";
    if (name && tensor->lanes == 1)
        return PyErr_Format(PyExc_TypeError, "it has dtype %s%d, and %s", name, tensor->bits,
                            taken);
    return PyErr_Format(PyExc_TypeError, "it has DLPack's type %d with %d lanes, and %s",
                        tensor->kind, tensor->lanes, taken);
}

static PyObject *view_of_tensor(const struct tensor *tensor, PyObject *capsule, bool writable)
{
    const int32_t place = tensor->device_type;
    if (place != ON_CPU && place != ON_CUDA && place != PINNED && place != MANAGED)
        return PyErr_Format(PyExc_TypeError,
                            "it is on DLPack's device type %d, which is neither the host nor CUDA",
                            place);
    if (tensor->rank > LKS_MAX_RANK)
        return PyErr_Format(PyExc_ValueError, "it has %d axes, and lockstep takes up to %d",
                            tensor->rank, LKS_MAX_RANK);
    lks_array array = {
        .data = tensor->data ? tensor->data + tensor->byte_offset : NULL,
        .type = type_of(tensor),
        .rank = tensor->rank,
    };
    if (!array.type)
        return refuse_type(tensor);

    const int64_t width = tensor->bits / 8;
    uint64_t contiguous = 1;
    for (int axis = array.rank - 1; axis >= 0; axis--) {
        const uint64_t stride = tensor->strides ? (uint64_t)tensor->strides[axis] : contiguous;
        /* CuPy divides a negative stride by the width as an unsigned number. */
        array.stride[axis] = (int64_t)(stride * (uint64_t)width) / width;
        array.shape[axis] = tensor->shape[axis];
        contiguous *= (uint64_t)tensor->shape[axis];
    }
    return new_view((struct view){array, capsule, tensor->kind == BOOL, writable});
}

PyObject *view_of_capsule(PyObject *module, PyObject *capsule)
{
    (void)module;
    if (PyCapsule_IsValid(capsule, "dltensor"))
        return view_of_tensor(PyCapsule_GetPointer(capsule, "dltensor"), capsule, true);
    if (!PyCapsule_IsValid(capsule, "dltensor_versioned"))
        return PyErr_Format(PyExc_TypeError,
                            "its __dlpack__ gave %R, which is no unused DLPack capsule", capsule);
    const struct versioned_tensor *given = PyCapsule_GetPointer(capsule, "dltensor_versioned");
    if (given->major != 1)
        return PyErr_Format(PyExc_TypeError,
                            "it has DLPack version %u, and lockstep reads version 1", given->major);
    return view_of_tensor(&given->tensor, capsule, !(given->flags & READ_ONLY));
}
