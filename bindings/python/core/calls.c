/* The primitives. Each takes a context, a stream and whether to wait, then the arguments of its
 * namesake. It runs without the GIL, and returns its status. */
#include "core.h"

/* The arguments of any call, in the order of each kind. */
struct call {
    lks_context *context;
    unsigned long long stream;
    int wait;
    int n[3];
    double x[2];
    const char *text;
    lks_kernel *kernel;
    lks_array a[LKS_MAX_PARAMETERS];
    PyThreadState *thread;
};

static void enter(struct call *call)
{
    call->thread = PyEval_SaveThread();
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): Python has streams as integers */
    lks_context_set_stream(call->context, (void *)(uintptr_t)call->stream, call->wait);
}

/* The context lets go of the stream, which its owner may destroy at any time. */
static PyObject *leave(struct call *call, lks_status status)
{
    lks_context_set_stream(call->context, NULL, true);
    PyEval_RestoreThread(call->thread);
    return PyLong_FromLong(status);
}

static int to_arrays(PyObject *list, void *data)
{
    struct call *call = data;
    const Py_ssize_t count = PyList_Size(list);
    if (count > LKS_MAX_PARAMETERS)
        PyErr_Format(PyExc_TypeError, "%zd arguments are too many for a kernel", count);
    for (Py_ssize_t i = 0; i < count && !PyErr_Occurred(); i++)
        to_array(PyList_GetItem(list, i), &call->a[i]);
    call->n[1] = (int)count;
    return !PyErr_Occurred();
}

/* An entry has a name, the format of its arguments, where they are put, and how they are passed. */
#define A(i) to_array, &c.a[i]
#define CALLS(X)                                                                                   \
    X(copy, "O&O&", (A(0), A(1)), (c.a[0], c.a[1]))                                                \
    X(reduce, "iO&O&", (c.n, A(0), A(1)), (c.n[0], c.a[0], c.a[1]))                                \
    X(reduce_axes, "iO&iO&", (c.n, A(0), c.n + 1, A(1)), (c.n[0], c.a[0], c.n[1], c.a[1]))         \
    X(reduce_segments, "iO&O&O&", (c.n, A(0), A(1), A(2)), (c.n[0], c.a[0], c.a[1], c.a[2]))       \
    X(reduce_parents, "iO&O&O&", (c.n, A(0), A(1), A(2)), (c.n[0], c.a[0], c.a[1], c.a[2]))        \
    X(dot, "iO&O&O&", (c.n, A(0), A(1), A(2)), (c.n[0], c.a[0], c.a[1], c.a[2]))                   \
    X(round_partial, "O&O&", (A(0), A(1)), (c.a[0], c.a[1]))                                       \
    X(scan, "iiO&O&", (c.n, c.n + 1, A(0), A(1)), (c.n[0], c.n[1], c.a[0], c.a[1]))                \
    X(scan_axis, "iiO&iO&", (c.n, c.n + 1, A(0), c.n + 2, A(1)),                                   \
      (c.n[0], c.n[1], c.a[0], c.n[2], c.a[1]))                                                    \
    X(scan_segments, "iiO&O&O&", (c.n, c.n + 1, A(0), A(1), A(2)),                                 \
      (c.n[0], c.n[1], c.a[0], c.a[1], c.a[2]))                                                    \
    X(nonzero, "O&O&", (A(0), A(1)), (c.a[0], c.a[1], LKS_NONE))                                   \
    X(select, "O&O&O&", (A(0), A(1), A(2)), (c.a[0], c.a[1], c.a[2], LKS_NONE))                    \
    X(gather, "O&O&O&", (A(0), A(1), A(2)), (c.a[0], c.a[1], c.a[2]))                              \
    X(bincount, "O&O&O&", (A(0), A(1), A(2)), (c.a[0], c.a[1], c.a[2]))                            \
    X(histogram, "O&O&ddO&", (A(0), A(1), c.x, c.x + 1, A(2)),                                     \
      (c.a[0], c.a[1], c.x[0], c.x[1], c.a[2]))                                                    \
    X(histogram_edges, "O&O&O&O&", (A(0), A(1), A(2), A(3)), (c.a[0], c.a[1], c.a[2], c.a[3]))     \
    X(split, "iiO&O&O&O&O&", (c.n, c.n + 1, A(0), A(1), A(2), A(3), A(4)),                         \
      (c.n[0], c.n[1], c.a[0], c.a[1], c.a[2], c.a[3], c.a[4]))                                    \
    X(sort, "iO&O&O&O&", (c.n, A(0), A(1), A(2), A(3)), (c.n[0], c.a[0], c.a[1], c.a[2], c.a[3]))  \
    X(top_k, "iO&O&O&", (c.n, A(0), A(1), A(2)), (c.n[0], c.a[0], c.a[1], c.a[2]))                 \
    X(matmul, "dO&O&dO&", (c.x, A(0), A(1), c.x + 1, A(2)),                                        \
      (c.x[0], c.a[0], c.a[1], c.x[1], c.a[2]))                                                    \
    X(digest, "O&O&O&", (A(0), A(1), A(2)), (c.a[0], c.a[1], c.a[2]))                              \
    X(compare, "O&O&O&", (A(0), A(1), A(2)), (c.a[0], c.a[1], c.a[2].data))                        \
    X(checkpoint, "sO&O&", (&c.text, A(0), A(1)), (c.text, c.a[0], c.a[1]))                        \
    X(kernel_run, "O&iO&", (to_kernel, &c.kernel, c.n, to_arrays, &c),                             \
      (c.kernel, c.n[0], c.n[1], c.a))

#define ALL(...) __VA_ARGS__
#define WHERE to_context, &c.context, &c.stream, &c.wait
#define DEFINE(name, format, places, passed)                                                       \
    static PyObject *call_##name(PyObject *module, PyObject *arguments)                            \
    {                                                                                              \
        (void)module;                                                                              \
        struct call c;                                                                             \
        if (!PyArg_ParseTuple(arguments, "O&Kp" format ":" #name, WHERE, ALL places))              \
            return NULL;                                                                           \
        enter(&c);                                                                                 \
        return leave(&c, lks_##name(c.context, ALL passed));                                       \
    }
CALLS(DEFINE)

static PyObject *synchronize(PyObject *module, PyObject *arguments)
{
    (void)module;
    struct call c;
    if (!PyArg_ParseTuple(arguments, "O&Kp", WHERE))
        return NULL;
    enter(&c);
    return leave(&c, lks_synchronize(c.context));
}

#define LIST(name, ...) {#name, call_##name, METH_VARARGS, NULL},
PyMethodDef call_methods[] = {CALLS(LIST) METHOD(synchronize, METH_VARARGS), {0}};
