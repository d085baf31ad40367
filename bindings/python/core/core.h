/* lockstep._core: the C API, nearly as it is. A function that can fail in the library returns its
 * status, from which the Python code makes an exception. lockstep/_core.pyi has the signatures. */
#ifndef LOCKSTEP_PYTHON_CORE_H
#define LOCKSTEP_PYTHON_CORE_H

#ifndef Py_LIMITED_API
#define Py_LIMITED_API 0x030a0000
#endif
#include <Python.h>

#include <lockstep/lockstep.h>

#include <stdbool.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

#define METHOD(function, flags)                                                                    \
    {                                                                                              \
#function, function, flags, NULL                                                           \
    }

/* Elements that `owner` keeps alive. */
struct view {
    lks_array array;
    PyObject *owner;
    bool boolean, writable;
};

/* Makes the type View, and adds it to the module. */
int add_view_type(PyObject *module);

PyObject *new_view(struct view view);

/* Converters for "O&". The first makes an lks_array of a View, or of None. */
int to_array(PyObject *object, void *array);
int to_context(PyObject *object, void *context);
int to_kernel(PyObject *object, void *kernel);

/* NumPy's name for a type, or None for 0. */
PyObject *dtype_name(int32_t type, bool boolean);

/* The View of a DLPack capsule. */
PyObject *view_of_capsule(PyObject *module, PyObject *capsule);

extern PyMethodDef call_methods[], handle_methods[];

#endif
