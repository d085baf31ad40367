/* A piece is part of a row, or some whole rows if they are short or follow each other in memory. */
#include "cpu/kernel_feed.h"

#include "cpu/plane.h"

enum { SHORT_ROW = 48, BLOCK_BYTES = 8 << 10, LEAST_BLOCK = 512 };

static bool is_fed(const struct slot *slot, enum feed_kind kind)
{
    return kind == RESULTS ? lks_is_finished(slot) : lks_is_stream(slot->role);
}

/* An odd number of cache lines keeps the buffers out of each other's sets. */
static int64_t buffer_bytes(int64_t block, const struct slot *slot)
{
    return lks_column_pitch(block * lks_width(slot->stored));
}

/* An index has no memory, and the loops take an output to lie apart from every input. */
static bool is_always_copied(const struct kernel_task *task, int slot)
{
    const struct program *program = task->program;
    for (int i = 0; i < program->slot_count && program->slots[slot].role == ROLE_IN; i++)
        if (lks_is_written(program->slots[i].role) &&
            task->call.slots[i].data == task->call.slots[slot].data)
            return true;
    return program->slots[slot].role == ROLE_INDEX;
}

static bool is_direct(const struct kernel_task *task, int slot, int axis)
{
    return task->call.slots[slot].stride[axis] == 1 && !is_always_copied(task, slot);
}

static bool are_direct(const struct kernel_task *task, int axis)
{
    for (int i = 0; i < task->program->slot_count; i++)
        if (lks_is_stream(task->program->slots[i].role) && !is_direct(task, i, axis))
            return false;
    return true;
}

bool lks_has_direct_lines(const struct kernel_task *task)
{
    return task->along == 1 && are_direct(task, 0);
}

bool lks_has_direct_columns(const struct kernel_task *task)
{
    return task->rank == 2 && are_direct(task, 1);
}

int64_t lks_choose_block(const struct kernel_task *task, enum feed_kind kind)
{
    const struct program *program = task->program;
    const int inner = kind == BY_ROWS ? 0 : task->along;
    int64_t bytes = 0;
    for (int i = 0; i < program->slot_count; i++)
        if (is_fed(&program->slots[i], kind) &&
            (task->shape[inner] <= SHORT_ROW || !is_direct(task, i, inner)))
            bytes += lks_width(program->slots[i].type);
    for (int i = 0; i < program->field_count; i++)
        bytes += lks_width(program->fields[i].type);
    return lks_top_bit(lks_max(BLOCK_BYTES / lks_max(bytes, 4), LEAST_BLOCK));
}

int64_t lks_feed_bytes(const struct kernel_task *task, enum feed_kind kind, int64_t block)
{
    const struct program *program = task->program;
    int64_t bytes = 0;
    for (int i = 0; i < program->slot_count; i++)
        if (is_fed(&program->slots[i], kind))
            bytes += buffer_bytes(block, &program->slots[i]);
    return bytes;
}

void lks_feed_start(struct feed *feed, const struct kernel_task *task, enum feed_kind kind,
                    int64_t block, char *memory)
{
    int axes[LKS_KERNEL_AXES];
    feed->rank = kind == RESULTS ? task->rank - task->along : task->rank;
    for (int axis = 0; axis < feed->rank; axis++) {
        axes[axis] = kind == BY_ROWS ? axis : (task->along + axis) % task->rank;
        feed->shape[axis] = task->shape[axes[axis]];
        feed->index[axis] = 0;
    }
    while (feed->rank > 1 && feed->shape[feed->rank - 1] == 1)
        feed->rank--;
    feed->block = block;
    feed->direct = true;
    feed->seamless = feed->rank > 1;
    feed->position = feed->count = 0;

    for (int i = 0; i < task->program->slot_count; i++) {
        const struct slot *slot = &task->program->slots[i];
        if (!is_fed(slot, kind))
            continue;
        struct stream *stream = &feed->streams[feed->count++];
        stream->slot = i;
        stream->width = lks_width(slot->stored);
        stream->reads = kind != RESULTS && slot->role != ROLE_OUT;
        stream->writes = kind == RESULTS || lks_is_written(slot->role);
        stream->copied = is_always_copied(task, i);
        stream->data = task->call.slots[i].data;
        stream->held_offset = stream->held_size = stream->stride[1] = 0;
        stream->buffer = memory;
        memory += buffer_bytes(block, slot);
        for (int axis = 0; axis < feed->rank; axis++)
            stream->stride[axis] = task->call.slots[i].stride[axes[axis]];
        feed->pitches[i] = stream->stride[1];
        feed->direct &= stream->stride[0] == 1 && !stream->copied;
        feed->seamless &= feed->direct && stream->stride[1] == feed->shape[0];
    }
}

static void count_off(int64_t *out, int64_t first, struct axis rows, struct axis columns)
{
    typedef int64_t pair __attribute__((vector_size(16), aligned(sizeof(int64_t)), may_alias));
    const int64_t step = columns.in_stride;
    for (int64_t i = 0; i < rows.extent; i++, first += rows.in_stride, out += columns.extent) {
        int64_t j = 0;
        for (pair next = {first, first + step}; j + 8 <= columns.extent; j += 8, next += 8 * step) {
            UNROLL
            for (int k = 0; k < 8; k += 2)
                *(pair *)(out + j + k) = next + k * step;
        }
        for (; j < columns.extent; j++)
            out[j] = first + j * step;
    }
}

