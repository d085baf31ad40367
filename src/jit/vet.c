/* What a kernel may not say. This guards against accidents: the code is the program's own. */
#include "jit/source.h"

const char lks_inexact_functions[] =
    "tan asin acos atan atan2 sinh cosh tanh asinh acosh atanh sincos exp2 exp10 expm1 log2 log10 "
    "log1p cbrt hypot erf erfc lgamma tgamma gamma j0 j1 jn y0 y1 yn sinpi cospi tanpi sincospi "
    "rsqrt rcbrt rhypot erfinv erfcinv erfcx normcdf normcdfinv norm3d norm4d rnorm3d rnorm4d "
    "cyl_bessel_i0 cyl_bessel_i1 fdivide";

static const char own_functions[] = "exp log sin cos pow expf logf sinf cosf powf";

enum { FUNCTION_COST = 40, LOOP_COST = 100 };

static bool is_inexact(const struct token *word)
{
    struct token stem = *word;
    const char suffix = stem.at[--stem.length];
    return lks_token_in(word, lks_inexact_functions) ||
           ((suffix == 'f' || suffix == 'l') && lks_token_in(&stem, lks_inexact_functions)) ||
           lks_token_in(word, "expl logl sinl cosl powl");
}

static bool is_long_double(const struct token *token)
{
    if (token->kind != NUMBER)
        return lks_token_in(token, "long double") && lks_token_in(token + 1, "long double") &&
               !lks_tokens_match(token, token + 1);
    const bool hexadecimal = token->length > 1 && (token->at[1] | 0x20) == 'x';
    bool real = false;
    for (const char *mark = hexadecimal ? "pP" : ".eE"; *mark; mark++)
        real |= memchr(token->at, *mark, (size_t)token->length) != NULL;
    return real && (token->at[token->length - 1] | 0x20) == 'l';
}

static lks_status vet_directive(const struct tokens *part, const struct token *name)
{
    if (lks_token_is(name, "include"))
        return LKS_REJECT(part, name,
                          "a kernel has no #include: the types of <stdint.h> and the functions of "
                          "<math.h> are there already");
    if (lks_token_in(name, "define undef if ifdef ifndef elif else endif error") ||
        (lks_token_is(name, "pragma") && lks_token_is(name + 1, "unroll")))
        return LKS_OK;
    return LKS_REJECT(part, name, "a kernel has no #%.*s%s", LKS_SPELLING(name),
                      lks_token_is(name, "pragma") ? " but unroll" : "");
}

static lks_status note_axis(const struct tokens *part, const struct token *call, uint32_t *axes)
{
    const struct token *axis = lks_token_is(call + 1, "(") ? call + 2 : call;
    if (axis->length != 1 || *axis->at < '0' || *axis->at >= '0' + LKS_MAX_RANK ||
        !lks_token_is(axis + 1, ")"))
        return LKS_REJECT(part, call, "%.*s takes a plain number, from 0 to %d", LKS_SPELLING(call),
                          LKS_MAX_RANK - 1);
    if (part->part == PREAMBLE && !call->directive)
        return LKS_REJECT(part, call, "a function cannot use %.*s: pass it as an argument",
                          LKS_SPELLING(call));
    *axes |= 1U << (*axis->at - '0');
    return LKS_OK;
}

static lks_status vet_word(const struct tokens *part, const struct tokens *preamble,
                           const struct token *word, lks_kernel *kernel)
{
    if (lks_token_is(word, "lks_extent"))
        return note_axis(part, word, &kernel->extents);
    if (lks_token_is(word, "lks_index"))
        return part->part > MAP ? LKS_REJECT(part, word, "only map has an lks_index")
                                : note_axis(part, word, &kernel->indices);
    if ((strncmp(word->at, "__", 2) == 0 && !lks_token_is(word, "__VA_ARGS__")) ||
        lks_token_in(word, "asm extern _Pragma _Complex _Thread_local"))
        return LKS_REJECT(part, word, "%.*s is not the same on every backend", LKS_SPELLING(word));
    if (lks_token_is(word + 1, "(") && is_inexact(word) && !lks_is_macro(part, word) &&
        !lks_is_macro(preamble, word) && !lks_is_function(preamble, word))
        return LKS_REJECT(part, word,
                          "%.*s rounds differently on different machines: define it in the "
                          "preamble, from exp, log, sin, cos, pow and sqrt",
                          LKS_SPELLING(word));
    kernel->returns |= lks_token_is(word, "return") && (part->part != PREAMBLE || word->directive);
    kernel->cost += lks_token_in(word, own_functions)      ? FUNCTION_COST
                    : lks_token_in(word, "for while goto") ? LOOP_COST
                                                           : 0;
    return LKS_OK;
}

lks_status lks_vet(const struct tokens *part, const struct tokens *preamble, lks_kernel *kernel)
{
    const int64_t cost = kernel->cost;
    for (const struct token *token = part->first; token->kind != END; token++) {
        if (token->directive == 2)
            LKS_TRY(vet_directive(part, token));
        if (is_long_double(token))
            return LKS_REJECT(part, token, "a GPU has no long double");
        if (token->kind == WORD)
            LKS_TRY(vet_word(part, preamble, token, kernel));
        kernel->cost += token->kind == MARK && strchr("+-*/%&|^<>?[", *token->at);
    }
    if (part->part > REDUCE) /* these do not run for each element */
        kernel->cost = cost;
    return LKS_OK;
}
