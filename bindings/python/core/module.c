/* The module, and what it tells of the library. */
#include "core.h"

PyObject *dtype_name(int32_t type, bool boolean)
{
    static const char *const names[] = {
        [LKS_I8] = "int8",     [LKS_U8] = "uint8",    [LKS_I16] = "int16", [LKS_U16] = "uint16",
        [LKS_I32] = "int32",   [LKS_U32] = "uint32",  [LKS_I64] = "int64", [LKS_U64] = "uint64",
        [LKS_F32] = "float32", [LKS_F64] = "float64",
    };
    return type ? PyUnicode_FromString(boolean ? "bool" : names[type]) : Py_NewRef(Py_None);
}

static PyObject *last_error(PyObject *module, PyObject *unused)
{
    (void)module, (void)unused;
    const char *message = lks_last_error(); /* it may have been cut short within a character */
    return PyUnicode_DecodeUTF8(message, (Py_ssize_t)strlen(message), "replace");
}

static int add_constants(PyObject *module)
{
#define CONSTANT(name)                                                                             \
    {                                                                                              \
#name, LKS_##name                                                                          \
    }
    static const struct {
        const char *name;
        long value;
    } constants[] = {
        CONSTANT(SUM),           CONSTANT(SUM_EXACT),
        CONSTANT(SUM_PARTIAL),   CONSTANT(PROD),
        CONSTANT(MIN),           CONSTANT(MAX),
        CONSTANT(ARGMIN),        CONSTANT(ARGMAX),
        CONSTANT(BIT_AND),       CONSTANT(BIT_OR),
        CONSTANT(BIT_XOR),       CONSTANT(COUNT_NONZERO),
        CONSTANT(ANY),           CONSTANT(ALL),
        CONSTANT(INCLUSIVE),     CONSTANT(EXCLUSIVE),
        CONSTANT(ASCENDING),     CONSTANT(DESCENDING),
        CONSTANT(PARTIAL_WORDS), CONSTANT(ERROR_ARGUMENT),
        CONSTANT(ERROR_DATA),    CONSTANT(ERROR_UNAVAILABLE),
        CONSTANT(ERROR_MEMORY),  CONSTANT(ERROR_DEVICE),
        CONSTANT(ERROR_COMPILE), CONSTANT(ERROR_MISMATCH),
    };
#undef CONSTANT
    for (size_t i = 0; i < COUNT_OF(constants); i++)
        if (PyModule_AddIntConstant(module, constants[i].name, constants[i].value) != 0)
            return -1;
    return PyModule_AddStringConstant(module, "VERSION", lks_version());
}

PyMODINIT_FUNC PyInit__core(void);
PyMODINIT_FUNC PyInit__core(void)
{
    static PyMethodDef methods[] = {
        METHOD(view_of_capsule, METH_O), METHOD(last_error, METH_NOARGS), {0}};
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "lockstep._core",
                                     .m_size = -1, .m_methods = methods};
    PyObject *module = PyModule_Create(&definition);
    if (module && (PyModule_AddFunctions(module, call_methods) != 0 ||
                   PyModule_AddFunctions(module, handle_methods) != 0 ||
                   add_view_type(module) != 0 || add_constants(module) != 0))
        Py_CLEAR(module);
    return module;
}