/* `out` has room for whole cache lines. */
static void repeat(char *out, const char *element, int64_t width, int64_t n)
{
    typedef uint64_t line __attribute__((vector_size(CACHE_LINE), may_alias));
    char bytes[sizeof(uint64_t)];
    for (int64_t i = 0; i < (int64_t)sizeof bytes; i++)
        bytes[i] = element[i & (width - 1)];
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    for (int64_t i = 0; i < n * width; i += CACHE_LINE)
        *(line *)(out + i) = (line){0} + word;
}

static void fill(const struct feed *feed, struct stream *stream)
{
    if (!stream->writes && stream->held_offset == stream->offset && feed->rows == 1 &&
        stream->held_size >= feed->columns)
        return;
    stream->held_offset = stream->offset;
    stream->held_size = feed->columns;

    const struct axis rows = {feed->rows, stream->stride[1], feed->columns};
    const struct axis columns = {feed->columns, stream->stride[0], 1};
    if (!stream->data)
        count_off((int64_t *)stream->buffer, stream->offset, rows, columns);
    else if (columns.in_stride == 0 && (rows.extent == 1 || rows.in_stride == 0))
        repeat(stream->buffer, stream->data + stream->offset * stream->width, stream->width,
               rows.extent * columns.extent);
    else
        lks_copy_plane(stream->buffer, stream->data + stream->offset * stream->width, rows, columns,
                       stream->width);
}

static void seek(struct feed *feed, int64_t position)
{
    feed->position = position;
    int axis = 0;
    for (; axis < feed->rank - 1; axis++) {
        feed->index[axis] = position % feed->shape[axis];
        position /= feed->shape[axis];
    }
    feed->index[axis] = position;
}

static void step_over_piece(struct feed *feed)
{
    feed->position += feed->rows * feed->columns;
    feed->index[0] += feed->columns;
    if (feed->rows > 1)
        feed->index[1] += feed->rows - 1;
    for (int axis = 0; axis < feed->rank - 1 && feed->index[axis] == feed->shape[axis]; axis++) {
        feed->index[axis] = 0;
        feed->index[axis + 1]++;
    }
}

static int64_t offset_of(const struct feed *feed, const struct stream *stream)
{
    int64_t offset = 0;
    for (int axis = 0; axis < feed->rank; axis++)
        offset += feed->index[axis] * stream->stride[axis];
    return offset;
}

int64_t lks_feed_open(struct feed *feed, int64_t position, int64_t most)
{
    if (position != feed->position)
        seek(feed, position);
    const int64_t length = feed->shape[0];
    feed->columns =
        lks_min(length - feed->index[0], feed->direct ? most : lks_min(most, feed->block));
    feed->rows = 1;
    if ((length <= SHORT_ROW || feed->seamless) && feed->columns == length && feed->rank > 1 &&
        most > length)
        feed->rows = lks_max(
            lks_min(lks_min(most, feed->block) / length, feed->shape[1] - feed->index[1]), 1);

    for (struct stream *stream = feed->streams; stream < feed->streams + feed->count; stream++) {
        stream->offset = offset_of(feed, stream);
        const bool direct = !stream->copied && (stream->stride[0] == 1 || feed->columns == 1) &&
                            (feed->rows == 1 || stream->stride[1] == feed->columns);
        feed->slots[stream->slot] =
            direct ? stream->data + stream->offset * stream->width : stream->buffer;
        if (!direct && stream->reads)
            fill(feed, stream);
    }
    step_over_piece(feed);
    return feed->rows * feed->columns;
}

struct lks_plane lks_feed_rows(struct feed *feed, int64_t position, int64_t rows, int64_t columns)
{
    if (position != feed->position)
        seek(feed, position);
    for (const struct stream *s = feed->streams; s < feed->streams + feed->count; s++)
        feed->slots[s->slot] = s->data + offset_of(feed, s) * s->width;
    return (struct lks_plane){feed->rank > 1 ? lks_min(rows, feed->shape[1] - feed->index[1]) : 1,
                              columns, feed->slots, feed->pitches};
}

struct lks_plane lks_feed_open_plane(struct feed *feed, int64_t position, int64_t most)
{
    const int64_t length = feed->shape[0];
    if (feed->direct && length > SHORT_ROW && most >= 2 * length && position % length == 0)
        return lks_feed_rows(feed, position, most / length, length);
    return (struct lks_plane){1, lks_feed_open(feed, position, most), feed->slots, feed->pitches};
}

void lks_feed_prefetch(const struct feed *feed, int64_t first, int64_t n)
{
    first += feed->rows * feed->columns;
    for (const struct stream *s = feed->streams; s < feed->streams + feed->count; s++)
        if (feed->slots[s->slot] != s->buffer)
            lks_prefetch(feed->slots[s->slot], first * s->width, n * s->width);
}

void lks_feed_close(struct feed *feed)
{
    for (struct stream *stream = feed->streams; stream < feed->streams + feed->count; stream++)
        if (stream->writes && feed->slots[stream->slot] == stream->buffer)
            lks_copy_plane(stream->data + stream->offset * stream->width, stream->buffer,
                           (struct axis){feed->rows, feed->columns, stream->stride[1]},
                           (struct axis){feed->columns, 1, stream->stride[0]}, stream->width);
}
