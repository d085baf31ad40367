#include "reader.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static void stop(struct reader *reader, const char *cause)
{
    if (!reader->error[0])
        (void)snprintf(reader->error, sizeof reader->error, "line %" PRId64 ": %s", reader->line,
                       cause);
    reader->word[0] = 0;
}

void refuse(struct reader *reader, const char *expected)
{
    char cause[160];
    if (reader->word[0])
        (void)snprintf(cause, sizeof cause, "expected %s, found \"%s\"", expected, reader->word);
    else
        (void)snprintf(cause, sizeof cause, "expected %s, found nothing", expected);
    stop(reader, cause);
}

static bool is_space(int c)
{
    return c == ' ' || c == '\t';
}

static bool ends_line(int c)
{
    return c == '\n' || c == '\r' || c == EOF;
}

/* Leaves the byte behind the word unread. */
static size_t read_word(struct reader *reader)
{
    static const char mark[] = "\xef\xbb\xbf";
    char *word = reader->word;
    size_t length = 0;
    for (;;) {
        const int c = getc(reader->file);
        if (ends_line(c) || (is_space(c) && length > 0)) {
            (void)ungetc(c, reader->file);
            return length;
        }
        if (length == sizeof reader->word - 1)
            memset(word + length - 3, '.', 3);
        else if (!is_space(c))
            word[length++] = (char)c;
        if (length == 3 && reader->line == 1 && memcmp(word, mark, 3) == 0)
            length = 0;
    }
}

bool next_word(struct reader *reader)
{
    const size_t length = reader->error[0] ? 0 : read_word(reader);
    for (size_t i = 0; i < length; i++)
        if (!isgraph((unsigned char)reader->word[i]))
            reader->word[i] = '?';
    reader->word[length] = 0;
    if (ferror(reader->file))
        stop(reader, strerror(errno));
    return reader->word[0];
}

/* False if no line follows. */
static bool leave_line(struct reader *reader)
{
    while (next_word(reader))
        continue;
    const int end = getc(reader->file), next = getc(reader->file);
    if (end != '\r' || next != '\n')
        (void)ungetc(next, reader->file);
    return end != EOF;
}

bool next_line(struct reader *reader)
{
    while (!reader->error[0] && (reader->line == 0 || leave_line(reader))) {
        reader->line++;
        if (next_word(reader))
            return true;
    }
    return false;
}

double take_number(struct reader *reader)
{
    char *end;
    const double value = strtod(reader->word, &end);
    if (end == reader->word || *end || !isfinite(value))
        refuse(reader, "a finite number such as -1.5e3");
    next_word(reader);
    return value;
}

uint64_t take_integer(struct reader *reader, int base, const char *expected)
{
    const size_t digits =
        strspn(reader->word, base == 16 ? "0123456789abcdefABCDEF" : "0123456789");
    errno = 0;
    const uint64_t value = strtoull(reader->word, NULL, base);
    if (digits == 0 || reader->word[digits] || errno == ERANGE)
        refuse(reader, expected);
    next_word(reader);
    return value;
}

void keep(struct reader *reader, const void *record, size_t size)
{
    if (reader->count == reader->room) {
        const size_t room = 2 * reader->room + 64;
        void *records = realloc(reader->records, room * size);
        if (!records) {
            stop(reader, "not enough memory");
            return;
        }
        reader->records = records;
        reader->room = room;
    }
    memcpy((char *)reader->records + reader->count++ * size, record, size);
}
