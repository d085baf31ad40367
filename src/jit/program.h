/* A program is a kernel for one set of argument types, and serves all shapes and strides. */
#ifndef LKS_JIT_PROGRAM_H
#define LKS_JIT_PROGRAM_H

#include "jit/source.h"

struct slot {
    enum role role;
    lks_op op;       /* of ROLE_OPERATOR, else 0. An exact sum of integers is LKS_SUM */
    lks_type type;   /* in map */
    lks_type stored; /* of the argument */
    int axis;        /* of ROLE_INDEX; -1 for the position in a line */
    int field;       /* the first that it has */
};

/* A part of a node of the tree. Each built-in operator has a field of its own, and ARGMIN and
 * ARGMAX a second one for the position. An exact sum's is never combined: it only holds a term. */
struct field {
    int slot;
    lks_op op; /* that combines it by itself, or 0 if only the compiled code can */
    lks_type type;
};

/* Or a product. */
LKS_INLINE bool lks_is_float_sum(const struct field *field)
{
    return lks_order_matters(field->op, field->type);
}

enum {
    MAX_FIELDS = 2 * LKS_MAX_PARAMETERS,
    BAND_ROWS = 8, /* that a CPU folds in registers */
};

/* What a program is compiled for. A GPU has three forms of one that reduces, by how many threads
 * share a line, and only the first of any other. */
enum target {
    TARGET_PORTABLE,
    TARGET_AVX2,
    TARGET_AVX512,
    TARGET_WARPS,
    TARGET_QUADS,
    TARGET_THREADS,
    TARGETS
};

LKS_INLINE bool lks_is_gpu(enum target target)
{
    return target >= TARGET_WARPS;
}

LKS_INLINE int lks_vector_bytes_of(enum target target)
{
    return target == TARGET_AVX512 ? 64 : target == TARGET_AVX2 ? 32 : 16;
}

LKS_INLINE int lks_lanes_of(enum target target)
{
    return target == TARGET_WARPS ? 32 : target == TARGET_QUADS ? 4 : 1;
}

/* How a GPU takes a program. */
struct tiling {
    int threads;    /* of a block */
    int elements;   /* that a thread maps at a time */
    int nodes;      /* that it takes at a time in a later pass */
    int blocks;     /* that must fit on a multiprocessor, which limits the registers */
    int node_bytes; /* exact sums aside */
};

struct program {
    struct program *next;
    const lks_kernel *kernel;
    uint8_t signature[LKS_MAX_PARAMETERS];

    int slot_count, field_count;
    int position; /* the slot of the position in a line, if an operator needs it */
    int exact_sums;
    uint32_t sums;  /* a bit for the type of each float sum or product */
    bool only_sums; /* whether all fields are such */
    bool coupled;   /* whether some field has no `op` */
    bool ordered;   /* whether some result depends on the order of a line's elements */
    bool has_raw;
    bool plain;            /* whether map is cheap and sets only fields, so that it may run twice */
    int narrowest, widest; /* in bytes, of the streams and fields, and of the fields */
    struct slot slots[LKS_MAX_SLOTS]; /* the parameters, then the indices */
    struct field fields[MAX_FIELDS];
    struct tiling tiling;

    _Atomic(const struct module *) loaded[TARGETS]; /* for jit/modules.c */
};

/* The elements that a CPU sums in registers: whole squares of vectors, for each sum's type. A
 * compiler unrolls a loop over no more than 16 vectors. */
LKS_INLINE int lks_tile_of(const struct program *program, enum target target)
{
    const int floats = lks_vector_bytes_of(target) / (int)sizeof(float);
    return (int)lks_min(floats * floats, program->sums >> LKS_F32 & 1 ? INT_MAX : 64);
}

/* Those whose totals make whole squares in turn. */
LKS_INLINE int lks_chunk_of(const struct program *program, enum target target)
{
    return 16 * lks_tile_of(program, target);
}

/* Those that fill whole vectors of every array. */
LKS_INLINE int lks_step_of(const struct program *program, enum target target)
{
    return lks_vector_bytes_of(target) / program->narrowest;
}

/* The running results that a CPU keeps in registers, or 0 if order matters. Several vectors of them
 * hide the operators' latency. */
LKS_INLINE int lks_pool_of(const struct program *program, enum target target)
{
    const int nodes = (program->plain ? 8 : 4) * lks_vector_bytes_of(target) / program->widest;
    return program->ordered ? 0 : (int)lks_max(nodes, lks_step_of(program, target));
}

/* The lanes in which it sums short rows, or 0 unless all fields are float sums of one type. */
LKS_INLINE int lks_sum_lanes_of(const struct program *program, enum target target)
{
    return program->plain && program->only_sums && !(program->sums & (program->sums - 1))
               ? lks_vector_bytes_of(target) / program->widest
               : 0;
}

/* The columns of a band that it folds at a time, or 0. */
LKS_INLINE int lks_band_columns_of(const struct program *program, enum target target)
{
    return program->plain ? lks_step_of(program, target) : 0;
}

/* The rows of quads are short, and so are their tiles. */
LKS_INLINE int lks_elements_of(const struct program *program, enum target target)
{
    return (int)lks_min(program->tiling.elements, target == TARGET_QUADS ? 8 : INT_MAX);
}

/* Finds or makes the program for these arguments, which have valid types, or refuses them. */
lks_status lks_find_program(const lks_kernel *kernel, const lks_array *arguments,
                            struct program **found);

/* Refuses a call that has no kernel, or other than an argument for each parameter. */
lks_status lks_check_argument_count(const lks_kernel *kernel, int count,
                                    const lks_array *arguments);

/* The whole text for a compiler. */
lks_status lks_generate(const struct program *program, enum target target, struct text *code);

/* Whether compiled code writes the slot's results. A partial is the backend's to write. */
LKS_INLINE bool lks_is_finished(const struct slot *slot)
{
    return lks_is_reduced(slot->role) && slot->op != LKS_SUM_PARTIAL;
}

#endif
