/* Scans in one pass over memory. Threads take short bundles whole, and share the long ones.
 *
 * They take a long one's chunks by ticket. Each reduces its chunk, publishes the largest node of
 * the tree that ends there, folds earlier nodes into the values at the chunk's two ends, and scans
 * it while it is still in the cache. The nodes form a Fenwick tree, so a chunk needs only a
 * logarithmic number of them, and no running value passes from chunk to chunk. Contiguous floats
 * are reduced while the thread scans its chunk before them. */
#include "cpu/fold.h"
#include "cpu/memory.h"

enum {
    NOTES_BYTES = SCAN_CHUNK_BYTES / ELEMENTS_PER_NOTE,
    SHORTEST_CHUNK = 256, /* for each byte that an element widens to: keeps the nodes small */
    PIECES_PER_PART = 16, /* of the short bundles; a long one has two pieces' worth or more */
};

struct node {
    atomic_bool ready;
    _Alignas(uint64_t) char totals[];
};

/* A long bundle. Its node i covers the i & -i chunks before its chunk i. */
struct shared {
    struct patch patch;
    int64_t first_ticket;
};

struct scan_job {
    const struct bundles *bundles;
    struct workspaces workspaces;
    int64_t chunk, long_length, pieces;
    struct shared *shared; /* room for one for each piece, and one that marks their end */
    int64_t chunks;        /* of them all */
    char *nodes;           /* one for each chunk */
    _Alignas(CACHE_LINE) _Atomic int64_t tickets;
};

static int64_t node_bytes(const struct fold *fold)
{
    return (int64_t)sizeof(struct node) + fold->subtotal_bytes;
}

static struct node *node_at(const struct scan_job *job, const struct shared *bundle, int64_t i)
{
    return (void *)(job->nodes + (bundle->first_ticket + i - 1) * node_bytes(&job->bundles->fold));
}

static const void *node_totals(const struct scan_job *job, const struct shared *bundle, int64_t i)
{
    const struct node *node = node_at(job, bundle, i);
    lks_wait_for(&node->ready);
    return node->totals;
}

/* `totals` are those of the node's last chunk. Every operator commutes. */
static void publish_node(const struct scan_job *job, const struct shared *bundle, int64_t i,
                         void *totals)
{
    const struct fold *fold = &job->bundles->fold;
    for (int64_t size = 1; !(i & size); size *= 2)
        lks_merge_subtotals(fold, &bundle->patch, totals, node_totals(job, bundle, i - size), 0);
    struct node *node = node_at(job, bundle, i);
    memcpy(node->totals, totals, (size_t)fold->subtotal_bytes);
    atomic_store_explicit(&node->ready, true, memory_order_release);
}

/* The reduction of the first `chunks` chunks, in `values`, or the fold's start if there are none.
 */
static const void *prefix(const struct scan_job *job, const struct shared *bundle, int64_t chunks,
                          void *values)
{
    const struct fold *fold = &job->bundles->fold;
    if (chunks == 0)
        return fold->start;
    int64_t done = lks_top_bit(chunks);
    memcpy(values, node_totals(job, bundle, done), (size_t)fold->subtotal_bytes);
    if (fold->start)
        lks_merge_subtotals(fold, &bundle->patch, values, fold->start, 0);
    while (done < chunks) {
        done += lks_top_bit(chunks - done);
        lks_merge_subtotals(fold, &bundle->patch, values, node_totals(job, bundle, done), 0);
    }
    return values;
}

/* While threads keep their turns, each meets the chunks that the last call left in its cache. One
 * that has lost its turn does not wait for it again. */
static int64_t take_chunk(struct scan_job *job, int64_t last, int part, int parts)
{
    const bool in_turn = (last - part) % parts == 0;
    return lks_take_ticket(&job->tickets, in_turn ? lks_min(last + parts, job->chunks) : 0);
}

/* The chunk of a ticket. It moves `bundle` on to the one that has it. */
static struct patch chunk_at(const struct scan_job *job, const struct shared **bundle,
                             int64_t ticket)
{
    while ((*bundle)[1].first_ticket <= ticket)
        ++*bundle;
    const struct patch all = (*bundle)->patch;
    const int64_t offset = (ticket - (*bundle)->first_ticket) * job->chunk;
    return (struct patch){all.line, all.lines, all.first + offset,
                          lks_min(job->chunk, all.n - offset)};
}

/* Whether the scan of one chunk can also take the notes of the next, and so spare that a pass. */
static bool reads_ahead(const struct fold *fold)
{
    const lks_array *along = &fold->in->along;
    return lks_order_matters(fold->op, fold->out_type) && fold->bundle_lines == 1 &&
           along->rank == 1 && along->stride[0] == 1;
}

static void reduce_notes(const struct scan_job *job, const void *notes, void *total)
{
    const struct fold *fold = &job->bundles->fold;
    lks_reduce_kernels(fold->table, fold->op, fold->out_type, fold->out_type)
        ->whole(fold->op, notes, job->chunk / lks_elements_per_note(fold->scan), fold->out_type,
                total);
}

