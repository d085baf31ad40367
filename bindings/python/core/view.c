/* The type View. Its methods rearrange axes, and can never reach other elements than it has. */
#include "core.h"

typedef struct {
    PyObject head;
    struct view view;
} View;

static PyTypeObject *view_type;

static struct view *view_in(PyObject *self)
{
    return &((View *)self)->view;
}

PyObject *new_view(struct view view)
{
    View *self = PyObject_New(View, view_type);
    if (!self)
        return NULL;
    Py_IncRef(view.owner);
    self->view = view;
    return &self->head;
}

static void destroy(PyObject *self)
{
    Py_DecRef(view_in(self)->owner);
    PyObject_Free(self);
    Py_DecRef((PyObject *)view_type);
}

int to_array(PyObject *object, void *array)
{
    if (object != Py_None && Py_TYPE(object) != view_type) {
        PyErr_Format(PyExc_TypeError, "%R is no View", object);
        return 0;
    }
    *(lks_array *)array = object == Py_None ? LKS_NONE : view_in(object)->array;
    return 1;
}

static PyObject *get_shape(PyObject *self, void *unused)
{
    (void)unused;
    const lks_array *array = &view_in(self)->array;
    PyObject *shape = PyTuple_New(array->rank);
    for (int axis = 0; shape && axis < array->rank; axis++) {
        PyObject *extent = PyLong_FromLongLong(array->shape[axis]);
        if (!extent || PyTuple_SetItem(shape, axis, extent) != 0)
            Py_CLEAR(shape);
    }
    return shape;
}

static PyObject *get_dtype(PyObject *self, void *unused)
{
    (void)unused;
    return dtype_name(view_in(self)->array.type, view_in(self)->boolean);
}

static PyObject *get_writable(PyObject *self, void *unused)
{
    (void)unused;
    return PyBool_FromLong(view_in(self)->writable);
}

static PyObject *get_address(PyObject *self, void *unused)
{
    (void)unused;
    return PyLong_FromVoidPtr(view_in(self)->array.data);
}

/* Reads a tuple of extents or axes, and returns how many they are, or -1. */
static int read_numbers(PyObject *tuple, int64_t *numbers)
{
    const Py_ssize_t count = PyTuple_Size(tuple);
    if (count > LKS_MAX_RANK)
        PyErr_Format(PyExc_ValueError, "that needs %zd axes, and lockstep takes up to %d", count,
                     LKS_MAX_RANK);
    for (Py_ssize_t i = 0; i < count && !PyErr_Occurred(); i++)
        numbers[i] = PyLong_AsLongLong(PyTuple_GetItem(tuple, i));
    return PyErr_Occurred() ? -1 : (int)count;
}

static PyObject *transpose(PyObject *self, PyObject *axes)
{
    const lks_array *old = &view_in(self)->array;
    struct view view = *view_in(self);
    int64_t order[LKS_MAX_RANK];
    const int rank = read_numbers(axes, order);
    if (rank < 0)
        return NULL;
    unsigned seen = 0;
    for (int axis = 0; axis < rank && order[axis] >= 0 && order[axis] < rank; axis++) {
        view.array.shape[axis] = old->shape[order[axis]];
        view.array.stride[axis] = old->stride[order[axis]];
        seen |= 1U << order[axis];
    }
    if (rank != old->rank || seen != (1U << rank) - 1)
        return PyErr_Format(PyExc_ValueError, "%R is no order of %d axes", axes, old->rank);
    return new_view(view);
}

static PyObject *reshape(PyObject *self, PyObject *shape)
{
    struct view view = *view_in(self);
    int64_t extents[LKS_MAX_RANK];
    const int rank = read_numbers(shape, extents);
    if (rank < 0)
        return NULL;
    view.array = lks_reshape(view.array, rank, extents);
    return view.array.type > 0 ? new_view(view) : Py_NewRef(Py_None);
}

static PyObject *broadcast(PyObject *self, PyObject *shape)
{
    const lks_array *old = &view_in(self)->array;
    struct view view = *view_in(self);
    const int rank = view.array.rank = read_numbers(shape, view.array.shape);
    if (rank < 0)
        return NULL;
    bool fits = rank >= old->rank;
    for (int axis = 0, own = old->rank - rank; fits && axis < rank; axis++, own++) {
        const bool repeats = own < 0 || old->shape[own] == 1;
        fits = repeats || old->shape[own] == view.array.shape[axis];
        view.array.stride[axis] = repeats ? 0 : old->stride[own];
    }
    return fits ? new_view(view) : Py_NewRef(Py_None);
}

int add_view_type(PyObject *module)
{
    static PyGetSetDef attributes[] = {
        {.name = "shape", .get = get_shape},
        {.name = "dtype", .get = get_dtype},
        {.name = "writable", .get = get_writable},
        {.name = "address", .get = get_address},
        {0},
    };
    static PyMethodDef methods[] = {
        METHOD(transpose, METH_O),
        METHOD(reshape, METH_O),
        METHOD(broadcast, METH_O),
        {0},
    };
    static PyType_Slot slots[] = {
        {Py_tp_dealloc, __extension__(void *) destroy},
        {Py_tp_getset, attributes},
        {Py_tp_methods, methods},
        {0},
    };
    static PyType_Spec spec = {"lockstep._core.View", sizeof(View), 0,
                               Py_TPFLAGS_DEFAULT | Py_TPFLAGS_DISALLOW_INSTANTIATION, slots};
    view_type = (PyTypeObject *)PyType_FromSpec(&spec);
    return view_type ? PyModule_AddType(module, view_type) : -1;
}
