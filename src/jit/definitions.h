/* The macros and functions that one part of a user's source defines. */
#ifndef LKS_JIT_DEFINITIONS_H
#define LKS_JIT_DEFINITIONS_H

#include "jit/tokens.h"

/* Whether a token is the name in the definition of a macro, or in the preamble of a function. */
bool lks_starts_macro(const struct token *token);
bool lks_starts_function(const struct token *token);

/* Sets the part's `definitions`, which the caller frees, to sorted copies of those tokens. */
lks_status lks_list_definitions(struct tokens *part);

/* Whether that list has one of this name. */
bool lks_is_macro(const struct tokens *part, const struct token *name);
bool lks_is_function(const struct tokens *part, const struct token *name);

#endif
