/* The element types that the command takes, under NumPy's names. */
#ifndef TOOLS_DTYPE_H
#define TOOLS_DTYPE_H

#include <lockstep/lockstep.h>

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

/* Looks up a name, code or letter, without a byte order in front. NULL if there is none. */
const struct dtype *dtype_find(const char *spelling);

/* What a spelling that dtype_find does not know stands for, such as "complex numbers"; or NULL. */
const char *dtype_explain(const char *spelling);

/* '<' or '>', as this machine is little- or big-endian. */
#define NATIVE_ORDER (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? '<' : '>')

#endif
