/* One line of a trace, taken apart. */
#ifndef TOOLS_TRACE_LINE_H
#define TOOLS_TRACE_LINE_H

#include "../src/trace/format.h"

/* A kernel's call has the most, with about 40. Comparing two lines takes the square of this. */
enum { MAX_FIELDS = 128 };

struct field {
    char mark; /* ARGUMENT_MARK, ARRAY_MARK, or 0 for one that describes the line itself */
    const char *name, *value;
    const char *digest; /* of an array: its digits, the reason why there are none, or "" */
};

/* It starts as zeros, and keeps its memory for the next line. */
struct line {
    char *text;
    size_t room;

    bool plain;       /* whether it is all printable ASCII, up to its LF or CRLF */
    const char *kind; /* the first word */
    int64_t number;   /* the second; -1 if it is no number */
    const char *word; /* the third, unless it is a field: a function or a status; else "" */
    struct field *fields;
    size_t count, capacity;
};

/* Cuts up `text`, whose `length` bytes end in LF, in place. It stops once `count` exceeds
 * MAX_FIELDS. Reports it if memory runs out. */
bool line_split(struct line *line, size_t length);
void line_free(struct line *line);

/* NULL if there is none. */
const struct field *line_find(const struct line *line, char mark, const char *name);

/* Of a field without a mark. The first gives "" if there is none. The second then gives 0, and -1
 * if the value is no number. */
const char *line_text(const struct line *line, const char *name);
int64_t line_number(const struct line *line, const char *name);

/* Whether an array has a digest, which *digest then receives. */
bool field_digest(const struct field *array, uint64_t *digest);

/* The product of an array's extents. */
uint64_t field_size(const struct field *array);

#endif
