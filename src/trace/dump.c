#include "trace/dump.h"

#include "core/layout.h"
#include "trace/format.h"
#include "trace/npy_format.h"
#include "trace/pieces.h"

#include <errno.h>

static lks_status cannot_write(const char *path)
{
    return LKS_FAIL(LKS_ERROR_UNAVAILABLE, "cannot write the dump %.400s: %s", path,
                    strerror(errno));
}

static lks_status write_elements(lks_context *quiet, const lks_array *view, struct span span,
                                 void *buffer, FILE *stream, const char *path)
{
    while (span.count > 0) {
        const lks_array piece = lks_piece_of(view, span.first, lks_min(span.count, PIECE_SIZE));
        const int64_t size = lks_size(&piece);
        LKS_TRY(lks_copy(quiet, piece, lks_vector(buffer, view->type, size)));
        if (fwrite(buffer, (size_t)lks_width(view->type), (size_t)size, stream) != (size_t)size)
            return cannot_write(path);
        span = (struct span){span.first + size, span.count - size};
    }
    return LKS_OK;
}

static lks_status write_array(lks_context *quiet, const struct operand *operand, struct span span,
                              FILE *stream, const char *path)
{
    const lks_array part = lks_shape_of_span(operand, span);
    const int kind = lks_is_float(part.type) ? 'f' : lks_is_unsigned(part.type) ? 'u' : 'i';
    if (npy_write_header(stream, &part, (char)kind) < 0)
        return cannot_write(path);
    void *buffer = malloc((size_t)((lks_min(span.count, PIECE_SIZE) + 1) * lks_width(part.type)));
    const lks_status status = buffer
                                  ? write_elements(quiet, operand->view, span, buffer, stream, path)
                                  : cannot_write(path);
    free(buffer);
    return status;
}

lks_status lks_dump(lks_context *quiet, const struct strand *strand, const struct operand *operand,
                    struct span span, bool again)
{
    const struct record_name record = name_record(strand->chosen.global, strand->chosen.number);
    const struct path path =
        path_of_dump(strand->path, strand->thread, record.chars, operand->name, again);
    FILE *stream = fopen(path.chars, "wbe");
    if (!stream)
        return cannot_write(path.chars);
    const lks_status status = write_array(quiet, operand, span, stream, path.chars);
    return fclose(stream) != 0 && status == LKS_OK ? cannot_write(path.chars) : status;
}
