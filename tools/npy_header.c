/* The header is a Python literal, such as
 *
 *     {'descr': '<f8', 'fortran_order': False, 'shape': (2, 3), }
 *
 * Many programs write it, so any spacing, quoting and order of keys is taken. */
#include "npy.h"

#include "message.h"

#include <ctype.h>
#include <string.h>

enum { WORD_SIZE = 40 };

struct parser {
    const char *name;
    const char *start, *at, *end;

    const struct dtype *dtype;
    bool swapped, column_major;
    int rank;
    int64_t shape[LKS_MAX_RANK];
};

/* Skips padding, and returns the next byte, or -1 at the end. */
static int peek(struct parser *parser)
{
    while (parser->at < parser->end && (isspace((unsigned char)*parser->at) || *parser->at == 0))
        parser->at++;
    return parser->at < parser->end ? (unsigned char)*parser->at : -1;
}

static bool take(struct parser *parser, const char *token)
{
    const size_t length = strlen(token);
    if (peek(parser) < 0 || (size_t)(parser->end - parser->at) < length ||
        memcmp(parser->at, token, length) != 0)
        return false;
    parser->at += length;
    return true;
}

static bool expected(const struct parser *parser, const char *what)
{
    return FAIL("%s: damaged header: expected %s at character %td", parser->name, what,
                parser->at - parser->start + 1);
}

/* Keeps as much of the string as fits, in a form that is safe to print. */
static bool parse_string(struct parser *parser, char word[WORD_SIZE])
{
    if (!take(parser, "u")) /* Python 2 marks Unicode strings, and Python 3 bytes */
        take(parser, "b");
    const int quote = peek(parser);
    if (quote != '\'' && quote != '"')
        return expected(parser, "a quoted string");

    size_t length = 0;
    while (++parser->at < parser->end && *parser->at != quote)
        if (length < WORD_SIZE - 1)
            word[length++] = (char)(isprint((unsigned char)*parser->at) ? *parser->at : '.');
    word[length] = 0;
    if (parser->at == parser->end)
        return expected(parser, "a closing quote");
    parser->at++;
    return true;
}

static bool parse_descr(struct parser *parser)
{
    static const char supported[] = "use bool, an integer type, float32 or float64";
    if (take(parser, "[") || take(parser, "(") || take(parser, "{"))
        return FAIL("%s: unsupported structured dtype: save each field as an array of its own",
                    parser->name);

    char descr[WORD_SIZE];
    if (!parse_string(parser, descr))
        return false;
    const char *spelling = descr + (descr[0] && strchr("<>=|", descr[0]));
    parser->swapped = (descr[0] == '<' || descr[0] == '>') && descr[0] != NATIVE_ORDER;
    parser->dtype = dtype_find(spelling);
    if (parser->dtype)
        return true;

    const char *meaning = dtype_explain(spelling);
    return meaning ? FAIL("%s: unsupported dtype '%s' (%s): %s", parser->name, descr, meaning,
                          supported)
                   : FAIL("%s: unknown dtype '%s': %s", parser->name, descr, supported);
}

static bool parse_order(struct parser *parser)
{
    parser->column_major = take(parser, "True");
    return parser->column_major || take(parser, "False") || expected(parser, "True or False");
}

static bool parse_extent(struct parser *parser, int64_t *extent)
{
    if (peek(parser) == '-')
        return FAIL("%s: damaged header: the shape has a negative extent", parser->name);
    if (!isdigit(peek(parser)))
        return expected(parser, "a whole number");

    for (*extent = 0; parser->at < parser->end && isdigit((unsigned char)*parser->at);) {
        const int digit = *parser->at++ - '0';
        if (*extent > (INT64_MAX - digit) / 10)
            return FAIL("%s: the shape is too large: an extent overflows 64 bits", parser->name);
        *extent = *extent * 10 + digit;
    }
    if (!take(parser, "L")) /* Python 2's long integers */
        take(parser, "l");
    return true;
}

static bool parse_shape(struct parser *parser)
{
    const char *close = take(parser, "(") ? ")" : take(parser, "[") ? "]" : NULL;
    if (!close)
        return expected(parser, "a shape in parentheses");

    for (; !take(parser, close); parser->rank++) {
        int64_t extent;
        if (!parse_extent(parser, &extent))
            return false;
        if (parser->rank < LKS_MAX_RANK)
            parser->shape[parser->rank] = extent;
        if (!take(parser, ",") && peek(parser) != *close)
            return expected(parser, "',' or the end of the shape");
    }
    return parser->rank <= LKS_MAX_RANK ||
           FAIL("%s: the array has %d axes; at most %d are supported", parser->name, parser->rank,
                LKS_MAX_RANK);
}

static bool parse_dictionary(struct parser *parser)
{
    enum { KEYS = 3 };
    static const struct {
        const char *name;
        bool (*parse)(struct parser *);
    } keys[KEYS] = {{"descr", parse_descr}, {"fortran_order", parse_order}, {"shape", parse_shape}};
    bool seen[KEYS] = {false};

    if (!take(parser, "{"))
        return expected(parser, "'{'");
    while (!take(parser, "}")) {
        char name[WORD_SIZE];
        if (!parse_string(parser, name))
            return false;
        int key = 0;
        while (key < KEYS && strcmp(name, keys[key].name) != 0)
            key++;
        if (key == KEYS || seen[key])
            return FAIL("%s: damaged header: %s key '%s'", parser->name,
                        key == KEYS ? "unknown" : "repeated", name);
        seen[key] = true;

        if (!take(parser, ":"))
            return expected(parser, "':'");
        if (!keys[key].parse(parser))
            return false;
        if (!take(parser, ",") && peek(parser) != '}')
            return expected(parser, "',' or '}'");
    }
    for (int key = 0; key < KEYS; key++)
        if (!seen[key])
            return FAIL("%s: damaged header: no key '%s'", parser->name, keys[key].name);
    return peek(parser) < 0 || expected(parser, "only padding");
}

bool npy_parse_header(const char *name, const char *header, size_t length, struct array *array,
                      bool *swapped)
{
    struct parser parser = {.name = name, .start = header, .at = header, .end = header + length};
    if (!parse_dictionary(&parser))
        return false;
    *swapped = parser.swapped;
    return array_lay_out(array, parser.dtype, parser.rank, parser.shape, parser.column_major) ||
           FAIL("%s: the shape %s is too large: its size in bytes overflows 64 bits", name,
                format_shape(&array->view).text);
}
