#include "fuzz.h"

#include <unistd.h>

/* `stderr` may be captured. */
void violated(const char *file, int line, const char *condition)
{
    (void)dprintf(STDERR_FILENO, "%s:%d: this does not hold: %s\n", file, line, condition);
    abort();
}

struct bytes take_until(struct bytes *rest, const char *separator)
{
    const struct bytes all = *rest;
    const size_t length = strlen(separator);
    const char *end = memmem(all.at, all.size, separator, length);
    const size_t taken = end ? (size_t)(end - all.at) : all.size;
    *rest = end ? (struct bytes){end + length, all.size - taken - length} : (struct bytes){0};
    return (struct bytes){all.at, taken};
}

bool starts_with(struct bytes bytes, const char *start)
{
    return bytes.size >= strlen(start) && memcmp(bytes.at, start, strlen(start)) == 0;
}

FILE *open_bytes(struct bytes bytes)
{
    FILE *stream = fmemopen((void *)bytes.at, bytes.size, "r");
    REQUIRE(stream);
    return stream;
}

/* Some file systems write a file to disk at once if it replaces another's contents. */
void save(const char *path, struct bytes bytes)
{
    (void)unlink(path);
    FILE *file = fopen(path, "wb");
    REQUIRE(file && fwrite(bytes.at, 1, bytes.size, file) == bytes.size && fclose(file) == 0);
}

bool is_plain(const char *text)
{
    while (*text == '\n' || (*text >= ' ' && *text <= '~'))
        text++;
    return !*text;
}

/* glibc lets a program assign to the standard streams. */
static struct capture {
    FILE *original;
    char *text;
    size_t size;
} out, err;

static FILE *divert(struct capture *capture, FILE *original)
{
    free(capture->text);
    *capture = (struct capture){.original = original};
    FILE *stream = open_memstream(&capture->text, &capture->size);
    REQUIRE(stream);
    return stream;
}

void start_capture(void)
{
    stdout = divert(&out, stdout);
    stderr = divert(&err, stderr);
}

struct printed end_capture(void)
{
    REQUIRE(fclose(stdout) == 0 && fclose(stderr) == 0);
    stdout = out.original;
    stderr = err.original;
    return (struct printed){out.text, err.text};
}

bool is_message(const char *text)
{
    static const char name[] = "lockstep: ";
    const size_t length = strlen(text);
    return length > sizeof name && strncmp(text, name, strlen(name)) == 0 && is_plain(text) &&
           strchr(text, '\n') == text + length - 1;
}
