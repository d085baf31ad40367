/* A select in one pass over memory. Threads take chunks by ticket. Each turns its piece of the mask
 * into marks, learns from the chunk before where its output starts, tells the next, and only then
 * reads its input. A strided operand is packed a chunk at a time. */
#include "cpu/engine.h"
#include "cpu/memory.h"

enum {
    CHUNK_BYTES = 256 << 10, /* of the wider of mask and output */
    PIECE_BYTES = 4 << 10,   /* of input, whose kept elements are written out together */
    FREE_SCRATCH = 3 << 20,  /* beyond 1/128 of the mask */
};

/* How many elements the chunks up to this one keep. */
struct chunk_end {
    int64_t found;
    atomic_bool ready;
};

struct select_job {
    const struct select_task *task;
    const struct select_kernels *of_mask, *of_out;
    bool stream;
    int64_t chunk, chunks;
    struct chunk_end *ends;
    char *scratch; /* for each part: marks, then room to pack a chunk if that is needed */
    int64_t marks_bytes, part_bytes;
    _Alignas(CACHE_LINE) _Atomic int64_t tickets;
};

static bool is_strided(const lks_array *view)
{
    return view->rank > 1 || view->stride[0] != 1;
}

/* The n elements from `first` on, contiguous. */
static const char *chunk_of(const lks_array *view, int64_t first, int64_t n, char *room)
{
    if (!is_strided(view))
        return (const char *)view->data + first * lks_width(view->type);
    lks_pack(view, first, n, room);
    return room;
}

/* Writes the outputs in `kept` from the chunk at `first`. A kernel leaves junk behind what it
 * keeps, so it writes to a buffer. */
static void keep_chunk(const struct select_job *job, const uint64_t *marks, int64_t first,
                       int64_t n, struct range kept, char *room)
{
    const struct select_task *task = job->task;
    const int64_t width = task->width, piece = PIECE_BYTES / width;
    const char *in = task->positions ? NULL : chunk_of(&task->in, first, n, room);
    char *out = (char *)task->out + kept.begin * width;
    _Alignas(CACHE_LINE) char buffer[PIECE_BYTES + 2 * CACHE_LINE];
    int64_t wanted = (kept.end - kept.begin) * width, held = 0;
    for (int64_t i = 0; held < wanted; i += piece) {
        held += width * job->of_out->keep(marks + i / MARKS_PER_WORD, lks_min(piece, n - i),
                                          in ? in + i * width : NULL, task->origin + first + i,
                                          buffer + held);
        int64_t written = lks_min(held, wanted);
        if (job->stream)
            written = lks_stream_lines(out, buffer, written);
        else
            memcpy(out, buffer, (size_t)written);
        out += written;
        wanted -= written;
        held -= written;
        memmove(buffer, buffer + written, CACHE_LINE);
    }
    memcpy(out, buffer, (size_t)wanted);
}

static void select_chunks(void *data, int part, int parts)
{
    (void)parts;
    struct select_job *job = data;
    const struct select_task *task = job->task;
    uint64_t *marks = (uint64_t *)(job->scratch + part * job->part_bytes);
    char *room = (char *)marks + job->marks_bytes;
    for (int64_t i = 0; (i = lks_take_ticket(&job->tickets, 0)) < job->chunks;) {
        const int64_t first = i * job->chunk, n = lks_min(job->chunk, task->n - first);
        const int64_t count = job->of_mask->mark(chunk_of(&task->mask, first, n, room), n,
                                                 lks_is_float(task->mask.type), marks);
        lks_wait_for(&job->ends[i].ready);
        const int64_t start = job->ends[i].found;
        job->ends[i + 1].found = start + count;
        atomic_store_explicit(&job->ends[i + 1].ready, true, memory_order_release);

        const struct range kept = {start, lks_min(start + count, task->capacity)};
        if (kept.begin < kept.end)
            keep_chunk(job, marks, first, n, kept, room);
    }
    if (job->stream)
        lks_stream_end();
}

lks_status lks_cpu_select(struct engine *engine, const struct select_task *task)
{
    struct cpu_engine *cpu = lks_cpu_of(engine);
    const int64_t mask_width = lks_width(task->mask.type), width = lks_max(mask_width, task->width);
    const int64_t chunk = CHUNK_BYTES / width, largest = lks_min(chunk, task->n);
    const bool packs = is_strided(&task->mask) || (!task->positions && is_strided(&task->in));
    struct select_job job = {
        .task = task,
        .of_mask = cpu->kernels->select[mask_width],
        .of_out = cpu->kernels->select[task->width],
        .stream = lks_min(task->n, task->capacity) >= STREAM_BYTES / task->width,
        .chunk = chunk,
        .chunks = lks_divide_up(task->n, chunk),
        .marks_bytes = lks_whole_lines(largest / CHAR_BIT + 1),
    };
    job.part_bytes = job.marks_bytes + (packs ? lks_whole_lines(largest * width) : 0);
    const int parts = (int)lks_min(lks_team_parts(&cpu->team, task->n, chunk),
                                   (FREE_SCRATCH + task->n * mask_width / 128) / job.part_bytes);

    const int64_t ends_bytes = (job.chunks + 1) * (int64_t)sizeof *job.ends;
    void *scratch = NULL;
    LKS_TRY(
        lks_scratch_take(&cpu->scratch, (size_t)(parts * job.part_bytes + ends_bytes), &scratch));
    job.scratch = scratch;
    job.ends = memset(job.scratch + parts * job.part_bytes, 0, (size_t)ends_bytes);
    atomic_init(&job.ends[0].ready, true);
    lks_team_run(&cpu->team, parts, select_chunks, &job);
    if (task->found)
        *task->found = job.ends[job.chunks].found;
    return LKS_OK;
}
