#include "jit/definitions.h"

#include <stdlib.h>

enum { MACRO_NAME = 3 }; /* its place in the line: behind # and define */

bool lks_starts_macro(const struct token *token)
{
    return token->directive == MACRO_NAME && lks_token_is(token - 1, "define");
}

bool lks_starts_function(const struct token *token)
{
    return token->kind == WORD && token->depth == 0 && !token->directive &&
           lks_token_is(token + 1, "(") && lks_token_is(token[1].partner + 1, "{");
}

static bool starts_definition(const struct token *token)
{
    return lks_starts_macro(token) || lks_starts_function(token);
}

static int compare(const void *left, const void *right)
{
    const struct token *a = left, *b = right;
    if (a->directive != b->directive)
        return a->directive - b->directive;
    return a->length != b->length ? a->length - b->length : memcmp(a->at, b->at, (size_t)a->length);
}

lks_status lks_list_definitions(struct tokens *part)
{
    size_t count = 0;
    for (const struct token *token = part->first; token->kind != END; token++)
        count += starts_definition(token);
    if (count == 0)
        return LKS_OK;
    part->definitions = malloc(count * sizeof *part->definitions);
    if (!part->definitions)
        return LKS_FAIL(LKS_ERROR_MEMORY, "no host memory for %zu definitions", count);
    for (const struct token *token = part->first; token->kind != END; token++)
        if (starts_definition(token))
            part->definitions[part->definition_count++] = *token;
    qsort(part->definitions, count, sizeof *part->definitions, compare);
    return LKS_OK;
}

static bool is_listed(const struct tokens *part, const struct token *name, int directive)
{
    const struct token key = {.at = name->at, .length = name->length, .directive = directive};
    return part->definitions &&
           bsearch(&key, part->definitions, part->definition_count, sizeof key, compare);
}

bool lks_is_macro(const struct tokens *part, const struct token *name)
{
    return is_listed(part, name, MACRO_NAME);
}

bool lks_is_function(const struct tokens *part, const struct token *name)
{
    return is_listed(part, name, 0);
}
