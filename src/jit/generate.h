/* What generate.c, which writes the text in front of the user's code, shares with glue.c, which
 * writes the functions around it. */
#ifndef LKS_JIT_GENERATE_H
#define LKS_JIT_GENERATE_H

#include "jit/program.h"

LKS_INLINE const char *lks_c_type(lks_type type)
{
#define NAME(TYPE, suffix, T) [LKS_##TYPE] = #T,
    static const char *const names[] = {LKS_TYPES(NAME)};
#undef NAME
    return names[type];
}

/* Defines the placeholders, the preamble, and the functions that embedded/values.h declares. */
void lks_put_glue(struct text *code, const struct program *program);

#endif
