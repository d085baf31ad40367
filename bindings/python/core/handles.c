/* Contexts and kernels, as capsules that destroy them, and what can be asked about them and about
 * devices. Each function returns a status and its result, which means nothing after a failure. */
#include "core.h"

static const char context_name[] = "lks_context", kernel_name[] = "lks_kernel";

int to_context(PyObject *object, void *context)
{
    return (*(lks_context **)context = PyCapsule_GetPointer(object, context_name)) != NULL;
}

int to_kernel(PyObject *object, void *kernel)
{
    return (*(lks_kernel **)kernel = PyCapsule_GetPointer(object, kernel_name)) != NULL;
}

static void destroy_context(PyObject *capsule)
{
    lks_context *context = PyCapsule_GetPointer(capsule, context_name);
    PyThreadState *thread = PyEval_SaveThread(); /* this may wait for queued calls */
    lks_context_destroy(context);
    PyEval_RestoreThread(thread);
}

static void destroy_kernel(PyObject *capsule)
{
    lks_kernel_destroy(PyCapsule_GetPointer(capsule, kernel_name));
}

static PyObject *context_create(PyObject *module, PyObject *arguments)
{
    (void)module;
    const char *backend;
    int threads;
    if (!PyArg_ParseTuple(arguments, "zi:Context", &backend, &threads))
        return NULL;
    lks_context *context;
    PyThreadState *thread = PyEval_SaveThread(); /* this may start CUDA */
    lks_status status = lks_context_create(backend, &context);
    PyEval_RestoreThread(thread);
    if (status == LKS_OK)
        status = lks_context_set_threads(context, threads);
    PyObject *handle =
        status == LKS_OK ? PyCapsule_New(context, context_name, destroy_context) : NULL;
    if (!handle)
        lks_context_destroy(context);
    return Py_BuildValue("iN", status, status == LKS_OK ? handle : Py_NewRef(Py_None));
}

static PyObject *context_describe(PyObject *module, PyObject *handle)
{
    (void)module;
    lks_context *context;
    if (!to_context(handle, &context))
        return NULL;
    lks_context_info info = {.size = sizeof info};
    const lks_status status = lks_context_describe(context, &info);
    return Py_BuildValue("i(zziN)", status, info.backend, info.isa, info.threads,
                         info.compared[0] ? Py_BuildValue("ss", info.compared[0], info.compared[1])
                                          : Py_NewRef(Py_None));
}

static PyObject *device_count(PyObject *module, PyObject *unused)
{
    (void)module, (void)unused;
    int count = 0;
    PyThreadState *thread = PyEval_SaveThread();
    const lks_status status = lks_device_count(&count);
    PyEval_RestoreThread(thread);
    return Py_BuildValue("ii", status, count);
}

static PyObject *device_describe(PyObject *module, PyObject *arguments)
{
    (void)module;
    int device;
    if (!PyArg_ParseTuple(arguments, "i", &device))
        return NULL;
    lks_device_info info = {.size = sizeof info};
    const lks_status status = lks_device_describe(device, &info);
    return Py_BuildValue("i(s(ii)iK)", status, info.name, info.major, info.minor,
                         info.multiprocessors, (unsigned long long)info.memory);
}

static PyObject *kernel_create(PyObject *module, PyObject *arguments)
{
    (void)module;
    lks_kernel_source source = {.size = sizeof source};
    if (!PyArg_ParseTuple(arguments, "sszzzz:Kernel", &source.params, &source.map, &source.preamble,
                          &source.reduce, &source.identity, &source.post))
        return NULL;
    lks_kernel *kernel;
    const lks_status status = lks_kernel_create(&source, &kernel);
    PyObject *handle = status == LKS_OK ? PyCapsule_New(kernel, kernel_name, destroy_kernel) : NULL;
    if (!handle)
        lks_kernel_destroy(kernel);
    return Py_BuildValue("iN", status, status == LKS_OK ? handle : Py_NewRef(Py_None));
}

static PyObject *kernel_describe(PyObject *module, PyObject *arguments)
{
    (void)module;
    lks_kernel *kernel;
    int index;
    if (!PyArg_ParseTuple(arguments, "O&i", to_kernel, &kernel, &index))
        return NULL;
    lks_argument_info info = {.size = sizeof info};
    const lks_status status = lks_kernel_describe(kernel, index, &info);
    const char placeholder[] = {info.placeholder, '\0'};
    return Py_BuildValue("i(izzNs)", status, info.count, info.name, info.role,
                         dtype_name(info.type, info.boolean), placeholder);
}

PyMethodDef handle_methods[] = {
    METHOD(context_create, METH_VARARGS),
    METHOD(context_describe, METH_O),
    METHOD(device_count, METH_NOARGS),
    METHOD(device_describe, METH_VARARGS),
    METHOD(kernel_create, METH_VARARGS),
    METHOD(kernel_describe, METH_VARARGS),
    {0},
};
