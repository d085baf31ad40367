/* The tokens of one part of a user's source, before preprocessing. */
#ifndef LKS_JIT_TOKENS_H
#define LKS_JIT_TOKENS_H

#include "core/error.h"

enum part { PARAMS, PREAMBLE, MAP, REDUCE, IDENTITY, POST, PARTS };

extern const char *const lks_part_names[PARTS];

enum token_kind { END, WORD, NUMBER, QUOTED, MARK };

struct token {
    enum token_kind kind;
    const char *at;
    int length, line;
    int directive;               /* from 1 at the # of a preprocessor line, or 0 outside one */
    int depth;                   /* how many brackets are open around it, outside such lines */
    const struct token *partner; /* the bracket that closes this one, or NULL */
};

/* `all` has an END in front of `first`, and one behind the last token. */
struct tokens {
    enum part part;
    const char *text;
    struct token *all;
    const struct token *first;
    struct token *definitions; /* see jit/definitions.h */
    size_t definition_count;
};

/* Refuses brackets, comments and quotes that do not close. The caller frees `all` in any case. */
lks_status lks_tokenize(enum part part, const char *text, struct tokens *tokens);

bool lks_token_is(const struct token *token, const char *text);
bool lks_tokens_match(const struct token *a, const struct token *b);

/* Whether a token is among the words of `list`, which spaces part. */
bool lks_token_in(const struct token *token, const char *list);

/* Puts the part and the line's number in front of this thread's message, and the line behind it. */
void lks_quote_line(enum part part, const char *text, int line);

#define LKS_REJECT(tokens, token, ...)                                                             \
    (lks_set_error(__VA_ARGS__), lks_quote_line((tokens)->part, (tokens)->text, (token)->line),    \
     LKS_ERROR_COMPILE)

/* The arguments of "%.*s". */
#define LKS_SPELLING(token) (token)->length, (token)->at

#endif
