/* A kernel's list of parameters. */
#ifndef LKS_JIT_PARAMETERS_H
#define LKS_JIT_PARAMETERS_H

#include "core/kernel_abi.h"
#include "core/types.h"
#include "jit/tokens.h"

enum role {
    ROLE_IN,
    ROLE_OUT,
    ROLE_INOUT,
    ROLE_RAW,
    ROLE_OPERATOR, /* reduced by a built-in one */
    ROLE_REDUCE,
    ROLE_ACC,
    ROLE_RESULT,
    /* Only a program's slots have these: */
    ROLE_SCALAR, /* an input of rank 0 */
    ROLE_INDEX,
};

struct written_type {
    lks_type type;    /* 0 for a placeholder */
    char placeholder; /* or 0 */
    bool boolean;
};

struct parameter {
    char name[LKS_MAX_NAME + 1];
    enum role role;
    lks_op op; /* of ROLE_OPERATOR, else 0 */
    struct written_type written;
    int line;
    int argument; /* -1 for ROLE_ACC */
};

struct parameters {
    int count, arguments;
    struct parameter at[LKS_MAX_PARAMETERS];
};

lks_status lks_parse_parameters(const struct tokens *tokens, struct parameters *parameters);

/* Reads "[const] type name" from `token` on. Returns the name, or NULL if those are no such words.
 */
const struct token *lks_parse_declaration(const struct token *token, struct written_type *type);

/* The role as a user writes it. */
const char *lks_role_name(const struct parameter *parameter);

/* Whether a placeholder stands for the type of this parameter's argument. */
LKS_INLINE bool lks_binds(const struct parameter *parameter, char placeholder)
{
    return parameter->written.placeholder == placeholder && parameter->role != ROLE_ACC &&
           !lks_fixed_result_type(parameter->op);
}

LKS_INLINE bool lks_is_field(enum role role)
{
    return role == ROLE_REDUCE || role == ROLE_ACC;
}

/* Whether it has an argument over the axes that are not reduced. */
LKS_INLINE bool lks_is_reduced(enum role role)
{
    return role == ROLE_OPERATOR || role == ROLE_REDUCE || role == ROLE_RESULT;
}

LKS_INLINE bool lks_is_written(enum role role)
{
    return role == ROLE_OUT || role == ROLE_INOUT;
}

/* Whether it has a value for each element. */
LKS_INLINE bool lks_is_stream(enum role role)
{
    return role == ROLE_IN || role == ROLE_INDEX || lks_is_written(role);
}

#endif
