/* Each side of a patch is cut into boxes of its view's last two axes. Two boxes span four axes, of
 * which the two that copy best make the planes. */
#include "cpu/pack.h"

#include "core/layout.h"
#include "cpu/plane.h"

enum { VECTOR_BYTES = 16 };

/* The input's strides are the view's, and the output's the buffer's. */
struct box {
    int64_t offset, size;
    struct axis runs, run;
};

/* The largest box of at most `most` elements from `position` on, which are `step` apart in the
 * buffer. */
static struct box box_at(const lks_array *view, int64_t position, int64_t most, int64_t step)
{
    const int last = view->rank - 1;
    const int64_t extent = view->shape[last], index = last > 0 ? position % extent : position;
    struct box box = {
        .offset = lks_offset_of(view, position),
        .runs = {1, 0, 0},
        .run = {lks_min(most, extent - index), view->stride[last], step},
    };
    if (last > 0 && box.run.extent == extent) {
        const int64_t runs = view->shape[last - 1] - position / extent % view->shape[last - 1];
        box.runs =
            (struct axis){lks_min(runs, most / extent), view->stride[last - 1], extent * step};
    }
    box.size = box.runs.extent * box.run.extent;
    return box;
}

static int64_t merit_of(struct axis axis, int64_t width)
{
    const bool contiguous = axis.in_stride == 1 || axis.out_stride == 1;
    return contiguous && axis.extent * width >= VECTOR_BYTES ? 16 * axis.extent : axis.extent;
}

static void copy_boxes(char *out, const char *in, struct axis axes[4], int64_t width)
{
    for (int next = 1; next < 4; next++)
        for (int i = next; i > 0 && merit_of(axes[i - 1], width) > merit_of(axes[i], width); i--) {
            const struct axis better = axes[i - 1];
            axes[i - 1] = axes[i];
            axes[i] = better;
        }
    for (int64_t i = 0; i < axes[0].extent; i++)
        for (int64_t j = 0; j < axes[1].extent; j++)
            lks_copy_plane(out + (i * axes[0].out_stride + j * axes[1].out_stride) * width,
                           in + (i * axes[0].in_stride + j * axes[1].in_stride) * width, axes[2],
                           axes[3], width);
}

static void move(const struct lines *lines, const struct patch *patch, struct buffer buffer,
                 bool packs)
{
    const int64_t width = lks_width(lines->across.type);
    for (int64_t line = 0; line < patch->lines;) {
        const struct box across =
            box_at(&lines->across, patch->line + line, patch->lines - line, buffer.line_stride);
        for (int64_t i = 0; i < patch->n;) {
            const struct box along =
                box_at(&lines->along, patch->first + i, patch->n - i, buffer.element_stride);
            char *own = (char *)lines->across.data + (across.offset + along.offset) * width;
            char *packed = (char *)buffer.data +
                           (line * buffer.line_stride + i * buffer.element_stride) * width;
            struct axis axes[4] = {across.runs, along.runs, across.run, along.run};
            for (int k = 0; k < 4 && !packs; k++)
                axes[k] = (struct axis){axes[k].extent, axes[k].out_stride, axes[k].in_stride};
            copy_boxes(packs ? packed : own, packs ? own : packed, axes, width);
            i += along.size;
        }
        line += across.size;
    }
}

void lks_pack_patch(const struct lines *from, const struct patch *patch, struct buffer to)
{
    move(from, patch, to, true);
}

void lks_unpack_patch(const struct lines *to, const struct patch *patch, struct buffer from)
{
    move(to, patch, from, false);
}