static void scan_chunks(void *data, int part, int parts)
{
    struct scan_job *job = data;
    const struct fold *fold = &job->bundles->fold;
    lks_prefetch(job->shared, 0, 2 * sizeof *job->shared);
    lks_prefetch_plan(job->bundles);
    char *workspace = lks_workspace(&job->workspaces, part);
    char *notes = workspace + lks_workspace_bytes(fold), *next_notes = notes + NOTES_BYTES;
    char *start = next_notes + NOTES_BYTES, *end = start + fold->subtotal_bytes;
    bool noted = false;
    const struct shared *bundle = job->shared;
    for (int64_t ticket = take_chunk(job, part - parts, part, parts); ticket < job->chunks;) {
        struct stretch stretch = {.patch = chunk_at(job, &bundle, ticket)};
        const int64_t i = ticket - bundle->first_ticket;
        if (stretch.patch.n == job->chunk) {
            stretch.notes = fold->by_columns ? NULL : notes;
            if (noted)
                reduce_notes(job, notes, end);
            else
                lks_take_subtotals(fold, &stretch, workspace, end);
            publish_node(job, bundle, i + 1, end);
            stretch.end = prefix(job, bundle, i + 1, end);
        }
        stretch.start = prefix(job, bundle, i, start);

        /* Fetching the next chunk meanwhile keeps reads and writes in flight together. */
        ticket = ticket + 1 < job->chunks ? take_chunk(job, ticket, part, parts) : job->chunks;
        const struct patch next =
            ticket < job->chunks ? chunk_at(job, &bundle, ticket) : stretch.patch;
        stretch.next = &next;
        noted = ticket < job->chunks && stretch.notes && next.n == job->chunk && reads_ahead(fold);
        stretch.next_notes = noted ? next_notes : NULL;
        lks_fold_stretch(fold, &stretch, workspace);
        char *const used = notes;
        notes = next_notes;
        next_notes = used;
    }
    lks_stream_end();
}

/* A piece starts with the bundle that its cut lies in, so no long one is further inside. */
static void scan_pieces(void *data, int part, int parts)
{
    struct scan_job *job = data;
    const struct bundles *bundles = job->bundles;
    for (int64_t i = part; i < job->pieces; i = parts + lks_take_ticket(&job->tickets, 0)) {
        struct range piece = {bundles->cut(bundles, i, job->pieces).bundle,
                              bundles->cut(bundles, i + 1, job->pieces).bundle};
        job->shared[i].patch.n = 0;
        if (piece.begin < piece.end && bundles->at(bundles, piece.begin).n >= job->long_length)
            job->shared[i].patch = bundles->at(bundles, piece.begin++);
        bundles->fold_each(bundles, piece, lks_workspace(&job->workspaces, part));
    }
    lks_stream_end();
}

/* Keeps the long ones among the first `count` of job->shared, and scans them. */
static void scan_shared(struct cpu_engine *cpu, struct scan_job *job, int64_t count)
{
    struct shared *kept = job->shared;
    for (int64_t i = 0; i < count; i++) {
        const struct patch patch = job->shared[i].patch;
        if (patch.n > 0) {
            *kept++ = (struct shared){patch, job->chunks};
            job->chunks += lks_divide_up(patch.n, job->chunk);
        }
    }
    if (job->chunks == 0)
        return;
    kept->first_ticket = job->chunks;
    memset(job->nodes, 0, (size_t)(job->chunks * node_bytes(&job->bundles->fold)));
    atomic_store_explicit(&job->tickets, 0, memory_order_relaxed);
    lks_team_run(&cpu->team, (int)lks_min(job->workspaces.parts, job->chunks), scan_chunks, job);
}

static int64_t choose_chunk(const struct fold *fold)
{
    const int64_t width = lks_width(fold->out_type);
    return lks_top_bit(lks_max(SCAN_CHUNK_BYTES / width / fold->bundle_lines,
                               SHORTEST_CHUNK * width / lks_width(fold->in_type)));
}

lks_status lks_scan_bundles(struct cpu_engine *cpu, const struct bundles *bundles, int parts)
{
    const struct fold *fold = &bundles->fold;
    struct scan_job job = {.bundles = bundles, .chunk = choose_chunk(fold)};
    LKS_TRY(lks_take_workspaces(cpu, fold, parts, 2 * (NOTES_BYTES + fold->subtotal_bytes),
                                &job.workspaces));
    parts = job.workspaces.parts;

    const bool even = parts == 1 || (bundles->equal && fold->bundles % parts == 0);
    job.pieces = even ? parts : parts * PIECES_PER_PART;
    job.long_length =
        even ? INT64_MAX : 2 * lks_max(job.chunk, lks_divide_up(fold->total_length, job.pieces));
    const bool some_long = fold->length >= job.long_length;
    const int64_t list_bytes = lks_whole_lines((job.pieces + 1) * (int64_t)sizeof(struct shared));
    const int64_t nodes = some_long ? fold->total_length / job.chunk + job.pieces : 0;
    void *memory = NULL;
    LKS_TRY(
        lks_scratch_take(&cpu->scratch, (size_t)(list_bytes + nodes * node_bytes(fold)), &memory));
    job.shared = memory;
    job.nodes = (char *)memory + list_bytes;

    if (bundles->equal && some_long) {
        for (int64_t i = 0; i < fold->bundles; i++)
            job.shared[i].patch = bundles->at(bundles, i);
        scan_shared(cpu, &job, fold->bundles);
    } else {
        lks_team_run(&cpu->team, parts, scan_pieces, &job);
        scan_shared(cpu, &job, job.pieces);
    }
    return LKS_OK;
}
