#include "trace/pieces.h"

#include "core/layout.h"
#include "dispatch/context.h"

lks_array lks_piece_of(const lks_array *view, int64_t first, int64_t most)
{
    const lks_array whole = lks_merge_axes(view);
    int axis = whole.rank - 1;
    int64_t entry = 1; /* the elements behind an index of `axis` */
    while (axis > 0 && entry * whole.shape[axis] <= most &&
           first % (entry * whole.shape[axis]) == 0)
        entry *= whole.shape[axis--];

    lks_array piece = whole;
    piece.data = (char *)whole.data + lks_offset_of(&whole, first) * lks_width(whole.type);
    piece.shape[axis] =
        lks_min(most / entry, whole.shape[axis] - first / entry % whole.shape[axis]);
    while (axis-- > 0)
        piece.shape[axis] = 1;
    return piece;
}

lks_array lks_shape_of_span(const struct operand *operand, struct span span)
{
    return span.count == operand->size ? *operand->view
                                       : lks_vector(NULL, operand->view->type, span.count);
}

/* Shrinks a piece of `in` until the same positions make a piece of `ids`, which it returns. */
static lks_array match_piece(const lks_array *in, const lks_array *ids, int64_t first,
                             lks_array *piece)
{
    for (;;) {
        const lks_array match = lks_piece_of(ids, first, lks_size(piece));
        if (lks_size(&match) == lks_size(piece))
            return match;
        *piece = lks_piece_of(in, first, lks_size(&match));
    }
}

/* Without ids, every piece but the first has to be told its positions. */
static lks_status add_piece(lks_context *context, lks_array piece, lks_array ids, int64_t first,
                            uint64_t *digest)
{
    int64_t *positions = NULL;
    if (!ids.type && first > 0) {
        const int64_t size = lks_size(&piece);
        positions = malloc((size_t)size * sizeof *positions);
        if (!positions)
            return LKS_FAIL(LKS_ERROR_MEMORY, "no host memory for a digest");
        for (int64_t i = 0; i < size; i++)
            positions[i] = first + i;
        ids = LKS_VECTOR(positions, size);
    }
    uint64_t share = 0;
    const lks_status status = lks_digest(context, piece, ids, LKS_SCALAR(&share));
    *digest += share;
    free(positions);
    return status;
}

lks_status lks_digest_span(const lks_context *quiet, const struct operand *in,
                           const struct operand *ids, struct span span, uint64_t *digest)
{
    lks_context context = *quiet;
    context.mode = in->memory == HOST_MEMORY ? MODE_CPU : MODE_CUDA;
    if (ids) /* they count from the caller's origin */
        lks_bypass_trace(&context);
    const bool staged = !lks_is_contiguous(in->view) ||
                        (ids && (ids->memory != in->memory || !lks_is_contiguous(ids->view)));
    *digest = 0;
    for (int64_t done = 0; done < span.count;) {
        const int64_t first = span.first + done, left = span.count - done;
        lks_array piece = lks_piece_of(in->view, first, staged ? lks_min(left, PIECE_SIZE) : left);
        const lks_array its_ids = ids ? match_piece(in->view, ids->view, first, &piece) : LKS_NONE;
        LKS_TRY(add_piece(&context, piece, its_ids, done, digest));
        done += lks_size(&piece);
    }
    return LKS_OK;
}
