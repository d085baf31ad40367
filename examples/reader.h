/* Reads records from a text of words in lines. It neither prints nor exits.
 *
 * Spaces and tabs separate words. A line ends in LF, CRLF, CR or the end of the file. Blank lines
 * and a UTF-8 byte-order mark are passed over. */
#ifndef EXAMPLES_READER_H
#define EXAMPLES_READER_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* Set `file`, and the rest to zero. Free `records` after an error too. */
struct reader {
    FILE *file;
    int64_t line;  /* counts from 1 */
    char word[64]; /* "" at the end of a line; a '?' for a byte that is not printable ASCII, and
                      "..." for what does not fit */
    void *records;
    size_t count, room;
    char error[192]; /* the first one, which ends the reading; else "" */
};

/* Moves to the first word of the next line that has one. False at the end, and after an error. */
bool next_line(struct reader *reader);

/* Moves to the next word of this line, if there is one. */
bool next_word(struct reader *reader);

/* Each gives the word's value and moves on, or sets an error. The number must be finite, and the
 * integer, of base 10 or 16, has only digits. */
double take_number(struct reader *reader);
uint64_t take_integer(struct reader *reader, int base, const char *expected);

/* Sets an error that names the line, what was expected there, and the word. */
void refuse(struct reader *reader, const char *expected);

/* Adds a copy of `record` to the records, which all have one size. */
void keep(struct reader *reader, const void *record, size_t size);

#endif
