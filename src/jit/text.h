/* A string that grows. It starts as zeros, and its owner frees `chars`. */
#ifndef LKS_JIT_TEXT_H
#define LKS_JIT_TEXT_H

#include "core/error.h"

struct text {
    char *chars;
    size_t length, room;
    bool failed; /* memory ran out, and some of it is missing */
};

void lks_put(struct text *text, const char *format, ...) __attribute__((format(printf, 2, 3)));
void lks_put_bytes(struct text *text, const void *bytes, size_t count);

/* Makes the text longer by `bytes`, and a NUL behind them. Returns where they start, or NULL. */
char *lks_extend(struct text *text, size_t bytes);

/* Appends the rest of a file, which may hold any bytes. Returns false if it cannot be read. */
bool lks_put_file(struct text *text, int file);

/* Writes all of the bytes, or returns false and sets errno. */
bool lks_write_all(int file, const void *bytes, size_t count);

LKS_INLINE lks_status lks_check_text(const struct text *text)
{
    return text->failed ? LKS_FAIL(LKS_ERROR_MEMORY, "no host memory for a kernel's code") : LKS_OK;
}

#endif
