/* Reads .npy files of versions 1 to 3. No length in a file is trusted: memory is taken only for
 * bytes that are known to exist. */
#include "npy.h"

#include "message.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum {
    MAX_HEADER = 1 << 20, /* a supported array needs under 300 bytes; the rest is padding */
    FIRST_BLOCK = 1 << 16,
};

struct source {
    FILE *stream;
    const char *name;
};

/* The bytes that a regular file still holds; -1 for a pipe or a device. */
static int64_t bytes_left(const struct source *source)
{
    struct stat status;
    const off_t position = ftello(source->stream);
    const bool known = position >= 0 && fstat(fileno(source->stream), &status) == 0 &&
                       S_ISREG(status.st_mode) && status.st_size >= position;
    return known ? status.st_size - position : -1;
}

static bool cannot_read(const struct source *source)
{
    return FAIL("cannot read %s: %s", source->name, strerror(errno));
}

static bool fell_short(const struct source *source, const char *part, size_t wanted, size_t found)
{
    if (ferror(source->stream))
        return cannot_read(source);
    return FAIL("%s: truncated file: %s needs %zu bytes, but only %zu follow", source->name, part,
                wanted, found);
}

/* Reads `size` bytes into *block, which the caller frees whatever happens. From a pipe the block
 * grows as bytes arrive. */
static bool read_block(const struct source *source, const char *part, size_t size, void **block)
{
    const int64_t left = bytes_left(source);
    if (left >= 0 && (uint64_t)left < size)
        return fell_short(source, part, size, (size_t)left);

    size_t filled = 0;
    do {
        const size_t step = filled > FIRST_BLOCK ? filled : FIRST_BLOCK;
        const size_t capacity = left >= 0 || size - filled < step ? size : filled + step;
        char *grown = realloc(*block, capacity > 0 ? capacity : 1);
        if (!grown)
            return FAIL("%s: not enough memory: %s needs %zu bytes", source->name, part, size);
        *block = grown;
        filled += fread(grown + filled, 1, capacity - filled, source->stream);
        if (filled < capacity)
            return fell_short(source, part, size, filled);
    } while (filled < size);
    return true;
}

/* Says what a file is that starts with other bytes than the magic string. */
static const char *identify(const unsigned char *start, size_t length)
{
    static const struct {
        const char *magic, *meaning;
    } formats[] = {
        {"PK\3\4", "it is an .npz or another zip archive; unzip it, and give one of its arrays"},
        {"PK\5\6", "it is an empty .npz or zip archive"},
        {"\x1f\x8b", "it is compressed with gzip; pipe it through zcat, and give '-' as the file"},
        {"\x89HDF", "it is an HDF5 file"},
        {"MATLAB", "it is a MATLAB .mat file"},
        {"\xef\xbb\xbf", "it is text; convert it with numpy.loadtxt and numpy.save"},
        {"\xff\xfe", "it is UTF-16 text"},
    };
    if (length == 0)
        return "it is empty";
    for (size_t i = 0; i < sizeof formats / sizeof *formats; i++) {
        const size_t needed = strlen(formats[i].magic);
        if (length >= needed && memcmp(start, formats[i].magic, needed) == 0)
            return formats[i].meaning;
    }
    for (size_t i = 0; i < length; i++)
        if (!isprint(start[i]) && !isspace(start[i]))
            return "it does not start with \\x93NUMPY";
    return "it looks like text; convert it with numpy.loadtxt and numpy.save";
}

/* Reads what comes before the header. */
static bool read_prefix(const struct source *source, size_t *header_length)
{
    unsigned char start[NPY_MAGIC_LENGTH + 2], field[4] = {0};
    size_t found = fread(start, 1, sizeof start, source->stream);
    if (ferror(source->stream))
        return cannot_read(source);
    const size_t compared = found < NPY_MAGIC_LENGTH ? found : NPY_MAGIC_LENGTH;
    if (found == 0 || memcmp(start, NPY_MAGIC, compared) != 0)
        return FAIL("%s: not a .npy file: %s", source->name, identify(start, found));
    if (found < sizeof start)
        return fell_short(source, "the signature", sizeof start, found);

    const int major = start[NPY_MAGIC_LENGTH], minor = start[NPY_MAGIC_LENGTH + 1];
    if (major < 1 || major > 3 || minor != 0)
        return FAIL("%s: unsupported .npy version %d.%d: 1.0, 2.0 and 3.0 are supported",
                    source->name, major, minor);

    const size_t width = major == 1 ? 2 : 4;
    found = fread(field, 1, width, source->stream);
    if (found < width)
        return fell_short(source, "the header's length", width, found);
    *header_length = field[0] | field[1] << 8 | field[2] << 16 | (size_t)field[3] << 24;
    return *header_length <= MAX_HEADER ||
           FAIL("%s: the header is too long: it claims %zu bytes, and the limit is %d",
                source->name, *header_length, MAX_HEADER);
}

static bool read_header(const struct source *source, struct array *array, bool *swapped)
{
    size_t length = 0;
    void *header = NULL;
    const bool ok = read_prefix(source, &length) &&
                    read_block(source, "the header", length, &header) &&
                    npy_parse_header(source->name, header, length, array, swapped);
    free(header);
    return ok;
}

static void swap_bytes(struct array *array)
{
    const size_t width = lks_type_size(array->view.type), size = array_bytes(array);
    unsigned char *bytes = array->view.data;
    for (size_t element = 0; element < size; element += width) {
        for (size_t low = element, high = element + width - 1; low < high; low++, high--) {
            const unsigned char byte = bytes[low];
            bytes[low] = bytes[high];
            bytes[high] = byte;
        }
    }
}

static bool read_array(const struct source *source, struct array *array)
{
    bool swapped = false;
    if (!read_header(source, array, &swapped))
        return false;

    char part[sizeof(struct tuple_text) + 32];
    (void)snprintf(part, sizeof part, "%s data of shape %s", array->dtype->name,
                   format_shape(&array->view).text);
    if (!read_block(source, part, array_bytes(array), &array->view.data))
        return false;
    if (swapped)
        swap_bytes(array);
    array_normalize(array);
    return true;
}

const char *npy_name(const char *path)
{
    return strcmp(path, "-") == 0 ? "standard input" : path;
}

bool npy_load(const char *path, struct array *array)
{
    if (strcmp(path, "-") == 0)
        return read_array(&(struct source){stdin, npy_name(path)}, array);

    const struct source source = {fopen(path, "rb"), path};
    if (!source.stream)
        return cannot_read(&source);
    const bool ok = read_array(&source, array);
    if (ok && bytes_left(&source) > 0)
        report("note: %s: ignoring %jd bytes after the array", path, (intmax_t)bytes_left(&source));
    (void)fclose(source.stream);
    return ok;
}
