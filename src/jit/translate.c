/* C cannot overload a subscript, so those of raw arrays are rewritten, for the macros of
 * embedded/call.h:
 *
 *     t[i]        t.lks_data[LKS_FLAT(t, (i))]
 *     t[i][j]     t.lks_data[LKS_AXIS(t, 1, LKS_AXIS(t, 0, LKS_RANK(t, 2), (i)), (j))]
 *     raw T t     lks_raw_T t,   among the parameters of a function */
#include "jit/source.h"

struct translation {
    const struct tokens *part;
    const struct parameters *parameters;
    struct text *out;
    const char *copied; /* how far the original is dealt with */

    /* The raw parameters of the preamble's function that is being read. */
    int count;
    const struct token *names[LKS_MAX_PARAMETERS];
};

static void copy_up_to(struct translation *t, const char *end)
{
    lks_put(t->out, "%.*s", (int)(end - t->copied), t->copied);
    t->copied = end;
}

/* Keeps what lies in front of a token, and leaves the token out. */
static void drop(struct translation *t, const struct token *token)
{
    copy_up_to(t, token->at);
    t->copied += token->length;
}

/* Whether the token in front is the last of a directive, and so has nothing to do with this one. */
static bool follows_directive(const struct token *token)
{
    return token[-1].directive && !token->directive;
}

static bool is_raw(const struct translation *t, const struct token *word)
{
    if (word->kind != WORD || (lks_token_in(word - 1, ". ->") && !follows_directive(word)))
        return false;
    for (int i = 0; i < t->count; i++)
        if (lks_tokens_match(word, t->names[i]))
            return true;
    if (t->part->part == PREAMBLE && !word->directive)
        return false;
    for (int i = 0; i < t->parameters->count; i++)
        if (t->parameters->at[i].role == ROLE_RAW && lks_token_is(word, t->parameters->at[i].name))
            return true;
    return false;
}

static bool opens_subscript(const struct token *token)
{
    return lks_token_is(token, "[") && token->partner && !follows_directive(token);
}

/* Whether an & in front of a name can only be the unary one. */
static bool takes_address(const struct token *name)
{
    return lks_token_is(name - 1, "&") && !follows_directive(name) && name[-2].kind != NUMBER &&
           name[-2].kind != QUOTED && !lks_token_in(name - 2, ") ] + -") &&
           (name[-2].kind != WORD || lks_token_is(name - 2, "return"));
}

static lks_status translate(struct translation *t, const struct token *token,
                            const struct token *end);

/* Moves *last from the array's name to its last bracket. */
static lks_status check_subscripts(struct translation *t, const struct token **last)
{
    const struct token *name = *last;
    if (takes_address(name))
        return LKS_REJECT(t->part, name,
                          "a pointer into %.*s would have no checks: pass the array itself, to a "
                          "parameter \"raw type name\"",
                          LKS_SPELLING(name));
    int count = 0;
    for (const struct token *open = name + 1; opens_subscript(open); open = open->partner + 1)
        count++;
    if (count > LKS_MAX_RANK)
        return LKS_REJECT(t->part, name, "%.*s has %d subscripts, and no array has over %d axes",
                          LKS_SPELLING(name), count, LKS_MAX_RANK);

    copy_up_to(t, name->at + name->length);
    lks_put(t->out, ".lks_data[");
    for (int axis = count - 1; count > 1 && axis >= 0; axis--)
        lks_put(t->out, "LKS_AXIS(%.*s, %d, ", LKS_SPELLING(name), axis);
    if (count > 1)
        lks_put(t->out, "LKS_RANK(%.*s, %d)", LKS_SPELLING(name), count);
    else
        lks_put(t->out, "LKS_FLAT(%.*s", LKS_SPELLING(name));
    for (const struct token *open = name + 1; count-- > 0; open = *last + 1) {
        *last = open->partner;
        drop(t, open);
        lks_put(t->out, ", (");
        LKS_TRY(translate(t, open + 1, *last));
        drop(t, *last);
        lks_put(t->out, "))");
    }
    lks_put(t->out, "]");
    return LKS_OK;
}

/* Moves *last from a `raw` to the name that it declares, if there is one. */
static lks_status declare_raw(struct translation *t, const struct token **last)
{
    struct written_type type;
    const struct token *name = lks_parse_declaration(*last + 1, &type);
    if (!name || ((*last)->directive && !name->directive))
        return LKS_OK;
    if (t->count == LKS_MAX_PARAMETERS)
        return LKS_REJECT(t->part, name, "a function may take %d raw arrays", LKS_MAX_PARAMETERS);
    t->names[t->count++] = name;
    for (; *last < name; ++*last)
        drop(t, *last);
    if (type.placeholder)
        lks_put(t->out, "lks_raw_%c ", type.placeholder);
    else
        lks_put(t->out, "lks_raw_%s ", lks_type_name(type.type));
    return LKS_OK;
}

static lks_status translate(struct translation *t, const struct token *token,
                            const struct token *end)
{
    for (; token != end && token->kind != END; token++) {
        if (token->depth == 0 && !token->directive && lks_token_in(token, "; }"))
            t->count = 0;
        if (t->part->part == PREAMBLE && lks_token_is(token, "raw"))
            LKS_TRY(declare_raw(t, &token));
        else if (opens_subscript(token + 1) && is_raw(t, token))
            LKS_TRY(check_subscripts(t, &token));
    }
    return LKS_OK;
}

/* What the preamble defines takes the place of anything of that name that lockstep provides. */
static void claim_names(const struct tokens *preamble, struct text *out)
{
    for (const struct token *token = preamble->first; token->kind != END; token++) {
        const bool function = lks_starts_function(token) && !lks_is_macro(preamble, token);
        if (function || lks_starts_macro(token))
            lks_put(out, "#undef %.*s\n", LKS_SPELLING(token));
        if (function)
            lks_put(out, "#define %.*s " LKS_OWN "%.*s\n", LKS_SPELLING(token),
                    LKS_SPELLING(token));
    }
}

lks_status lks_translate(const struct tokens *part, lks_kernel *kernel)
{
    struct text *out = &kernel->code[part->part];
    struct translation t = {part, &kernel->parameters, out, part->text, .count = 0};
    if (part->part == PREAMBLE)
        claim_names(part, out);
    lks_put(out, "#line 1 \"%s\"\n", lks_part_names[part->part]);
    LKS_TRY(translate(&t, part->first, NULL));
    lks_put(out, "%s\n\n", t.copied); /* the last line may end in a backslash */
    return lks_check_text(out);
}
