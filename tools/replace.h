/* Replaces a set of files, all or none. Each is written under a temporary name in its own folder
 * and renamed at the end, so that neither a failure nor a signal leaves half of one. */
#ifndef TOOLS_REPLACE_H
#define TOOLS_REPLACE_H

#include <stdbool.h>
#include <stdio.h>

struct destination {
    FILE *stream;
    bool temporary; /* false for "-", a device or a pipe, which are written in place */
};

/* Adds the file at `path` to the set, following symbolic links, or reports why not. */
bool replace_open(const char *path, struct destination *destination);

/* Closes the streams, which the caller has flushed. If `keep`, puts the files in place; else, or
 * if that fails, removes them. Returns whether they are in place. */
bool replace_finish(bool keep);

#endif
