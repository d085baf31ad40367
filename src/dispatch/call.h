/* A call is data: a public function describes it, and lks_run does the rest. */
#ifndef LKS_DISPATCH_CALL_H
#define LKS_DISPATCH_CALL_H

#include "core/backend.h"
#include "core/error.h"
#include "cuda/gpu.h"

enum { MAX_OPERANDS = LKS_MAX_PARAMETERS };

enum use {
    READ = 1,
    WRITE = 2,
    OPTIONAL = 4, /* may be LKS_NONE */
    IN_PLACE = 8, /* the kernel can write this output over the first operand, element for element */
    APART = 16,   /* an input that overlaps this output is refused, not copied */
    ANY_STRIDES = 32,  /* the kernel takes it as it lies */
    IN_PART = 64,      /* the kernel may leave some of this output as it was */
    CHECKED = 128,     /* the kernel checks this input's values, even with nothing to write */
    OVER_SECOND = 256, /* like IN_PLACE, over the second operand */
    IN_STEP = 512,     /* such an output may lie over such an input, element for element */
    BY_VALUE = 1024,   /* a scalar input that `launch` reads itself if it is in host memory */
    SPARSE = 2048,     /* other data decides which of this input's elements count */
    FROM_ZERO = 4096,  /* positions that the kernel writes from 0, whatever the call's origin */
};

struct operand {
    const char *name;
    const lks_array *view;
    uint16_t use; /* lks_run clears it if there are no elements */

    /* What lks_run finds out: */
    bool aliased; /* an output may overwrite it before it is read */
    enum memory_kind memory;
    int64_t size;
};

struct call {
    const struct primitive *primitive;
    void *arguments; /* the primitive's own, besides arrays */
    struct operand *operands;
    int count;

    bool plain;     /* what lks_run finds out: their views are, and lie apart */
    uint8_t origin; /* of positions. lks_run sets it before the check */
};

/* Initialises both `operands` and `count`. */
#define OPERANDS(...)                                                                              \
    .operands = (struct operand[]){__VA_ARGS__},                                                   \
    .count = LKS_COUNT_OF(((struct operand[]){__VA_ARGS__}))

/* Elements that follow each other in logical order. */
struct span {
    int64_t first, count;
};

struct text;

struct primitive {
    const char *name;

    /* Refuses types, shapes and arguments that do not fit. Each view is valid by itself, and each
     * operand's size is set. It may complete the arguments, and narrow an operand's use. */
    lks_status (*check)(struct call *);

    /* Whether the kernels have a path for the strides of an operand without ANY_STRIDES; NULL if
     * they need it contiguous. */
    bool (*takes)(const lks_array *view);

    /* Hands the backend its task; `views` are the operands after staging. It is skipped if there is
     * nothing to write or check. NULL means that the first operand is only moved into the second.
     */
    lks_status (*launch)(struct engine *, const struct call *, const lks_array *const *views);

    /* The last two serve a trace, and may be NULL. The first adds the scalar arguments to its line,
     * even those of a call that is refused. */
    void (*note)(const struct call *, struct text *line);

    /* Narrows the spans of the operands, which start as all their elements, to what the call will
     * read or write. It may look at the inputs, by calls on that context. */
    lks_status (*confine)(lks_context *, const struct call *, struct span *spans);
};

/* Validates, routes, stages, runs and cross-checks a call. */
lks_status lks_run(lks_context *context, struct call *call);

/* The same for a call that has passed lks_check_call, from within lks_run. It takes no detour. */
lks_status lks_run_checked(lks_context *context, struct call *call);

/* The detour of a context that needs it only because its origin is not 0. */
lks_status lks_run_from_origin(lks_context *context, struct call *call);

LKS_INLINE bool lks_is_given(const struct operand *operand)
{
    return operand->view->type != 0;
}

/* Once the call is checked. One without work reads nothing. */
LKS_INLINE bool lks_has_work(const struct call *call)
{
    for (int i = 0; i < call->count; i++)
        if (call->operands[i].use & (WRITE | CHECKED))
            return true;
    return false;
}

/* Once the call has its route. */
LKS_INLINE bool lks_travels_by_value(const struct operand *operand)
{
    return operand->use & BY_VALUE && operand->memory == HOST_MEMORY;
}

#endif
