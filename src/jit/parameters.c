#include "jit/parameters.h"

static const struct {
    const char *word;
    enum role role;
    lks_op op;
} roles[] = {
    {"out", ROLE_OUT, 0},
    {"inout", ROLE_INOUT, 0},
    {"raw", ROLE_RAW, 0},
    {"reduce", ROLE_REDUCE, 0},
    {"acc", ROLE_ACC, 0},
    {"result", ROLE_RESULT, 0},
    {"sum", ROLE_OPERATOR, LKS_SUM},
    {"sum_exact", ROLE_OPERATOR, LKS_SUM_EXACT},
    {"sum_partial", ROLE_OPERATOR, LKS_SUM_PARTIAL},
    {"prod", ROLE_OPERATOR, LKS_PROD},
    {"min", ROLE_OPERATOR, LKS_MIN},
    {"max", ROLE_OPERATOR, LKS_MAX},
    {"argmin", ROLE_OPERATOR, LKS_ARGMIN},
    {"argmax", ROLE_OPERATOR, LKS_ARGMAX},
    {"bit_and", ROLE_OPERATOR, LKS_BIT_AND},
    {"bit_or", ROLE_OPERATOR, LKS_BIT_OR},
    {"bit_xor", ROLE_OPERATOR, LKS_BIT_XOR},
    {"count_nonzero", ROLE_OPERATOR, LKS_COUNT_NONZERO},
    {"any", ROLE_OPERATOR, LKS_ANY},
    {"all", ROLE_OPERATOR, LKS_ALL},
};

const char *lks_role_name(const struct parameter *parameter)
{
    for (size_t i = 0; i < LKS_COUNT_OF(roles); i++)
        if (roles[i].role == parameter->role && roles[i].op == parameter->op)
            return roles[i].word;
    return "an input";
}

static const char integer_words[] = "signed unsigned char short int long";

/* One of C's own integer types, in however many words. */
static const struct token *parse_integer(const struct token *token, lks_type *type)
{
    bool is_unsigned = false;
    *type = LKS_I32;
    for (; lks_token_in(token, integer_words); token++) {
        is_unsigned |= lks_token_is(token, "unsigned");
        *type = lks_token_is(token, "char")    ? LKS_I8
                : lks_token_is(token, "short") ? LKS_I16
                : lks_token_is(token, "long")  ? LKS_I64
                                               : *type;
    }
    *type += is_unsigned;
    return token;
}

static lks_type type_named(const struct token *token)
{
#define MATCH(TYPE, suffix, T)                                                                     \
    if (lks_token_is(token, #T))                                                                   \
        return LKS_##TYPE;
    LKS_TYPES(MATCH)
#undef MATCH
    return lks_token_is(token, "size_t") ? LKS_U64 : 0;
}

const struct token *lks_parse_declaration(const struct token *token, struct written_type *type)
{
    token += lks_token_is(token, "const");
    *type = (struct written_type){.type = type_named(token)};
    if (lks_token_in(token, "bool _Bool"))
        *type = (struct written_type){.type = LKS_U8, .boolean = true};
    if (token->length == 1 && *token->at >= 'A' && *token->at <= 'Z')
        type->placeholder = *token->at;

    if (type->type || type->placeholder)
        token++;
    else if (lks_token_in(token, integer_words))
        token = parse_integer(token, &type->type);
    else
        return NULL;
    return token->kind == WORD && !type_named(token) ? token : NULL;
}

static lks_status check_name(const struct tokens *tokens, const struct token *name,
                             const struct parameters *earlier)
{
    if (name->length > LKS_MAX_NAME)
        return LKS_REJECT(tokens, name, "a name may have %d characters, and one has %d",
                          LKS_MAX_NAME, name->length);
    if (strncmp(name->at, "lks_", 4) == 0 || strncmp(name->at, "LKS_", 4) == 0 ||
        strncmp(name->at, "__", 2) == 0)
        return LKS_REJECT(tokens, name, "the name %.*s is reserved", LKS_SPELLING(name));
    for (int i = 0; i < earlier->count; i++)
        if (lks_token_is(name, earlier->at[i].name))
            return LKS_REJECT(tokens, name, "two parameters are called %.*s", LKS_SPELLING(name));
    return LKS_OK;
}

/* Appends the parameter at *next, and moves that on to the comma or the end behind it. */
static lks_status parse_one(const struct tokens *tokens, const struct token **next,
                            struct parameters *parameters)
{
    const struct token *first = *next, *end = first;
    while (end->kind != END && !lks_token_is(end, ","))
        end++;
    if (end == first)
        return LKS_REJECT(tokens, end, "parameter %d is missing", parameters->count + 1);
    if (parameters->count == LKS_MAX_PARAMETERS)
        return LKS_REJECT(tokens, first, "a kernel may have %d parameters", LKS_MAX_PARAMETERS);

    struct parameter parameter = {.role = ROLE_IN, .line = first->line};
    for (size_t i = 0; i < LKS_COUNT_OF(roles); i++)
        if (lks_token_is(first, roles[i].word)) {
            parameter.role = roles[i].role;
            parameter.op = roles[i].op;
        }
    const struct token *name =
        lks_parse_declaration(first + (parameter.role != ROLE_IN), &parameter.written);
    if (name != end - 1)
        return LKS_REJECT(tokens, first,
                          "\"%.*s\" is not \"[role] type name\", with a role such as out, raw or "
                          "sum, and a type such as float, int32_t or a capital letter",
                          (int)lks_min(end[-1].at + end[-1].length - first->at, 80), first->at);
    LKS_TRY(check_name(tokens, name, parameters));
    if (parameter.written.boolean && parameter.op && !lks_is_counting(parameter.op))
        return LKS_REJECT(tokens, name, "%s does not take a bool: count_nonzero, any and all do",
                          lks_role_name(&parameter));

    memcpy(parameter.name, name->at, (size_t)name->length);
    parameter.argument = parameter.role == ROLE_ACC ? -1 : parameters->arguments++;
    parameters->at[parameters->count++] = parameter;
    *next = end;
    return LKS_OK;
}

/* Each placeholder needs an argument to take its type from, and is no parameter's name. */
static lks_status check_placeholder(const struct tokens *tokens, const struct parameters *all,
                                    const struct parameter *parameter)
{
    const char name[] = {parameter->written.placeholder, 0};
    bool bound = false;
    for (const struct parameter *other = all->at; other < all->at + all->count; other++) {
        if (strcmp(other->name, name) == 0)
            return LKS_REJECT(tokens, other, "%s is both a type and a parameter", name);
        bound |= lks_binds(other, *name);
    }
    if (!bound)
        return LKS_REJECT(tokens, parameter, "no argument has the type %s of %s: name a real one",
                          name, parameter->name);
    return LKS_OK;
}

lks_status lks_parse_parameters(const struct tokens *tokens, struct parameters *parameters)
{
    parameters->count = parameters->arguments = 0;
    const struct token *next = tokens->first;
    do
        LKS_TRY(parse_one(tokens, &next, parameters));
    while (next++->kind != END);

    for (int i = 0; i < parameters->count; i++)
        if (parameters->at[i].written.placeholder)
            LKS_TRY(check_placeholder(tokens, parameters, &parameters->at[i]));
    return LKS_OK;
}
