#include "jit/tokens.h"

#include <stdlib.h>

enum { MAX_BYTES = 1 << 24, MAX_DEPTH = 200, QUOTED_BYTES = 200 };

const char *const lks_part_names[PARTS] = {"params", "preamble", "map",
                                           "reduce", "identity", "post"};

bool lks_token_is(const struct token *token, const char *text)
{
    return strlen(text) == (size_t)token->length && memcmp(token->at, text, strlen(text)) == 0;
}

bool lks_tokens_match(const struct token *a, const struct token *b)
{
    return a->length == b->length && memcmp(a->at, b->at, (size_t)a->length) == 0;
}

bool lks_token_in(const struct token *token, const char *list)
{
    for (size_t length; *list; list += length + (list[length] == ' ')) {
        length = strcspn(list, " ");
        if (length == (size_t)token->length && memcmp(token->at, list, length) == 0)
            return true;
    }
    return false;
}

/* A line past the end stands for the last one that has text. */
void lks_quote_line(enum part part, const char *text, int line)
{
    const char *stop = text + strlen(text);
    while (stop > text && strchr(" \t\r\n", stop[-1]))
        stop--;
    int number = 1;
    for (const char *end; number < line && (end = memchr(text, '\n', stop - text)); number++)
        text = end + 1;
    text += strspn(text, " \t");
    const int64_t length = (int64_t)strcspn(text, "\r\n");
    lks_set_error("%s, line %d: %.250s\n    %.*s%s", lks_part_names[part], number, lks_last_error(),
                  (int)lks_min(length, QUOTED_BYTES), text, length > QUOTED_BYTES ? " ..." : "");
}

/* These do not follow the program's locale. */
static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool is_in_word(char c)
{
    return is_digit(c) || c == '_' || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z');
}

/* The length of a backslash that joins two lines, or 0. */
static int splice_at(const char *c)
{
    return strncmp(c, "\\\n", 2) == 0 ? 2 : strncmp(c, "\\\r\n", 3) == 0 ? 3 : 0;
}

/* Under a sanitizer, strstr would measure the rest of the source for each comment. */
static const char *close_comment(const char *c)
{
    for (; *c; c++)
        if (c[0] == '*' && c[1] == '/')
            return c + 2;
    return NULL;
}

/* Behind the comment, blank or splice at c; c itself if there is none, or NULL if it has no end. */
static const char *skip_gap(const char *c)
{
    if (strncmp(c, "/*", 2) == 0)
        return close_comment(c + 2);
    if (strncmp(c, "//", 2) != 0)
        return *c && strchr(" \t\r\n\v\f", *c) ? c + 1 : c + splice_at(c);
    while (*c && *c != '\n')
        c += lks_max(splice_at(c), 1);
    return c;
}

/* Sets the kind, and returns the end, or NULL if there is none. */
static const char *scan(struct token *token)
{
    const char *c = token->at;
    if (is_digit(*c) || (*c == '.' && is_digit(c[1]))) {
        token->kind = NUMBER;
        while (is_in_word(*c) || *c == '.' || ((*c == '+' || *c == '-') && strchr("eEpP", c[-1])))
            c++;
    } else if (is_in_word(*c)) {
        token->kind = WORD;
        while (is_in_word(*c))
            c++;
    } else if (*c == '"' || *c == '\'') {
        token->kind = QUOTED;
        for (c++; *c != *token->at; c += 1 + (*c == '\\' && c[1]))
            if (!*c || *c == '\n')
                return NULL;
        c++;
    } else {
        token->kind = MARK;
        c += 1 + (strncmp(c, "->", 2) == 0 || strncmp(c, "&&", 2) == 0);
    }
    return c;
}

/* Counts the tokens, and with `tokens->all` writes them. */
static lks_status cut(const struct tokens *tokens, int *count)
{
    struct token token = {.at = tokens->text, .line = 1};
    bool starts_line = true;
    for (*count = 0; *token.at;) {
        const char *end = skip_gap(token.at);
        if (end == token.at) {
            end = scan(&token);
            token.length = end ? (int)(end - token.at) : 0;
            token.directive += token.directive > 0 || (starts_line && *token.at == '#');
            starts_line = false;
            ++*count;
            if (tokens->all)
                tokens->all[*count] = token;
        } else if (*token.at == '\n') {
            starts_line = true;
            token.directive = 0;
        }
        if (!end)
            return LKS_REJECT(tokens, &token, "a %s does not end",
                              *token.at == '/' ? "comment" : "quotation");
        for (; token.at < end; token.at++)
            token.line += *token.at == '\n';
    }
    if (tokens->all)
        tokens->all[0] = tokens->all[*count + 1] =
            (struct token){END, token.at, .line = token.line};
    return LKS_OK;
}

/* A macro's brackets are paired too, but need not all have partners. */
static lks_status pair_brackets(const struct tokens *tokens)
{
    static const char opening[] = "([{", closing[] = ")]}";
    struct token *open[MAX_DEPTH];
    int depth = 0, outside = 0;
    for (struct token *token = tokens->all + 1; token->kind != END; token++) {
        if (token->directive <= 1)
            depth = outside;
        const char *closes = token->kind == MARK ? strchr(closing, *token->at) : NULL;
        if (closes && depth > (token->directive ? outside : 0) &&
            *open[depth - 1]->at == opening[closes - closing])
            open[--depth]->partner = token;
        else if (closes && !token->directive)
            return LKS_REJECT(tokens, token, "this %c closes no %c", *closes,
                              opening[closes - closing]);
        token->depth = token->directive ? outside : depth;
        if (token->kind == MARK && strchr(opening, *token->at)) {
            if (depth == MAX_DEPTH)
                return LKS_REJECT(tokens, token, "brackets nest over %d deep", MAX_DEPTH);
            open[depth++] = token;
        }
        if (!token->directive)
            outside = depth;
    }
    if (outside > 0)
        return LKS_REJECT(tokens, open[outside - 1], "this %c is never closed",
                          *open[outside - 1]->at);
    return LKS_OK;
}

lks_status lks_tokenize(enum part part, const char *text, struct tokens *tokens)
{
    *tokens = (struct tokens){.part = part, .text = text};
    if (strlen(text) > MAX_BYTES)
        return LKS_REFUSE("%s has %zu bytes, and may have %d: pass a large table as a raw array",
                          lks_part_names[part], strlen(text), MAX_BYTES);
    int count;
    LKS_TRY(cut(tokens, &count));
    tokens->all = calloc((size_t)count + 2, sizeof *tokens->all);
    if (!tokens->all)
        return LKS_FAIL(LKS_ERROR_MEMORY, "no host memory for %d tokens", count);
    tokens->first = tokens->all + 1;
    LKS_TRY(cut(tokens, &count));
    return pair_brackets(tokens);
}
