/* The element types that the command takes, under NumPy's names. */
#ifndef TOOLS_DTYPE_H
#define TOOLS_DTYPE_H

#include <lockstep/lockstep.h>

#include <stdbool.h>

enum kind { BOOLEAN = 'b', SIGNED = 'i', UNSIGNED = 'u', FLOATING = 'f' };

struct dtype {
    const char *name;   /* "float32" */
    const char *code;   /* "f4" */
    const char *letter; /* "f" */
    enum kind kind;
    lks_type type; /* a boolean is an LKS_U8 */
};

/* The number type, never the boolean. */
const struct dtype *dtype_of(lks_type type);

/* The type of a sum, as in NumPy: integers widen to 64 bits. Floats do only if `widen` is set. */
const struct dtype *dtype_of_sum(const struct dtype *terms, bool widen);

/* Looks up a name, code or letter, without a byte order in front. NULL if there is none. */
const struct dtype *dtype_find(const char *spelling);

/* What a spelling that dtype_find does not know stands for, such as "complex numbers"; or NULL. */
const char *dtype_explain(const char *spelling);

#endif
