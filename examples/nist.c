#include "nist.h"

#include <math.h>
#include <string.h>

/* Moves past the word if it is this one. */
static bool take(struct reader *reader, const char *word)
{
    if (strcmp(reader->word, word) != 0)
        return false;
    next_word(reader);
    return true;
}

/* The header's last line names the columns. An earlier one starts with "Data:" too. */
static void read_header(struct reader *reader, double certified[2])
{
    while (next_line(reader)) {
        if (take(reader, "B0"))
            certified[0] = take_number(reader);
        else if (take(reader, "B1"))
            certified[1] = take_number(reader);
        else if (take(reader, "Data:") && take(reader, "y"))
            return;
    }
    refuse(reader, "\"Data: y x\" at the end of NIST's header");
}

void read_nist(struct reader *reader, double certified[2])
{
    certified[0] = certified[1] = NAN;
    while (next_line(reader)) {
        if (reader->count == 0 && take(reader, "NIST/ITL")) {
            read_header(reader, certified);
            continue;
        }
        double point[2];
        for (int i = 0; i < 2; i++)
            point[i] = take_number(reader);
        if (reader->word[0])
            refuse(reader, "only y and x");
        keep(reader, point, sizeof point);
    }
}
