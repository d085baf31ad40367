/* A scan in one pass over memory. Threads take chunks by ticket. Each reduces its chunk, publishes
 * the largest node of the tree that ends there, folds earlier nodes into the values at the chunk's
 * two ends, and scans it while it is still in the cache. The nodes form a Fenwick tree, so a chunk
 * needs only a logarithmic number of them, and no running value passes from chunk to chunk. */
#include "cpu/engine.h"
#include "cpu/memory.h"

enum {
    CHUNK_BYTES = 128 << 10, /* of output; a power of two, and whole tiles */
    NOTES_BYTES = CHUNK_BYTES / ELEMENTS_PER_NOTE,
};

struct node {
    any_value total;
    atomic_bool ready;
};

struct scan_job {
    struct scan_stretch whole;
    const struct fold_kernels *kernels;
    reduce_kernel *combine; /* on the output's type */
    int in_width, out_width;
    int64_t chunk, chunks;
    struct node *nodes; /* node i covers the i & -i chunks before chunk i */
    char *notes;        /* NOTES_BYTES for each part */
    _Alignas(CACHE_LINE) _Atomic int64_t tickets;
};

static const any_value *node_total(const struct scan_job *job, int64_t i)
{
    lks_wait_for(&job->nodes[i].ready);
    return &job->nodes[i].total;
}

static void publish_node(const struct scan_job *job, int64_t i, any_value last_chunk)
{
    any_value total = last_chunk;
    for (int64_t size = 1; !(i & size); size *= 2) {
        const any_value right = total;
        job->combine(job->whole.op, node_total(job, i - size), &right, 1, &total, NULL);
    }
    job->nodes[i].total = total;
    atomic_store_explicit(&job->nodes[i].ready, true, memory_order_release);
}

/* The reduction of the first `chunks` chunks, in `value`; NULL if there are none. */
static const any_value *prefix(const struct scan_job *job, int64_t chunks, any_value *value)
{
    const any_value *start = NULL;
    for (int64_t done = 0; done < chunks; start = value) {
        done += lks_top_bit(chunks - done);
        job->combine(job->whole.op, start, node_total(job, done), 1, value, NULL);
    }
    return start;
}

/* While threads keep their turns, each meets the chunks that the last call left in its cache. One
 * that has lost its turn does not wait for it again. */
static int64_t take_chunk(struct scan_job *job, int64_t last, int part, int parts)
{
    const bool in_turn = (last - part) % parts == 0;
    return lks_take_ticket(&job->tickets, in_turn ? lks_min(last + parts, job->chunks) : 0);
}

static void scan_chunks(void *data, int part, int parts)
{
    struct scan_job *job = data;
    char *notes = job->notes + part * NOTES_BYTES;
    const int64_t n = job->whole.n, chunks = job->chunks;
    for (int64_t i = take_chunk(job, part - parts, part, parts), next = 0; i < chunks; i = next) {
        const int64_t first = i * job->chunk;
        struct scan_stretch stretch = job->whole;
        stretch.n = lks_min(job->chunk, n - first);
        stretch.in = (const char *)stretch.in + first * job->in_width;
        stretch.out = (char *)stretch.out + first * job->out_width;
        if (i + 1 < chunks)
            stretch.total = NULL;

        any_value total = 0, start = 0, end = 0;
        if (stretch.n == job->chunk) {
            job->kernels->reduce(stretch.op, NULL, stretch.in, stretch.n, &total, notes);
            publish_node(job, i + 1, total);
            stretch.notes = notes;
            stretch.end = prefix(job, i + 1, &end);
        }
        stretch.start = prefix(job, i, &start);

        /* Fetching the next chunk meanwhile keeps reads and writes in flight together. */
        next = i + 1 < chunks ? take_chunk(job, i, part, parts) : chunks;
        stretch.ahead = next < chunks ? (next - i) * job->chunk : 0;
        job->kernels->scan(&stretch);
    }
    lks_stream_end();
}

lks_status lks_cpu_scan(struct engine *engine, const struct scan_task *task)
{
    struct cpu_engine *cpu = lks_cpu_of(engine);
    const struct fold_kernels *kernels =
        lks_fold_kernels(cpu->kernels, task->op, task->in_type, task->out_type);
    const int in_width = lks_width(task->in_type), out_width = lks_width(task->out_type);
    const struct scan_stretch whole = {
        .op = task->op,
        .exclusive = task->exclusive,
        .stream = task->n >= STREAM_BYTES / out_width && task->out != task->in &&
                  (uintptr_t)task->out % STREAM_ALIGNMENT == 0,
        .n = task->n,
        .in = task->in,
        .out = task->out,
        .total = task->outputs > task->n ? (char *)task->out + task->n * out_width : NULL,
        .ahead = PREFETCH_BYTES / in_width,
    };
    const int64_t chunk = CHUNK_BYTES / out_width;
    const int parts = lks_team_parts(&cpu->team, task->n, chunk);
    if (parts == 1) {
        kernels->scan(&whole);
        if (whole.stream)
            lks_stream_end();
        return LKS_OK;
    }

    const size_t bytes = (size_t)(task->n / chunk + 1) * sizeof(struct node);
    void *nodes = NULL, *notes = NULL;
    LKS_TRY(lks_scratch_take(&cpu->scratch, (size_t)parts * NOTES_BYTES, &notes));
    LKS_TRY(lks_scratch_take(&cpu->scratch, bytes, &nodes));
    memset(nodes, 0, bytes);
    struct scan_job job = {
        .whole = whole,
        .kernels = kernels,
        .combine = lks_fold_kernels(cpu->kernels, task->op, task->out_type, task->out_type)->reduce,
        .in_width = in_width,
        .out_width = out_width,
        .chunk = chunk,
        .chunks = lks_divide_up(task->n, chunk),
        .nodes = nodes,
        .notes = notes,
    };
    lks_team_run(&cpu->team, parts, scan_chunks, &job);
    return LKS_OK;
}
