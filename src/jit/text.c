#include "jit/text.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

char *lks_extend(struct text *text, size_t bytes)
{
    if (text->length + bytes >= text->room) {
        const size_t room = 2 * (text->length + bytes + 1);
        char *chars = realloc(text->chars, room);
        if (!chars) {
            text->failed = true;
            return NULL;
        }
        text->chars = chars;
        text->room = room;
    }
    text->length += bytes;
    text->chars[text->length] = 0;
    return text->chars + text->length - bytes;
}

void lks_put(struct text *text, const char *format, ...)
{
    va_list arguments, again;
    va_start(arguments, format);
    va_copy(again, arguments);
    const size_t room = text->room - text->length;
    const int length =
        vsnprintf(room > 0 ? text->chars + text->length : NULL, room, format, arguments);
    char *end = length < 0 ? NULL : lks_extend(text, (size_t)length);
    if (end && (size_t)length >= room)
        (void)vsnprintf(end, (size_t)length + 1, format, again);
    text->failed |= !end;
    va_end(again);
    va_end(arguments);
}

void lks_put_bytes(struct text *text, const void *bytes, size_t count)
{
    char *end = lks_extend(text, count);
    if (end)
        memcpy(end, bytes, count);
}

bool lks_put_file(struct text *text, int file)
{
    for (;;) {
        char piece[4096];
        const ssize_t count = read(file, piece, sizeof piece);
        if (count < 0 && errno == EINTR)
            continue;
        if (count <= 0)
            return count == 0 && !text->failed;
        lks_put_bytes(text, piece, (size_t)count);
    }
}

bool lks_write_all(int file, const void *bytes, size_t count)
{
    for (size_t done = 0; done < count;) {
        const ssize_t written = write(file, (const char *)bytes + done, count - done);
        if (written < 0 && errno != EINTR)
            return false;
        done += (size_t)lks_max(written, 0);
    }
    return true;
}
