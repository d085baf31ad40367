/* From a text file to a matrix in lockstep's memory. Any fault ends the program. */
#ifndef EXAMPLES_LOAD_H
#define EXAMPLES_LOAD_H

#include "example.h"
#include "reader.h"

#include <errno.h>
#include <string.h>

static inline struct reader open_reader(const char *path)
{
    FILE *file = fopen(path, "rb");
    if (!file)
        fail("cannot read %s: %s", path, strerror(errno));
    return (struct reader){.file = file};
}

/* Closes the reader, and gives a matrix with a row for each record. There must be one. */
static inline lks_array upload_records(struct reader *reader, const char *path, lks_type type,
                                       int64_t columns)
{
    (void)fclose(reader->file);
    if (reader->error[0] || reader->count == 0) {
        free(reader->records);
        fail("%s: %s", path, reader->error[0] ? reader->error : "no data");
    }
    const lks_array matrix =
        upload(lks_matrix(reader->records, type, (int64_t)reader->count, columns));
    free(reader->records);
    return matrix;
}

#endif
