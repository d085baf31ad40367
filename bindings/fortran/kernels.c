/* The user's kernels of lockstep.f90. */
#include "views.h"

#include <stdlib.h>
#include <string.h>

void lks_fortran_kernel_create(lks_kernel **kernel, descriptor *params, descriptor *map,
                               descriptor *preamble, descriptor *reduce, descriptor *identity,
                               descriptor *post, int *stat, descriptor *errmsg)
{
    struct call call = lks_begin_plain("lks_kernel_create", stat, errmsg);
    char *parts[] = {lks_string(&call, params),   lks_string(&call, preamble),
                     lks_string(&call, map),      lks_string(&call, reduce),
                     lks_string(&call, identity), lks_string(&call, post)};
    const lks_kernel_source source = {sizeof source, parts[0], parts[1], parts[2],
                                      parts[3],      parts[4], parts[5]};
    *kernel = NULL;
    lks_end_(&call, call.status == LKS_OK ? lks_kernel_create(&source, kernel) : call.status);
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
        free(parts[i]);
}

void lks_fortran_kernel_destroy(lks_kernel **kernel)
{
    lks_kernel_destroy(*kernel);
    *kernel = NULL;
}

struct arguments {
    descriptor *given[LKS_MAX_PARAMETERS];
    lks_array views[LKS_MAX_PARAMETERS];
    int count;
    int rank;          /* to which they broadcast */
    bool reduces;      /* whether one is a reduced output */
    uint32_t logicals; /* a bit for each LOGICAL that is written */
};

static bool has_role(const lks_argument_info *info, const char *role)
{
    return strcmp(info->role, role) == 0;
}

/* Fortran has no unsigned types, so an INTEGER stands for the one of its width. */
static int32_t unsigned_twin(int32_t type)
{
    switch (type) {
    case LKS_I8: return LKS_U8;
    case LKS_I16: return LKS_U16;
    case LKS_I32: return LKS_U32;
    case LKS_I64: return LKS_U64;
    default: return type;
    }
}

static void take(struct call *call, struct arguments *arguments, int i,
                 const lks_argument_info *info)
{
    descriptor *array = arguments->given[i];
    lks_array *view = &arguments->views[i];
    *view = info->boolean ? lks_truths(call, info->name, array, SHAPED)
                          : lks_view_(call, info->name, array, SHAPED);
    if (info->type == unsigned_twin(view->type))
        view->type = info->type;

    const bool is_read_only = has_role(info, "") || has_role(info, "raw");
    const bool broadcasts = has_role(info, "") || has_role(info, "out") || has_role(info, "inout");
    if (broadcasts && view->rank > arguments->rank)
        arguments->rank = view->rank;
    arguments->reduces |= !broadcasts && !is_read_only;
    if (info->boolean && !is_read_only)
        arguments->logicals |= 1U << i;
}

static void take_all(struct call *call, const lks_kernel *kernel, struct arguments *arguments)
{
    if (!kernel)
        lks_refuse_(call, "kernel has not been created");
    for (int i = 0; i < LKS_MAX_PARAMETERS; i++)
        if (arguments->given[i])
            arguments->count = i + 1;

    /* One that the kernel does not have stays LKS_NONE, and the core objects to their number. */
    lks_argument_info info = {.size = sizeof info};
    for (int i = 0; i < arguments->count && lks_kernel_describe(kernel, i, &info) == LKS_OK; i++)
        take(call, arguments, i, &info);
}

static uint32_t axes_of(struct call *call, const struct arguments *arguments, descriptor *dim)
{
    if (!dim)
        return arguments->reduces ? (1U << arguments->rank) - 1 : 0;
    const uint32_t axes = lks_axes_(call, dim, "the arguments' common shape", arguments->rank);
    if (axes && !arguments->reduces)
        lks_refuse_(call, "dim is given, and the kernel has no reduced output");
    return axes;
}

void lks_fortran_kernel_run(lks_kernel *const *kernel, descriptor *a1, descriptor *a2,
                            descriptor *a3, descriptor *a4, descriptor *a5, descriptor *a6,
                            descriptor *a7, descriptor *a8, descriptor *a9, descriptor *a10,
                            descriptor *a11, descriptor *a12, descriptor *a13, descriptor *a14,
                            descriptor *a15, descriptor *a16, descriptor *a17, descriptor *a18,
                            descriptor *a19, descriptor *a20, descriptor *a21, descriptor *a22,
                            descriptor *a23, descriptor *a24, descriptor *a25, descriptor *a26,
                            descriptor *a27, descriptor *a28, descriptor *a29, descriptor *a30,
                            descriptor *a31, descriptor *a32, descriptor *dim,
                            lks_context *const *context, int *stat, descriptor *errmsg)
{
    struct call call = lks_begin_("lks_kernel_run", context, stat, errmsg);
    struct arguments arguments = {.given = {a1,  a2,  a3,  a4,  a5,  a6,  a7,  a8,  a9,  a10, a11,
                                            a12, a13, a14, a15, a16, a17, a18, a19, a20, a21, a22,
                                            a23, a24, a25, a26, a27, a28, a29, a30, a31, a32}};
    take_all(&call, *kernel, &arguments);
    const uint32_t axes = axes_of(&call, &arguments, dim);
    lks_status status = call.status;
    if (status == LKS_OK)
        status = lks_kernel_run(call.context, *kernel, axes, arguments.count, arguments.views);
    for (int i = 0; i < arguments.count && status == LKS_OK; i++)
        if (arguments.logicals >> i & 1)
            status = lks_clear_high_bytes(&call, arguments.given[i]);
    lks_end_(&call, status);
}

void lks_fortran_kernel_compile(lks_kernel *const *kernel, descriptor *target, descriptor *a1,
                                descriptor *a2, descriptor *a3, descriptor *a4, descriptor *a5,
                                descriptor *a6, descriptor *a7, descriptor *a8, descriptor *a9,
                                descriptor *a10, descriptor *a11, descriptor *a12, descriptor *a13,
                                descriptor *a14, descriptor *a15, descriptor *a16, descriptor *a17,
                                descriptor *a18, descriptor *a19, descriptor *a20, descriptor *a21,
                                descriptor *a22, descriptor *a23, descriptor *a24, descriptor *a25,
                                descriptor *a26, descriptor *a27, descriptor *a28, descriptor *a29,
                                descriptor *a30, descriptor *a31, descriptor *a32, int *stat,
                                descriptor *errmsg)
{
    struct call call = lks_begin_plain("lks_kernel_compile", stat, errmsg);
    struct arguments arguments = {.given = {a1,  a2,  a3,  a4,  a5,  a6,  a7,  a8,  a9,  a10, a11,
                                            a12, a13, a14, a15, a16, a17, a18, a19, a20, a21, a22,
                                            a23, a24, a25, a26, a27, a28, a29, a30, a31, a32}};
    take_all(&call, *kernel, &arguments);
    char *name = lks_string(&call, target);
    lks_end_(&call, call.status == LKS_OK
                        ? lks_kernel_compile(*kernel, name, arguments.count, arguments.views)
                        : call.status);
    free(name);
}
