#include "trace_line.h"

#include "message.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static int64_t parse_number(const char *text)
{
    if (!*text || text[strspn(text, "0123456789")])
        return -1;
    errno = 0;
    const int64_t number = strtoll(text, NULL, 10);
    return errno == 0 ? number : -1;
}

/* Ends `text` at the first of the separators, and returns what follows that. */
static char *cut(char *text, const char *separators)
{
    char *end = text + strcspn(text, separators);
    if (*end)
        *end++ = 0;
    return end;
}

static bool add_field(struct line *line, char *word)
{
    if (line->count == line->capacity) {
        const size_t capacity = 2 * line->capacity + 8;
        struct field *fields = realloc(line->fields, capacity * sizeof *fields);
        if (!fields)
            return FAIL("not enough memory for a line of a trace");
        line->fields = fields;
        line->capacity = capacity;
    }
    const bool marked = *word == ARGUMENT_MARK || *word == ARRAY_MARK;
    char *value = cut(word, "=");
    line->fields[line->count++] = (struct field){(char)(marked ? *word : 0), word + marked, value,
                                                 *word == ARRAY_MARK ? cut(value, ":") : ""};
    return true;
}

static bool is_plain(const char *text, size_t length)
{
    bool plain = true;
    for (size_t i = 0; i < length; i++)
        plain &= (unsigned char)(text[i] - ' ') <= '~' - ' ';
    return plain;
}

bool line_split(struct line *line, size_t length)
{
    length -= 1 + (length > 1 && line->text[length - 2] == '\r');
    line->text[length] = 0;
    line->plain = is_plain(line->text, length);
    char *number = cut(line->text, " "), *rest = cut(number, " ");
    line->kind = line->text;
    line->number = parse_number(number);
    line->word = "";
    line->count = 0;
    for (char *word = rest, *next; *word && line->count <= MAX_FIELDS; word = next) {
        next = cut(word, " ");
        if (word == rest && !strchr(word, '='))
            line->word = word;
        else if (!add_field(line, word))
            return false;
    }
    return true;
}

void line_free(struct line *line)
{
    free(line->text);
    free(line->fields);
}

const struct field *line_find(const struct line *line, char mark, const char *name)
{
    for (size_t i = 0; i < line->count; i++)
        if (line->fields[i].mark == mark && strcmp(line->fields[i].name, name) == 0)
            return &line->fields[i];
    return NULL;
}

const char *line_text(const struct line *line, const char *name)
{
    const struct field *field = line_find(line, 0, name);
    return field ? field->value : "";
}

int64_t line_number(const struct line *line, const char *name)
{
    const struct field *field = line_find(line, 0, name);
    return field ? parse_number(field->value) : 0;
}

bool field_digest(const struct field *array, uint64_t *digest)
{
    enum { DIGITS = 16 };
    if (strspn(array->digest, "0123456789abcdef") != DIGITS || array->digest[DIGITS])
        return false;
    *digest = strtoull(array->digest, NULL, 16);
    return true;
}

uint64_t field_size(const struct field *array)
{
    uint64_t size = 1;
    for (const char *at = strchr(array->value, '['); at && at[1] != ']'; at = strchr(at + 1, ','))
        size *= strtoull(at + 1, NULL, 10);
    return size;
}
